/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf adds to the kernel's ABI. Linux describes it in
 * tools/perf/Documentation/perf.data-file-format.txt, and installs no header for it.
 */
#ifndef PEBS_PERF_FORMAT_H
#define PEBS_PERF_FORMAT_H

#include "lib/util.h"

#define PERF_FILE_MAGIC		"PERFILE2"
#define NR_FEATURES		256

struct perf_section {
	u64 offset;
	u64 size;
};

/* A pipe has only the first two members. In a file, the features' sections follow the data. */
struct perf_file_header {
	char magic[8];
	u64 size;
	u64 attr_size;		/* with the section of IDs that follows each */
	struct perf_section attrs;
	struct perf_section data;
	struct perf_section unused;
	u64 features[NR_FEATURES / 64];
};

#define PIPE_HEADER_BYTES	offsetof(struct perf_file_header, attr_size)

enum perf_feature {
	HEADER_BUILD_ID = 2,
	HEADER_CPUDESC = 8,
	HEADER_EVENT_DESC = 12,
	HEADER_NUMA_TOPOLOGY = 14,
	HEADER_PMU_MAPPINGS = 16,
};

enum perf_user_record {
	PERF_RECORD_USER_TYPE_START = 64,
	PERF_RECORD_HEADER_ATTR = 64,
	PERF_RECORD_HEADER_TRACING_DATA = 66,
	PERF_RECORD_HEADER_BUILD_ID = 67,
	PERF_RECORD_FINISHED_ROUND = 68,
	PERF_RECORD_AUXTRACE = 71,
	PERF_RECORD_EVENT_UPDATE = 78,
	PERF_RECORD_HEADER_FEATURE = 80,
	PERF_RECORD_COMPRESSED = 81,
	PERF_RECORD_COMPRESSED2 = 83,
};

#define PERF_EVENT_UPDATE_NAME	2

/* In the misc field of a build ID, and of a count of lost samples. */
#define MISC_BUILD_ID_HAS_SIZE	0x8000
#define MISC_DROPPED_BY_FILTER	0x8000

#endif
