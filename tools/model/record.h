/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a PEBS record that the DS and the architectural format share. */
#ifndef PMU_MODEL_RECORD_H
#define PMU_MODEL_RECORD_H

#include "model.h"

struct record {
	struct pmu *pmu;
	u64 counters;
	const struct access *access;	/* NULL unless the event is one */
	/* Where damage strikes: two indices of words, and the place of the size in its word. */
	unsigned int counters_word, size_word, size_shift;
	unsigned int length;
	u64 words[1024];
};

static inline void put(struct record *record, u64 word)
{
	record->words[record->length++] = word;
}

static inline u64 record_bytes(const struct record *record)
{
	return record->length * sizeof(u64);
}

void record_begin(struct record *record, struct pmu *pmu, u64 counters,
		  const struct access *access);
void put_poison(struct record *record, int words);
void put_origin(struct record *record);
void put_data_address(struct record *record);
void put_data_source(struct record *record);
void put_gprs(struct record *record);
void put_xmms(struct record *record);
void put_lbrs(struct record *record, unsigned int entries);
void put_counters(struct record *record, u64 counters, bool metrics);
bool record_retire_latency(const struct record *record, u16 *latency);
void record_finish(struct record *record);

#endif
