/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of event_table.c, from which cpu_table.c puts each core together. */
#ifndef PEBS_LIB_EVENT_TABLE_H
#define PEBS_LIB_EVENT_TABLE_H

#include "cpu_table.h"

extern const struct pebs_events pebs_unknown_events;
extern const struct pebs_events pebs_sunnycove_events, pebs_goldencove_events;
extern const struct pebs_events pebs_lioncove_events, pebs_panthercove_events;
extern const struct pebs_events pebs_gracemont_events, pebs_crestmont_events;
extern const struct pebs_events pebs_darkmont_events, pebs_arcticwolf_events;

extern const struct pebs_extra_event pebs_no_extras[];
extern const struct pebs_extra_event pebs_sunnycove_extras[], pebs_goldencove_extras[];
extern const struct pebs_extra_event pebs_redwoodcove_extras[], pebs_lioncove_extras[];
extern const struct pebs_extra_event pebs_panthercove_extras[], pebs_gracemont_extras[];
extern const struct pebs_extra_event pebs_crestmont_extras[], pebs_arcticwolf_extras[];

#endif
