/* SPDX-License-Identifier: GPL-2.0 */
/* The forms of "pebs report" that are not a table. Both read the open recording, and return 0. */
#ifndef PEBS_REPORT_FORMS_H
#define PEBS_REPORT_FORMS_H

#include "cmd/options.h"

#define HTML_TOP	100

int report_html(struct reading *reading, const struct breakdown_request *request, const char *path);
int report_folded(struct reading *reading, const struct breakdown_request *request);

#endif
