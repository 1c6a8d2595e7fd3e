// SPDX-License-Identifier: GPL-2.0
/* Gives a CPU its PMU, resets it, and reports its misuse. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/timer.h"
#include "system/reset.h"
#include "model.h"

#define MAX_PRINTED_FLAGS	20
#define WESTMERE_SIGNATURE	0x206c1

void pmu_flag(struct pmu *pmu, const char *format, ...)
{
	static unsigned int printed;
	char text[200];
	va_list args;

	pmu->counts[MODEL_FLAGS]++;
	if (knob(MODEL_QUIET) || qatomic_fetch_inc(&printed) >= MAX_PRINTED_FLAGS)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, "pmu-model: CPU %d, near %#llx: %s\n", pmu->index,
		(u64)pmu->env->eip, text);
}

/*
 * Called at each CPUID. Only start-up code runs one in ring 0 at a low address:
 * a CPU after INIT, or the kernel after a kexec. Neither clears the PMU.
 */
void pmu_notice_boot(struct pmu *pmu)
{
	if (in_user_mode(pmu) || pmu->env->eip >> 63 || !pmu->plan.armed || pmu->armed_at_boot)
		return;
	pmu->armed_at_boot = true;
	pmu->counts[MODEL_ARMED_AT_RESET]++;
	pmu_flag(pmu, "PEBS is still armed on counters %#llx at start-up", pmu->plan.armed);
}

/* At power-on and on waking from S3, which Linux's driver enters with its counters on. */
static void reset(void *opaque)
{
	struct pmu *pmu = opaque;

	pmu->counts[MODEL_ARMED_AT_RESET] += !!pmu->plan.armed;
	timer_del(pmu->timer);
	memset(&pmu->reg, 0, sizeof(*pmu) - offsetof(struct pmu, reg));
	pmu->global_ctrl = (u32)pmu->has.counters;
	pmu->reg.lbr_depth = LBR_ENTRIES;
	pmu_choose_stepping(pmu);
}

static u32 signature(const X86CPU *cpu, const struct product *product)
{
	u32 family = MIN(product->family, 15);

	/* QEMU's own family and model properties win. */
	if (cpu->env.cpuid_version != WESTMERE_SIGNATURE)
		return cpu->env.cpuid_version;
	return (product->family - family) << 20 | (product->model >> 4) << 16 | family << 8 |
	       (product->model & 0xf) << 4 | 1;
}

static u64 counters_of(const struct core *core, const struct pmu_options *options)
{
	return (core->gp_counters & options->gp_mask) |
	       (u64)(core->fixed_counters & options->fixed_mask) << FIXED;
}

/* Leaf 0xA can name only what all cores have, and general counters only up to a gap. */
static u64 common_counters(const struct product *product, int nr_types,
			   const struct pmu_options *options)
{
	u64 common = product->version ? ~0ULL : 0;

	for (int i = 0; i < nr_types; i++)
		common &= counters_of(product->types[i].core, options);
	return (common >> FIXED << FIXED) | (BIT_ULL(cto32(common)) - 1);
}

static u32 subleaves(const struct product *product, u32 hidden)
{
	u32 all = BIT(0) | SUBLEAF_COUNTERS | SUBLEAF_EVENTS;

	if (!product->has_leaf_23 || hidden & BIT(0))
		return 0;
	if (product->pebs_format == PEBS_FORMAT_ARCH)
		all |= SUBLEAVES_PEBS;
	return all & ~hidden;
}

static void choose_features(struct pmu *pmu, const X86CPU *cpu, const struct product *product)
{
	const struct pmu_options *options = &cpu->pmu_options;
	struct features *has = &pmu->has;
	int nr_types = 0;

	while (nr_types < MAX_CORE_TYPES && product->types[nr_types].core)
		nr_types++;
	has->product = product;
	has->core = product->types[pmu->index % nr_types].core;
	has->native_model = product->types[pmu->index % nr_types].native_model;
	has->hybrid = nr_types > 1;
	has->signature = signature(cpu, product);
	has->subleaves = subleaves(product, options->hidden_subleaves);
	has->common_counters = common_counters(product, nr_types, options);
	has->counters = counters_of(has->core, options);
	if (!product->version || (product->has_leaf_23 && !(has->subleaves & SUBLEAF_COUNTERS)))
		has->counters = has->common_counters;
	has->pebs_counters = has->counters & (options->pebs_mask | ~0ULL << FIXED);
	has->arch_pebs = (has->subleaves & SUBLEAVES_PEBS) == SUBLEAVES_PEBS;
	has->ds_pebs = product->pebs_format && product->pebs_format != PEBS_FORMAT_ARCH;
	has->retire_latency = product->pebs_format >= 5;
	has->wide_select = product->version >= 6 && has->subleaves && has->core != &crestmont;
}

static const struct product *find_product(const char *name, Error **errp)
{
	GString *names = g_string_new("");
	const struct product *product;

	for (product = products; product->name && strcmp(product->name, name); product++)
		g_string_append_printf(names, " %s", product->name);
	if (!product->name)
		error_setg(errp, "no CPU '%s' in the PMU model; choose from%s", name, names->str);
	g_string_free(names, true);
	return product->name ? product : NULL;
}

bool pmu_realize(X86CPU *cpu, Error **errp)
{
	const struct product *product;
	struct pmu *pmu;

	if (!cpu->pmu_options.name)
		return true;
	product = find_product(cpu->pmu_options.name, errp);
	if (!product)
		return false;
	pmu = g_new0(struct pmu, 1);
	pmu->env = &cpu->env;
	pmu->index = CPU(cpu)->cpu_index;
	choose_features(pmu, cpu, product);
	clock_init(pmu);
	caches_init(pmu);
	qemu_register_reset(reset, pmu);
	cpu->env.pmu.model = pmu;
	return true;
}
