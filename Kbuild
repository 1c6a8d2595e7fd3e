# SPDX-License-Identifier: GPL-2.0

obj-m := pebs.o

pebs-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/omr/*.c $(src)/pebs/*.c $(src)/pebs/*/*.c)))

ccflags-y := -I$(obj)/probes -DPEBS_VERSION='"$(file <$(src)/VERSION)"'
ccflags-y += -D'pr_fmt(fmt)="pebs: " fmt'

# scripts/probes/NAME.c defines HAVE_NAME if it compiles against this kernel.
probes := $(patsubst $(src)/scripts/probes/%.c,probes/%.h,$(wildcard $(src)/scripts/probes/*.c))
targets += $(probes) probes/probes.h
clean-files := probes

quiet_cmd_probe = PROBE   $@
      cmd_probe = mkdir -p $(@D); echo '/* $(KERNELRELEASE) */' >$@;				\
	if $(CC) $(filter-out -Wp$(comma)-MMD% -Werror,$(c_flags)) -fsyntax-only $<		\
		>$(@:.h=.log) 2>&1; then							\
		echo $* | sed 's/.*/$(pound)define HAVE_\U& 1/' >>$@;				\
	fi

quiet_cmd_probes = GEN     $@
      cmd_probes = cat $(real-prereqs) >$@

$(addprefix $(obj)/,$(probes)): $(obj)/probes/%.h: $(src)/scripts/probes/%.c FORCE
	$(call if_changed,probe)

$(obj)/probes/probes.h: $(addprefix $(obj)/,$(probes)) FORCE
	$(call if_changed,probes)

$(addprefix $(obj)/,$(pebs-y)): $(obj)/probes/probes.h
