# SPDX-License-Identifier: GPL-2.0
TOP := ../..
O ?= $(TOP)/build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

VERSION := $(file <$(TOP)/VERSION)
# Debian keeps demangle.h in a folder of its own.
compile = $(CC) -std=gnu11 -Wall -Wextra -D_GNU_SOURCE -I. -I$(TOP) -I/usr/include/libiberty \
	$(CPPFLAGS) $(CFLAGS)
libraries := -ldw -lelf -liberty -ljson-c -lzstd -lz -lm

# The command looks for the library relative to itself, so both trees have the same shape.
command := bin/pebs
library := libexec/pebs/libpebs-heap.so
manual := share/man/man1/pebs.1
completion := share/bash-completion/completions/pebs

# A file includes only its own layer, or one to its left.
layers := lib heap input names analysis render cmd
sources := main.c $(sort $(wildcard $(layers:=/*.c)) $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/omr/*.c)))
objects := $(sources:%.c=$(O)/obj/pebs/%.o)
vpath omr/%.c $(TOP)

.PHONY: all install uninstall clean
.SUFFIXES:

all: $(O)/$(command) $(O)/$(library)

$(O)/$(command): $(objects)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libraries)

$(O)/obj/pebs/%.o: %.c $(TOP)/VERSION
	@mkdir -p $(@D)
	$(compile) -DVERSION='"$(VERSION)"' -MMD -MP -c -o $@ $<

$(O)/obj/pebs/heap/recorder.o: compile += -DHEAP_LIBRARY='"$(library)"'
$(O)/obj/pebs/render/html.o: $(wildcard render/page*)

# The compiler must not assume that it knows what malloc() does. Binding at start keeps the
# dynamic linker out of malloc(), and exceptions need the tables for unwinding.
$(O)/$(library): $(sort $(wildcard heap/preload/*.[ch])) heap/arena.h
	@mkdir -p $(@D)
	$(compile) $(LDFLAGS) -shared -fPIC -fvisibility=hidden -fno-builtin \
		-fasynchronous-unwind-tables -Wl,-z,now,-z,defs -o $@ $(filter %.c,$^)

-include $(objects:.o=.d)

install: all
	install -D -m 755 $(O)/$(command) "$(DESTDIR)$(PREFIX)/$(command)"
	install -D -m 644 $(O)/$(library) "$(DESTDIR)$(PREFIX)/$(library)"
	install -D -m 644 pebs.1 "$(DESTDIR)$(PREFIX)/$(manual)"
	install -D -m 644 completion.bash "$(DESTDIR)$(PREFIX)/$(completion)"

uninstall:
	rm -f $(foreach path,$(command) $(manual) $(completion),"$(DESTDIR)$(PREFIX)/$(path)")
	rm -rf "$(DESTDIR)$(PREFIX)/libexec/pebs"

clean:
	rm -rf $(O)/$(command) $(O)/$(library) $(O)/obj/pebs
