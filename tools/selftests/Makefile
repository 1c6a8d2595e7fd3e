# SPDX-License-Identifier: GPL-2.0
# Each AREA/NAME.c becomes build/selftests/AREA/NAME, linked with what it needs of lib/.
build := ../../build
objects := $(build)/selftests
library := $(objects)/libselftest.a
tests := $(patsubst %.c,$(objects)/%,$(filter-out lib/%,$(wildcard */*.c)))

CFLAGS ?= -O2 -g
# Fixed addresses let a test compare a sample's IP with a symbol. Binding at start keeps the
# dynamic linker out of the counts.
flags := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -pthread -fno-pie -I. -MMD -MP
link_flags := -pthread -no-pie -Wl,-z,now

all: $(tests)
	$(MAKE) -C ../workloads 32-bit

$(tests): %: %.c.o $(library)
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
-include $(wildcard $(objects)/*/*.d)
