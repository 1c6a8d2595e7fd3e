# SPDX-License-Identifier: GPL-2.0
# Builds the test modules for each kernel of the lab, into build/modules/KERNEL.
top := $(abspath ../../../..)
kernels := $(filter 6.1 6.12 7.3 rt debug,$(notdir $(wildcard /lab/kernels/*)))
sources := Kbuild $(wildcard *.[ch])

all: $(kernels:%=$(top)/build/modules/%/built)

# Kbuild cannot build an external module outside its source before 6.13, so it gets a copy.
$(top)/build/modules/%/built: $(sources) ../../../model/control.h /lab/kernels/%/vmlinuz
	@mkdir -p $(@D)
	cp $(sources) ../../../model/control.h $(@D)
	$(MAKE) -C /lab/kernels/$*/build M=$(@D) CONFIG_DEBUG_INFO_BTF_MODULES= modules
	touch $@

.PHONY: all
