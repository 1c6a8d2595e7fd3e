/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_HEAP_PROGRAM_H
#define PEBS_HEAP_PROGRAM_H

/* Exits with the reason if the dynamic linker would not preload our library into @command. */
void check_preloadable(const char *command);

#endif
