# SPDX-License-Identifier: GPL-2.0
TOP := ../../..
CFLAGS ?= -O2 -g

sources := pairing_test.c $(addprefix ../,analysis/calltree.c analysis/pairing.c lib/util.c)

$(TOP)/build/bin/pebs-pairing-test: $(sources) $(wildcard ../*/*.h)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=address,undefined -fno-sanitize-recover=all -std=gnu11 \
		-Wall -Wextra -Werror -D_GNU_SOURCE -I.. -I$(TOP) -o $@ $(sources)
