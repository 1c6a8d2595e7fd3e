# SPDX-License-Identifier: GPL-2.0
TOP := ../..
O ?= $(TOP)/build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

VERSION := $(file <$(TOP)/VERSION)
# Debian keeps demangle.h in a folder of its own.
compile = $(CC) -std=gnu11 -Wall -Wextra -D_GNU_SOURCE -I. -I$(TOP) -I/usr/include/libiberty \
	$(CPPFLAGS) $(CFLAGS)
libraries := -ldw -lelf -liberty -ljson-c -lzstd -lm

command := bin/pebs
manual := share/man/man1/pebs.1
completion := share/bash-completion/completions/pebs

# A file includes only its own layer, or one to its left.
layers := lib input names analysis render cmd
sources := main.c $(sort $(wildcard $(layers:=/*.c)) $(patsubst $(TOP)/%,%,$(wildcard $(TOP)/omr/*.c)))
objects := $(sources:%.c=$(O)/obj/pebs/%.o)
vpath omr/%.c $(TOP)

.PHONY: all install uninstall clean
.SUFFIXES:

all: $(O)/$(command)

$(O)/$(command): $(objects)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libraries)

$(O)/obj/pebs/%.o: %.c $(TOP)/VERSION
	@mkdir -p $(@D)
	$(compile) -DVERSION='"$(VERSION)"' -MMD -MP -c -o $@ $<

-include $(objects:.o=.d)

install: all
	install -D -m 755 $(O)/$(command) "$(DESTDIR)$(PREFIX)/$(command)"
	install -D -m 644 pebs.1 "$(DESTDIR)$(PREFIX)/$(manual)"
	install -D -m 644 completion.bash "$(DESTDIR)$(PREFIX)/$(completion)"

uninstall:
	rm -f $(foreach path,$(command) $(manual) $(completion),"$(DESTDIR)$(PREFIX)/$(path)")
	rm -rf "$(DESTDIR)$(PREFIX)/libexec/pebs"

clean:
	rm -rf $(O)/$(command) $(O)/obj/pebs
