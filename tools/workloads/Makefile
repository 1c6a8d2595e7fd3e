# SPDX-License-Identifier: GPL-2.0
# Each NAME.c here becomes build/bin/NAME. A line "$(bin)/NAME: flags += ..." in NAME.mk gives
# it more compiler flags.
bin := ../../build/bin

CFLAGS ?= -O2 -g
flags := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -pthread

all: $(patsubst %.c,$(bin)/%,$(wildcard *.c))

$(bin)/%: %.c $(wildcard *.h *.mk)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(flags) $(LDFLAGS) -o $@ $<

.PHONY: all
include $(wildcard *.mk)
