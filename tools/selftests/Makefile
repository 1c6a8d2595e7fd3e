# SPDX-License-Identifier: GPL-2.0
# Each NAME.c here becomes build/bin/test-NAME, linked with what it needs of lib/.
build := ../../build
objects := $(build)/selftests
library := $(objects)/libselftest.a
tests := $(patsubst %.c,$(build)/bin/test-%,$(wildcard *.c))

CFLAGS ?= -O2 -g
# Fixed addresses let a test compare a sample's IP with a symbol. Binding at start keeps the
# dynamic linker out of the counts.
flags := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -pthread -fno-pie -MMD -MP
link_flags := -pthread -no-pie -Wl,-z,now

all: $(tests)
	$(MAKE) -C ../workloads 32-bit

$(build)/bin/test-%: $(objects)/%.c.o $(library)
	@mkdir -p $(@D)
	$(CC) $(link_flags) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(library): $(patsubst %,$(objects)/%.o,$(wildcard lib/*.c lib/*.S))
	$(RM) $@
	$(AR) rcs $@ $^

$(objects)/%.o: %
	@mkdir -p $(@D)
	$(CC) $(flags) $(CFLAGS) -c -o $@ $<

MAKEFLAGS += --no-builtin-rules
.PHONY: all
.SECONDARY:
-include $(wildcard $(objects)/*.d $(objects)/lib/*.d)
