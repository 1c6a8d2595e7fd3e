# SPDX-License-Identifier: GPL-2.0

obj-m := pebs.o

pebs-y := omr/cores.o omr/omr.o
pebs-y += $(addprefix pebs/lib/, assign.o caps.o cpu_table.o encode.o frame.o frequency.o lbr_format.o parse.o throttle.o)
pebs-y += $(addprefix pebs/hw/, buffer_arch.o buffer_ds.o lbr.o msr.o)
pebs-y += $(addprefix pebs/sample/, drain.o output.o period.o pt_regs.o)
pebs-y += $(addprefix pebs/run/, commit.o kvm.o lbr_stacks.o nmi.o place.o switch.o timer.o)
pebs-y += $(addprefix pebs/host/, hold.o placeholder.o power.o rivals.o settings.o takeover.o)
pebs-y += $(addprefix pebs/perf/, callbacks.o group.o open.o register.o sysfs.o)
pebs-y += pebs/state.o pebs/main.o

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
