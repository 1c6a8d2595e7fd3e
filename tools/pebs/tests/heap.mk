# SPDX-License-Identifier: GPL-2.0
# The programs that test the heap log. Included from the Makefile beside it.
plug_in := $(TOP)/build/libexec/pebs-heap-cases.so
log_sources := $(addprefix ../,heap/writer.c input/heap_log.c lib/ranges.c) $(basics)
probe_sources := heap_probe.c ../lib/process.c $(sort $(wildcard ../heap/*.c) $(log_sources))
compile_heap = $(compile) -DHEAP_LIBRARY='"libexec/pebs/libpebs-heap.so"' -o $@ $(filter %.c,$^) -lz
# The cases use addresses after they have freed them, and every call must stay a call.
compile_cases = $(CXX) -g -std=gnu++17 -Wall -Wextra -Werror -Wno-use-after-free -fno-builtin \
	-fno-allocation-dce -fno-optimize-sibling-calls -o $@ $<

all: $(addprefix $(bin)/pebs-heap-,log-test probe cases cases-O0) $(plug_in) old-glibc

$(bin)/pebs-heap-log-test: heap_log_test.c $(log_sources) | $(bin)
	$(compile_heap) $(sanitizers)

$(bin)/pebs-heap-probe: $(probe_sources) | $(bin)
	$(compile_heap) $(sanitizers)

# For tools/bench/heap.sh.
$(bin)/bench-heap-probe: $(probe_sources) | $(bin)
	$(compile_heap)

$(bin)/pebs-heap-cases: heap_cases.cpp | $(bin)
	$(compile_cases) -O2

$(bin)/pebs-heap-cases-O0: heap_cases.cpp | $(bin)
	$(compile_cases) -O0

$(plug_in): heap_cases.cpp
	@mkdir -p $(@D)
	$(compile_cases) -O0 -shared -fPIC

# The library as it is built with a C library that lacks _dl_find_object().
.PHONY: old-glibc
old-glibc:
	$(MAKE) -C .. O=../../build/old-glibc CPPFLAGS='-DOLD_GLIBC -Werror' \
		../../build/old-glibc/libexec/pebs/libpebs-heap.so

$(bin):
	mkdir -p $@
