/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_GUEST_H
#define PEBS_GUEST_H

int pebs_guest_attach(void);
void pebs_guest_detach(void);

#endif
