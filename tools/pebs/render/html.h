/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HTML_H
#define PEBS_HTML_H

#include <stdio.h>

#include "analysis/heatmap.h"
#include "analysis/sharing.h"

#define HTML_MAX_BYTES	3000000

struct page {
	struct list reports;	/* one for each table; the first also gives the totals */
	struct heatmap *heatmap;
	struct sharing_report *sharing;
};

/* Drops the last rows, lines and bands of @page if it would otherwise be too large. */
void html_print(FILE *out, struct page *page);

#endif
