# SPDX-License-Identifier: GPL-2.0
TOP := ../../..
bin := $(TOP)/build/bin
CFLAGS ?= -O2 -g

sanitizers := -fsanitize=address,undefined -fno-sanitize-recover=all
compile = $(CC) $(CFLAGS) -std=gnu11 -Wall -Wextra -Werror -D_GNU_SOURCE -I.. -I$(TOP)
basics := $(addprefix ../lib/,progress.c table.c util.c) $(wildcard ../*/*.h)

all: $(addprefix $(bin)/pebs-,pairing-test containers-test grid-test make-recording) sanitized

$(bin)/pebs-pairing-test: pairing_test.c ../analysis/calltree.c ../analysis/pairing.c $(basics)
$(bin)/pebs-containers-test: containers_test.c ../input/maps.c ../input/order.c \
	../lib/histogram.c $(basics)
$(bin)/pebs-grid-test: grid_test.c ../analysis/grid.c $(basics)

$(bin)/pebs-%-test:
	@mkdir -p $(@D)
	$(compile) $(sanitizers) -o $@ $(filter %.c,$^)

$(bin)/pebs-make-recording: make_recording.c ../input/perf_format.h
	@mkdir -p $(@D)
	$(compile) -o $@ $<

# The command itself, for the tests that give it made-up and damaged recordings.
sanitized:
	$(MAKE) -C .. O=../../build/sanitized CFLAGS='-O1 -g -Werror $(sanitizers)' \
		../../build/sanitized/bin/pebs

.PHONY: all sanitized
include heap.mk
