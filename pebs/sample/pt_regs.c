// SPDX-License-Identifier: GPL-2.0
/*
 * The registers that go with a sample.
 *
 * There are two moments. The record has the exact registers, but the stack has
 * moved on by the time of the interrupt, and only the interrupt's registers
 * match it. So a sample shows the record's IP and registers, and is unwound from
 * the interrupt's. A user-only event sees nothing of the kernel at either moment.
 */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "pt_regs.h"
#include "../lib/frame.h"

/* This is never mapped. With 0, the core would write a word more than it made room for. */
#define UNKNOWN_SP	sizeof(long)

static void set_bare(struct pt_regs *regs, bool kernel, unsigned long flags)
{
	*regs = (struct pt_regs) {
		.cs = kernel ? __KERNEL_CS : __USER_CS,
		.ss = kernel ? __KERNEL_DS : __USER_DS,
		.flags = X86_EFLAGS_FIXED | flags,
		.sp = UNKNOWN_SP,
		.orig_ax = -1,
	};
}

/* Prepares any CPU's registers for record-only samples. */
void pebs_regs_init(struct pebs_cpu *cpu)
{
	set_bare(&cpu->out.bare_regs[0], false, PERF_EFLAGS_EXACT);
	set_bare(&cpu->out.bare_regs[1], true, PERF_EFLAGS_EXACT);
}

/* Returns where the current task last was in user mode, or NULL if that is not known. */
static struct pt_regs *last_user_regs(struct pt_regs *interrupted)
{
	struct pt_regs *saved = task_pt_regs(current);

	if (interrupted && user_mode(interrupted))
		return interrupted;
	if (!current->mm || (current->flags & PF_KTHREAD) || !user_mode(saved))
		return NULL;
	/* On the way into and out of the kernel they are only partly there. */
	if (interrupted && (interrupted->sp < (unsigned long)task_stack_page(current) ||
			    interrupted->sp > (unsigned long)saved))
		return NULL;
	return saved;
}

static void copy_gprs(struct pt_regs *regs, const struct pebs_record_gprs *gprs)
{
	/* Some of perf's own marks are reserved flag bits. */
	regs->flags = (gprs->flags & ~X86_EFLAGS_VM) | X86_EFLAGS_FIXED | PERF_EFLAGS_EXACT;
	regs->ax = gprs->ax;
	regs->bx = gprs->bx;
	regs->cx = gprs->cx;
	regs->dx = gprs->dx;
	regs->si = gprs->si;
	regs->di = gprs->di;
	regs->bp = gprs->bp;
	regs->sp = gprs->sp;
	regs->r8 = gprs->r8;
	regs->r9 = gprs->r9;
	regs->r10 = gprs->r10;
	regs->r11 = gprs->r11;
	regs->r12 = gprs->r12;
	regs->r13 = gprs->r13;
	regs->r14 = gprs->r14;
	regs->r15 = gprs->r15;
}

static struct pt_regs *exact_regs(struct pebs_cpu *cpu, const struct pebs_event *pe,
				  const void *record, bool kernel)
{
	const struct pebs_layout *layout = &cpu->drain.layout;
	struct pt_regs *regs = &cpu->out.exact_regs.regs;

	*regs = cpu->out.bare_regs[kernel];
	regs->ip = pe->out.sample.ip;
	if (!kernel && task_pt_regs(current)->cs == __USER32_CS)
		regs->cs = __USER32_CS;
	if (pe->config.parts & PEBS_PART_GPRS) {
		const struct pebs_record_gprs *gprs = record + layout->gprs;

		copy_gprs(regs, gprs);
		/* After a software interrupt, the stack is already the kernel's. */
		if (!kernel && pebs_is_kernel_address(regs->sp))
			regs->sp = UNKNOWN_SP;
	}
	cpu->out.exact_regs.xmm_regs = layout->xmm ? (u64 *)(record + layout->xmm) : NULL;
	return regs;
}

static void supply_regs(struct perf_sample_data *sample, u64 field, struct perf_regs *slot,
			struct pt_regs *regs, u64 mask)
{
	slot->regs = regs;
	slot->abi = regs->cs == __USER32_CS ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64;
	pebs_sample_add(sample, field, sizeof(u64) * (1 + hweight64(mask)));
}

/* The core unwinds from the registers that it is handed, so the exact ones go in beforehand. */
static void supply_exact_regs(struct pebs_event *pe, struct pt_regs *exact)
{
	const struct perf_event_attr *attr = &pe->event->attr;
	struct perf_sample_data *sample = &pe->out.sample;
	u64 user_fields = attr->sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);

	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		supply_regs(sample, PERF_SAMPLE_REGS_INTR, &sample->regs_intr, exact,
			    attr->sample_regs_intr);
	if (user_fields == PERF_SAMPLE_REGS_USER && user_mode(exact))
		supply_regs(sample, PERF_SAMPLE_REGS_USER, &sample->regs_user, exact,
			    attr->sample_regs_user);
}

/*
 * Without the fixed flag the core unwinds the kernel's stack as it stands, and
 * keeps the frames above @sp. It needs no IP to match.
 */
static void unwind_kernel_above(struct pt_regs *regs, unsigned long sp)
{
	regs->flags &= ~X86_EFLAGS_FIXED;
	regs->sp = sp;
}

/* Makes a user-mode record's frame agree with its IP. Code that cannot be read moves nothing. */
static void undo_frame(struct pt_regs *regs)
{
	const void __user *ip = (const void __user *)regs->ip;
	u8 code[PEBS_MAX_INSTRUCTION] = {};

	if (copy_from_user_nmi(code, ip, sizeof(code)) < sizeof(code))
		pebs_frame_undo(code, user_64bit_mode(regs), &regs->sp, &regs->bp);
}

/*
 * Linux 6.1 takes the sample's IP from the registers that it unwinds from. The
 * kernel's unwinder and frame pointers can do without the interrupt's IP.
 */
static void graft_live_frame(struct pt_regs *exact, const struct pt_regs *live)
{
	if (user_mode(exact))
		exact->bp = live->bp;
	else
		unwind_kernel_above(exact, live->sp - sizeof(long));
}

/*
 * Returns the registers to hand to the core with a record's sample, which have
 * the record's privilege level. The sample must have its IP, and may gain
 * register fields. @interrupted are the registers at the buffer's interrupt, or
 * NULL.
 */
struct pt_regs *pebs_regs_for_record(struct pebs_cpu *cpu, struct pebs_event *pe,
				     const void *record, struct pt_regs *interrupted)
{
	bool kernel = pebs_is_kernel_address(pe->out.sample.ip);
	struct pt_regs *exact = exact_regs(cpu, pe, record, kernel), *live, *regs = exact;
	bool dwarf = !kernel && (pe->event->attr.sample_type & PERF_SAMPLE_STACK_USER);

	if (!pe->config.unwinds)
		return exact;
	if (kernel)
		live = interrupted && !user_mode(interrupted) ? interrupted : NULL;
	else if (dwarf && !PEBS_CORE_KEEPS_FIELDS)
		live = NULL;	/* DWARF starts from the IP, which must stay the record's */
	else
		live = last_user_regs(interrupted);

	if (PEBS_CORE_KEEPS_FIELDS) {
		supply_exact_regs(pe, exact);
		regs = &cpu->out.live_regs;
		*regs = *(live ?: exact);
		regs->flags |= PERF_EFLAGS_EXACT;
	} else if (live) {
		graft_live_frame(exact, live);
	}
	/* The kernel frames that made the record are gone: leave them all out. */
	if (kernel && !live)
		unwind_kernel_above(regs, (unsigned long)task_pt_regs(current));
	else if (dwarf && !live)
		undo_frame(regs);
	return regs;
}

/*
 * Returns the registers for a sample that has no record. The interrupt of a
 * user-only event can arrive in the kernel. The sample is kept, since debuggers
 * count on its signal, and shows where user mode was left.
 */
struct pt_regs *pebs_regs_for_overflow(struct pebs_cpu *cpu, const struct pebs_event *pe,
				       struct pt_regs *interrupted)
{
	struct pt_regs *regs = pe->event->attr.exclude_kernel ? last_user_regs(interrupted) :
								interrupted;

	if (!regs) {
		regs = &cpu->out.live_regs;
		set_bare(regs, false, 0);
	}
	return regs;
}
