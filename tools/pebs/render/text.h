/* SPDX-License-Identifier: GPL-2.0 */
/* Results as tables for a terminal. */
#ifndef PEBS_TEXT_H
#define PEBS_TEXT_H

#include <stdio.h>

#include "analysis/breakdown.h"
#include "analysis/calls.h"
#include "analysis/comparison.h"
#include "analysis/sharing.h"

void text_report(FILE *out, const struct report *report);
/* The report's first key must be the stack. */
void text_folded(FILE *out, const struct report *report);
void text_sharing(FILE *out, const struct sharing_report *report);
void text_comparison(FILE *out, const struct comparison *comparison);
void text_calls(FILE *out, const struct call_report *report);

/* The CPU, the events, the duration and the losses. @uses may be NULL. */
void text_header(FILE *out, const struct header *header, const enum event_use *uses);
/* How many samples were lost, to the end of the line. */
void text_losses(FILE *out, const struct header *header);

/* "Loads" for "load". */
const char *capitalized_plural(const char *noun);

/* A number in at most 5 characters, such as "1.25M". */
struct short_number {
	char text[16];
};

struct short_number shorten(double value);

#endif
