// SPDX-License-Identifier: GPL-2.0
/*
 * The least that any module pays for a sample: a loop around the event's overflow
 * handler, with the fields that a record holds filled in beforehand. For the lab only.
 *
 * Each time that a "floor" event is scheduled in, this takes a few samples, and
 * leaves the instructions of one in the parameter "instructions".
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>

#include "control.h"

#define SAMPLES		16
#define FILLED_IN	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | \
			 PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_PERIOD | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_TYPE)

static unsigned long instructions;
module_param(instructions, ulong, 0444);

static int floor_event_init(struct perf_event *event)
{
	return event->attr.type == event->pmu->type ? 0 : -ENOENT;
}

static int floor_add(struct perf_event *event, int flags)
{
	struct perf_sample_data data = { .addr = task_pt_regs(current)->sp };
	u64 before = model_count(MODEL_KERNEL_INSNS);
	u64 fields = FILLED_IN, no_frames = 0, chain_size = 0;
	int i;

	if (!model_get(MODEL_MEASURE))
		return 0;
	/* The callers are in the branch records, so no stack needs walking. */
	if (has_branch_stack(event)) {
		data.callchain = (void *)&no_frames;
		fields |= PERF_SAMPLE_CALLCHAIN;
		chain_size = sizeof(no_frames);
	}
	for (i = 0; i < SAMPLES; i++) {
		data.sample_flags = fields;
		data.dyn_size = chain_size;
		event->overflow_handler(event, &data, task_pt_regs(current));
	}
	instructions = (model_count(MODEL_KERNEL_INSNS) - before) / SAMPLES;
	return 0;
}

static void floor_ignore(struct perf_event *event, int flags) {}
static void floor_read(struct perf_event *event) {}

static struct pmu floor_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.event_init = floor_event_init,
	.add = floor_add,
	.del = floor_ignore,
	.start = floor_ignore,
	.stop = floor_ignore,
	.read = floor_read,
};

static int __init floor_init(void)
{
	return perf_pmu_register(&floor_pmu, "floor", -1);
}
module_init(floor_init);

MODULE_DESCRIPTION("The floor of a sample's cost, for the pebs benchmark");
MODULE_LICENSE("GPL");
