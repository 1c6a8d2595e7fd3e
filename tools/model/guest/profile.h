/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODELCTL_PROFILE_H
#define MODELCTL_PROFILE_H

/* Prints the model's profile by kernel function, the busiest first. */
void print_profile(void);

#endif
