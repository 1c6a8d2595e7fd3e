/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEBS_COMMANDS_H
#define PEBS_COMMANDS_H

/* Each takes the words from its own name on, and returns the exit status. */
int cmd_check(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_sharing(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_calls(int argc, char **argv);
int cmd_decode(int argc, char **argv);

/* Prints on standard error whatever "pebs check" would find wrong. */
void explain_obstacles(void);

#endif
