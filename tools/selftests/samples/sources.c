// SPDX-License-Identifier: GPL-2.0
/*
 * Data sources and latencies. The model derives them from the address, so a pass over 512 KiB
 * yields every 16-bit word. The answers come from Linux 7.3's driver: the "vectors" cases take
 * them from tools/vectors, the "peer" cases from the running kernel.
 */
#include "lib/core.h"
#include "lib/selftest.h"
#include "lib/workload.h"

#define RING_BYTES	(8 * SZ_1M)
#define FIELDS		(PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PERIOD | \
			 PERF_SAMPLE_CPU | PERF_SAMPLE_TRANSACTION)

enum op { LOAD, STORE };

/* All of a sample but its time. */
struct result {
	u64 ip, addr, period, weight, data_src, transaction;
	u32 pid, tid, cpu, misc;
};

struct sweep {
	const char *terms;
	enum op op;
	u64 weight_field;
	u32 words;
};

static const struct sweep latency_sweeps[] = {
	[LOAD] = { "loads", LOAD, PERF_SAMPLE_WEIGHT_STRUCT, SWEEP_WORDS },
	[STORE] = { "stores", STORE, PERF_SAMPLE_WEIGHT_STRUCT, SWEEP_WORDS },
};

static void *buffer;

static void prepare(void)
{
	buffer = sweep_buffer();
	pin(test_cpu());
	lift_rate_limit();
}

static void access_words(enum op op, u32 first, size_t span, u64 count)
{
	void *start = buffer + first * MODEL_SWEEP_STRIDE;

	if (op == LOAD)
		work_loads(start, span * MODEL_SWEEP_STRIDE, MODEL_SWEEP_STRIDE, count);
	else
		work_stores(start, span * MODEL_SWEEP_STRIDE, MODEL_SWEEP_STRIDE, count);
}

static u64 collect(struct ring *ring, struct result *results)
{
	struct sample s;
	u64 samples = 0;

	for (; workload_next(ring, &s); samples++)
		results[model_sweep_word(s.addr)] = (struct result){
			s.ip, s.addr, s.period, s.weight.full, s.data_src, s.transaction,
			s.pid, s.tid, s.cpu, s.misc,
		};
	return samples;
}

static struct ring open_sweep(const struct pmu *pmu, const struct sweep *sweep)
{
	struct perf_event_attr attr = precise_attr(pmu, sweep->terms, 1,
						   FIELDS | sweep->weight_field);

	if (!strcmp(sweep->terms, "loads"))
		return loads_ring_open(pmu, &attr, 0, -1, RING_BYTES);
	return ring_open(&attr, 0, -1, RING_BYTES);
}

/* The built-in driver misses an access each time it starts a counter; the module may not. */
static void fill_gaps(struct ring *ring, const struct sweep *sweep, struct result *results)
{
	event_enable(ring->fd);
	for (u32 word = 0; word < sweep->words; word++)
		if (!results[word].ip)
			access_words(sweep->op, word, 1, 4);
	event_disable(ring->fd);
	collect(ring, results);
}

static struct result *run_sweep(const struct pmu *pmu, const struct sweep *sweep)
{
	struct result *results = map_private(SWEEP_WORDS * sizeof(*results));
	struct ring ring = open_sweep(pmu, sweep);
	u64 samples;

	event_enable(ring.fd);
	access_words(sweep->op, 0, SWEEP_WORDS, sweep->words);
	event_disable(ring.fd);
	samples = collect(&ring, results);
	if (pmu->builtin)
		fill_gaps(&ring, sweep, results);
	else
		CHECK_EQ(samples, sweep->words);
	for (u32 word = 0; word < sweep->words; word++)
		CHECK(results[word].ip, "%s has no sample of word %#x", pmu->name, word);
	ring_close(&ring);
	return results;
}

static void print_result(const char *driver, const struct result *r)
{
	ktap_note("%-8s ip %#llx addr %#llx period %llu weight %#llx data_src %#llx", driver, r->ip,
		  r->addr, r->period, r->weight, r->data_src);
	ktap_note("%-8s transaction %#llx task %u/%u cpu %u misc %#x", "", r->transaction, r->pid,
		  r->tid, r->cpu, r->misc);
}

static void compare(const struct sweep *sweep)
{
	struct pmu module = module_pmu(test_cpu()), builtin = builtin_pmu(test_cpu());
	const struct result *ours = run_sweep(&module, sweep), *theirs = run_sweep(&builtin, sweep);

	for (u32 word = 0; word < sweep->words; word++) {
		if (!memcmp(&ours[word], &theirs[word], sizeof(*ours)))
			continue;
		print_result("module", &ours[word]);
		print_result("built-in", &theirs[word]);
		FAIL("the samples of %s differ at word %#x", sweep->terms, word);
	}
}

static void prepare_peer(void)
{
	prepare();
	if (!kernel_at_least(7, 3))
		ktap_skip("needs the driver of Linux 7.3");
}

static void peer(long op)
{
	prepare_peer();
	compare(&latency_sweeps[op]);
}

static void peer_with_plain_weight(long op)
{
	struct sweep sweep = { latency_sweeps[op].terms, op, PERF_SAMPLE_WEIGHT, 512 };

	prepare_peer();
	compare(&sweep);
}

static void peer_with_other_event(long op)
{
	struct sweep sweep = {
		op == LOAD ? ALL_LOADS : ALL_STORES, op, PERF_SAMPLE_WEIGHT_STRUCT, SWEEP_WORDS,
	};

	prepare_peer();
	compare(&sweep);
}

static void check_latency(const struct result *result, enum op op)
{
	union perf_sample_weight weight = { .full = result->weight };
	const struct core *core = this_core();

	if (op == STORE && core->plain_stores)
		return;
	CHECK_EQ(weight.var1_dw, model_sweep_latency(result->addr));
	CHECK_EQ(weight.var2_w, core->one_latency ? 0 : model_sweep_insn_latency(result->addr));
}

static void check_vectors(long op)
{
	struct result *results = map_private(SWEEP_WORDS * sizeof(*results));
	struct pmu pmu = pin_to_pmu();
	const struct vector *vectors = read_vectors();
	struct ring ring;
	int rows = 0;

	prepare();
	ring = open_sweep(&pmu, &latency_sweeps[op]);
	event_enable(ring.fd);
	for (u32 word = 0; word < SWEEP_WORDS; word++)
		if (vectors[word].load)
			access_words(op, word, 1, 3);
	event_disable(ring.fd);
	collect(&ring, results);
	for (u32 word = 0; word < SWEEP_WORDS; word++) {
		u64 expected = op == LOAD ? vectors[word].load : vectors[word].store;

		if (!expected)
			continue;
		CHECK(results[word].data_src == expected, "word %#x gave %#llx, not %#llx", word,
		      results[word].data_src, expected);
		CHECK_EQ(results[word].ip, op == LOAD ? work_load_ip : work_store_ip);
		check_latency(&results[word], op);
		rows++;
	}
	CHECK_GE(rows, 256);
}

/* Under the sweep, latencies run from 100 to 1096. */
static void only_loads_slower_than_ldlat_count(void)
{
	struct pmu pmu = pin_to_pmu();
	struct perf_event_attr attr;
	u64 slower = 0;
	struct sample sample;
	struct ring ring;

	prepare();
	attr = precise_attr(&pmu, "loads,ldlat=900", 7, FIELDS | PERF_SAMPLE_WEIGHT);
	ring = loads_ring_open(&pmu, &attr, 0, -1, RING_BYTES);
	event_enable(ring.fd);
	access_words(LOAD, 0, SWEEP_WORDS, 10000);
	event_disable(ring.fd);
	for (int word = 0; word < 10000; word++)
		slower += model_sweep_latency(word * MODEL_SWEEP_STRIDE) > 900;
	CHECK_EQ(event_read(ring.fd).value, slower);
	for (slower /= 7; workload_next(&ring, &sample); slower--)
		CHECK_GE(sample.weight.full, 901);
	CHECK_EQ(slower, 0);
}

static const struct ktap_case cases[] = {
	KTAP_ROW("vectors_of_loads", check_vectors, LOAD),
	KTAP_ROW("vectors_of_stores", check_vectors, STORE),
	KTAP_CASE(only_loads_slower_than_ldlat_count),
	KTAP_ROW("peer_all_words_of_loads", peer, LOAD, "@needs-7.3 @needs-module"),
	KTAP_ROW("peer_all_words_of_stores", peer, STORE, "@needs-7.3 @needs-module"),
	KTAP_ROW("peer_plain_weight_of_loads", peer_with_plain_weight, LOAD,
		 "@needs-7.3 @needs-module"),
	KTAP_ROW("peer_plain_weight_of_stores", peer_with_plain_weight, STORE,
		 "@needs-7.3 @needs-module"),
	KTAP_ROW("peer_other_load_event", peer_with_other_event, LOAD, "@needs-7.3 @needs-module"),
	KTAP_ROW("peer_other_store_event", peer_with_other_event, STORE,
		 "@needs-7.3 @needs-module"),
};

int main(int argc, char **argv)
{
	return ktap_main(argc, argv, cases, ARRAY_SIZE(cases));
}
