# SPDX-License-Identifier: GPL-2.0
bin := ../../build/bin
selftest_library := ../../build/selftests/libselftest.a

CFLAGS ?= -O2 -g
flags := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -fno-omit-frame-pointer

all: $(bin)/bench-accesses $(bin)/bench-operations

$(bin)/bench-operations: flags += -pthread -fno-pie -no-pie
$(bin)/bench-operations: $(selftest_library)

$(bin)/bench-%: %.c measure.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(flags) $(LDFLAGS) -o $@ $(filter-out %.h,$^)

$(selftest_library): $(wildcard ../selftests/lib/*.[chS])
	$(MAKE) -C ../selftests $@

.PHONY: all
