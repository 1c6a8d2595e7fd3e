# SPDX-License-Identifier: GPL-2.0
O ?= $(abspath ../../../build)
CFLAGS ?= -O2 -g -Wall -Wextra -Werror

$(O)/bin/modelctl: modelctl.c profile.c profile.h ../control.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $(filter %.c,$^)
