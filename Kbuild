# SPDX-License-Identifier: GPL-2.0

obj-m := pebs.o

pebs-y := omr/cores.o omr/omr.o
# Pure: no register, no global.
pebs-y += $(addprefix pebs/, assign.o branch.o caps.o cores.o encode.o frequency.o limit.o record.o \
	rewind.o)
# The sample path, which runs with interrupts off or in NMI context.
pebs-y += $(addprefix pebs/, buffer_arch.o buffer_ds.o callstack.o count.o counters.o drain.o \
	group.o guest.o lbr.o nmi.o output.o registers.o regs.o tasks.o timer.o)
# Opening events, and owning the hardware.
pebs-y += $(addprefix pebs/, cpu.o event.o main.o owner.o placeholder.o pmu.o power.o \
	settings.o sysfs.o)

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
