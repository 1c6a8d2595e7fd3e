# SPDX-License-Identifier: GPL-2.0
../../../../build/bin/keep-recording: keep_recording.c
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -Werror -o $@ $<
