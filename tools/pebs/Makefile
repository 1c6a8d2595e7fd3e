# SPDX-License-Identifier: GPL-2.0
TOP := ../..
O ?= $(TOP)/build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

VERSION := $(file <$(TOP)/VERSION)
compile = $(CC) -std=gnu11 -Wall -Wextra -D_GNU_SOURCE -I. -I$(TOP) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)

# The command looks for the filter relative to itself, so both trees have the same shape.
command := bin/pebs
filter := libexec/pebs/dlfilter.so
manual := share/man/man1/pebs.1
completion := share/bash-completion/completions/pebs

layers := lib input analysis render cmd
sources := main.c $(filter-out input/dlfilter.c,$(sort $(wildcard $(layers:=/*.c) $(TOP)/omr/*.c)))
headers := $(wildcard $(layers:=/*.h)) $(TOP)/omr/omr.h

.PHONY: all install uninstall clean
# Or "make check" would try to link check.c.
.SUFFIXES:

all: $(O)/$(command) $(O)/$(filter)

$(O)/$(command): $(sources) $(headers) $(TOP)/VERSION
	@mkdir -p $(@D)
	$(compile) -DVERSION='"$(VERSION)"' -DFILTER='"../$(filter)"' -o $@ $(sources)

$(O)/$(filter): input/dlfilter.c input/stream.h
	@mkdir -p $(@D)
	$(compile) -shared -fPIC -o $@ $<

install: all
	install -D -m 755 $(O)/$(command) "$(DESTDIR)$(PREFIX)/$(command)"
	install -D -m 644 $(O)/$(filter) "$(DESTDIR)$(PREFIX)/$(filter)"
	install -D -m 644 pebs.1 "$(DESTDIR)$(PREFIX)/$(manual)"
	install -D -m 644 completion.bash "$(DESTDIR)$(PREFIX)/$(completion)"

uninstall:
	rm -f $(foreach path,$(command) $(manual) $(completion),"$(DESTDIR)$(PREFIX)/$(path)")
	rm -rf "$(DESTDIR)$(PREFIX)/$(dir $(filter))"

clean:
	rm -f $(O)/$(command) $(O)/$(filter)
