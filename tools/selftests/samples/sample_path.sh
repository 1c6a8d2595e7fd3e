#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A sample takes no lock and allocates nothing. The module's objects show which kernel functions it
# can call at all, and the model's profile of the kernel shows what a sample does call.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

# Prints the kernel's symbols that a source file may use, as extended regular expressions. Add one
# only if it takes no lock and allocates nothing, or else for the one file that needs it elsewhere
# than on a sample's path.
allowed_in() {
	# What the compiler and the kernel's inline functions bring with them.
	echo '__fentry__ __stack_chk_fail __x86_.*_thunk.* __sw_hweight.* mem(cmp|cpy|move|set)'
	echo 'BUG_func pv_(ops|info) (__tracepoint|do_trace)_(rdpmc|read_msr|write_msr)'
	# Variables.
	echo '(const_)?pcpu_hot this_cpu_off __per_cpu_offset numa_node __num_online_cpus'
	echo '__cpu_online_mask (page_offset|phys|vmemmap)_base boot_cpu_data tsc_khz apic init_pid_ns'
	# Functions that may be called in an NMI.
	echo '__task_pid_nr_ns copy_from_kernel_nofault copy_from_user_nmi irq_work_queue'

	case $1 in
	# When the PMU is acquired or released.
	pebs/hw/buffer*) echo '__alloc_pages_noprof __free_pages smp_call_function_single' ;;
	pebs/run/nmi.c) echo '(__|un)register_nmi_handler' ;;
	pebs/run/kvm.c | pebs/run/switch.c)
		echo 'tracepoint_probe_(un)?register for_each_kernel_tracepoint strcmp _printk'
		echo '(un)?register_module_notifier __symbol_(get|put) mutex_(un)?lock'
		echo on_each_cpu_cond_mask
		;;
	# The cache is allocated at an open, and locked at a task switch.
	pebs/run/lbr_stacks.c) echo '__kvmalloc_node_noprof kvfree (mutex|_raw_spin)_(un)?lock' ;;
	# At most once a tick, and never in an NMI.
	pebs/run/timer.c) echo 'hrtimer_(init|cancel|start_range_ns) ktime_get' ;;
	esac
}

# The names are those of Debian's Linux 6.12.
test_objects_use_only_allowed_symbols() {
	local source sources

	[[ ${LAB_KERNEL:-} == 6.12 ]] || skip "needs the lab's build for Linux 6.12"
	nm --defined-only --just-symbols "$PEBS_KO" >own
	sources=$(cd "$LAB_TOP" && ls omr/*.c pebs/{lib,hw,sample,run}/*.c)
	for source in $sources; do
		allowed_in "$source" | tr ' ' '\n' >allowed
		nm --undefined-only --just-symbols "${PEBS_KO%/*}/${source%.c}.o" >used
		grep -vxFf own used | grep -vxEf allowed | sed "s|^|$source uses |" >>strangers || :
	done
	[[ ! -s strangers ]] || fail "$(<strangers)"
}

# profile LOADS PERIOD MODIFIERS OPTION...: perf sleeps meanwhile, as its ring is large. The first
# run of the workload reads it into the page cache.
profile() {
	perf record -q -N -B --no-bpf-event -m 16M -c "$2" -e "$pmu/$loads/$3" "${@:4}" sh -c \
		"counted_accesses 0 0; modelctl reset; modelctl set profile 1
		 counted_accesses $1 0; modelctl set profile 0"
	modelctl profile
}

# instructions_in REGEX PROFILE
instructions_in() {
	awk -v names="$1" '$2 ~ names { sum += $1 } END { print sum + 0 }' "$2"
}

# check_profile LOADS PERIOD MODIFIERS OPTION...: compares a run with one that takes no sample.
# Freeing is not counted: the kernel does it in bursts, for memory from long before the profile.
check_profile() {
	local samples=$(($1 / $2)) suspects='spin_|mutex|_(read|write)_lock_|alloc' extra

	steer_model "it profiles the kernel" sweep 1 range_start 0x40000000 range_end 0x40080000
	profile "$@" >many
	profile "$1" $((2 * $1)) "${@:3}" >none
	check_range "the cost of output" "$(instructions_in perf_output_sample many)" $((10 * samples))
	extra=$(($(instructions_in "$suspects" many) - $(instructions_in "$suspects" none)))
	note "$extra more instructions in locks and allocators for $samples samples"
	# The cheapest lock and unlock take over 10 instructions.
	check_range "the extra cost of locks and allocators" $extra $((-3 * samples)) $((3 * samples))
}

test_batched() {
	check_profile 1000000 10 uP -d -W
}

# In these two, each sample has an interrupt of its own, so a call for each drain shows too.
test_with_a_call_chain() {
	check_profile 20000000 2000 uP -d -W -g
}

test_imprecise() {
	check_profile 20000000 2000 u
}

ktap_main "$@"
