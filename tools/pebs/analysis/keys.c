// SPDX-License-Identifier: GPL-2.0
/* The keys of --by. A value is found for each sample, and a label only for the rows shown. */
#include "analysis/keys.h"
#include "names/code.h"
#include "names/object.h"

static char *plain_label(const struct key_context *context, struct key_value value)
{
	(void)context;
	return format("%s", (const char *)value.what);
}

static struct key_value function_value(const struct key_context *context,
				       const struct sample *sample)
{
	return (struct key_value) { .what = code_of_sample(context->names, sample)->function };
}

/* A compiler numbers the copies that it makes of a function, as in "find.constprop.0". */
static char *function_label(const struct key_context *context, struct key_value value)
{
	static const char *const marks[] = {
		".cold", ".constprop.", ".isra.", ".llvm.", ".lto_priv.", ".part.",
	};
	char *label = plain_label(context, value);

	for (size_t i = 0; context->portable && i < ARRAY_SIZE(marks); i++) {
		char *mark = strstr(label, marks[i]), *file = strstr(label, " (");

		if (mark && file > mark)
			memmove(mark, file, strlen(file) + 1);
	}
	return label;
}

static struct key_value source_value(const struct key_context *context, const struct sample *sample)
{
	struct code *code = code_of_sample(context->names, sample);
	struct source_line line = code_line(code);

	if (!line.file)
		return (struct key_value) { .what = code->function };
	if (context->portable)
		return (struct key_value) { .detail = code_source(code) };
	return (struct key_value) { .detail = line.file, .number = line.line };
}

static char *source_label(const struct key_context *context, struct key_value value)
{
	if (value.what)
		return function_label(context, value);
	if (context->portable)
		return frame_portable_name(value.detail);
	return frame_name(&(struct frame) { .file = value.detail, .line = value.number });
}

static struct key_value thread_value(const struct key_context *context, const struct sample *sample)
{
	return (struct key_value) {
		.what = sample->thread->name,
		.number = context->portable ? 0 : sample->tid,
	};
}

static char *thread_label(const struct key_context *context, struct key_value value)
{
	if (context->portable)
		return plain_label(context, value);
	return format("%s (tid %d)", (const char *)value.what, (int)value.number);
}

static struct key_value object_value(const struct key_context *context, const struct sample *sample)
{
	return (struct key_value) { .what = place_of_sample(context->names, sample).object };
}

static struct key_value mapping_value(const struct key_context *context,
				      const struct sample *sample)
{
	return (struct key_value) { .what = mapping_of_sample(context->names, sample).object };
}

static char *whole_object_label(const struct key_context *context, struct key_value value)
{
	return object_label(value.what, "", context->portable);
}

static struct key_value offset_value(const struct key_context *context, const struct object *object,
				     const char *path, u64 offset)
{
	return (struct key_value) {
		object, path, context->portable && !object->has_layout ? 0 : offset
	};
}

static struct key_value field_value(const struct key_context *context, const struct sample *sample)
{
	struct place place = place_of_sample(context->names, sample);
	struct field field = field_of_object(place.object, sample->address - place.start);

	return offset_value(context, place.object, field.path, field.exact ? 0 : field.offset);
}

static char *offset_label(const struct key_context *context, struct key_value value)
{
	return field_label(value.what, value.detail, value.number, context->portable);
}

/* Addresses differ from run to run, but offsets in an object do not. */
static struct key_value block_value(const struct key_context *context, const struct sample *sample,
				    u64 bytes)
{
	struct memory_address where;
	struct place place;

	if (context->portable) {
		place = place_of_sample(context->names, sample);
		return offset_value(context, place.object, NULL,
				    (sample->address - place.start) & -bytes);
	}
	where = memory_address_of(sample);
	return (struct key_value) {
		.what = where.file,
		.detail = (void *)(long)(where.file || is_kernel_address(where.address) ? 0 :
					 sample->pid),
		.number = where.address & -bytes,
	};
}

static struct key_value page_value(const struct key_context *context, const struct sample *sample)
{
	return block_value(context, sample, context->page_bytes);
}

static struct key_value line_value(const struct key_context *context, const struct sample *sample)
{
	return block_value(context, sample, LINE_BYTES);
}

static char *block_label(const struct key_context *context, struct key_value value)
{
	if (context->portable)
		return offset_label(context, value);
	return memory_address_label((struct memory_address) { value.what, value.number },
				    (long)value.detail);
}

static struct key_value cpu_value(const struct key_context *context, const struct sample *sample)
{
	(void)context;
	return (struct key_value) { .what = "CPU", .number = sample->cpu };
}

static struct key_value node_value(const struct key_context *context, const struct sample *sample)
{
	return (struct key_value) {
		.what = "node",
		.number = header_node(&context->names->recording->header, sample->cpu),
	};
}

static char *numbered_label(const struct key_context *context, struct key_value value)
{
	(void)context;
	if ((int)value.number < 0)
		return format(UNKNOWN_NAME);
	return format("%s %d", (const char *)value.what, (int)value.number);
}

/* On a hybrid CPU, each type of core has a PMU, with this module as with the built-in driver. */
static struct key_value core_value(const struct key_context *context, const struct sample *sample)
{
	static const struct {
		const char *suffix;
		const char *name;
	} types[] = {
		{ "_core", "P-core" },
		{ "_atom", "E-core" },
		{ "_lowpower", "low-power E-core" },
	};
	const char *pmu = header_pmu(&context->names->recording->header, sample->event);
	const char *suffix = pmu ? strchr(pmu, '_') : NULL;

	for (size_t i = 0; suffix && i < ARRAY_SIZE(types); i++)
		if (!strcmp(suffix, types[i].suffix))
			return (struct key_value) { .what = types[i].name };
	return (struct key_value) { .what = pmu ? "core" : UNKNOWN_NAME };
}

static struct key_value event_value(const struct key_context *context, const struct sample *sample)
{
	(void)context;
	return (struct key_value) { .what = sample->event->name };
}

const struct key all_keys[NR_KEYS] = {
	{ "function", PERF_SAMPLE_IP, function_value, function_label },
	{ "thread", PERF_SAMPLE_TID, thread_value, thread_label },
	{ "page", PERF_SAMPLE_ADDR, page_value, block_label },
	{ "line", PERF_SAMPLE_ADDR, line_value, block_label },
	{ "object", PERF_SAMPLE_ADDR, object_value, whole_object_label },
	{ "field", PERF_SAMPLE_ADDR, field_value, offset_label },
	{ "source", PERF_SAMPLE_IP, source_value, source_label },
	{ "mapping", PERF_SAMPLE_ADDR, mapping_value, whole_object_label },
	{ "cpu", PERF_SAMPLE_CPU, cpu_value, numbered_label },
	{ "node", PERF_SAMPLE_CPU, node_value, numbered_label },
	{ "core", 0, core_value, plain_label },
	{ "event", 0, event_value, plain_label },
};
