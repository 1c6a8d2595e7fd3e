// SPDX-License-Identifier: GPL-2.0
/*
 * An allocation's site: the innermost return addresses outside the C and C++ libraries.
 *
 * The tables here are caches that all threads share without a lock. Each entry is one word, or
 * carries its own check, so a race or a collision only repeats some work.
 */

#include "heap/preload/cfi.h"
#include "heap/preload/loaded.h"

#define RULE_BITS	13
#define DEFINED_BITS	14
#define TRAIL_BITS	10
#define MAX_STEPS	20
#define WORD		sizeof(uintptr_t)

/* A struct frame_rule in one word, with those bits of its address that its place does not tell. */
union cached_rule {
	uint64_t word;
	struct {
		uint64_t cfa_words : 20, bp_words : 7, from_bp : 1, skipped : 1;
		uint64_t tag : 48 - RULE_BITS;
	};
};

/*
 * Where a walk found its return addresses. Each step of a walk waits for the one before, but
 * these places can all be read at once. If they hold what they did then, the site is the same.
 */
struct trail {
	union {
		uint16_t places[MAX_STEPS];	/* words from the stack pointer, counting from 1 */
		uint64_t words[MAX_STEPS / 4];
	};
	uint64_t key;
	uint64_t guard;		/* a hash of the stack pointer and the members above */
	uint64_t contents;	/* a hash of what the places held */
};

struct site {
	uintptr_t returns[SITE_FRAMES];
	size_t depth;
	struct trail trail;
	bool too_deep;		/* for the trail */
};

static _Atomic uint64_t rules[1 << RULE_BITS];
static _Atomic uint64_t defined[1 << DEFINED_BITS];	/* keys that the recorder knows */
static volatile struct trail trails[1 << TRAIL_BITS] __attribute((aligned(64)));
static _Atomic uint64_t seed;		/* makes keys differ from those of other programs */

static uint64_t mix(uint64_t key, uint64_t value)
{
	key = (key ^ value) * 0x9e3779b97f4a7c15;
	return key ^ key >> 29;
}

void site_forget_code(void)
{
	for (size_t i = 0; seed && i < 1 << RULE_BITS; i++)
		atomic_store_explicit(&rules[i], 0, memory_order_relaxed);
	seed = mix(mix(seed, *process_id), monotonic_ns());
}

static __attribute((noinline)) union cached_rule learn_rule(uintptr_t ip)
{
	union cached_rule cached = { .tag = ip >> RULE_BITS, .skipped = true };
	struct loaded_file file;
	struct frame_rule rule;

	if (!loaded_find(ip - 1, &file))
		return cached;
	rule = cfi_rule(loaded_unwind_index(&file), ip - 1);
	cached.skipped = loaded_is_runtime(&file);
	cached.from_bp = rule.from_bp;
	cached.cfa_words = rule.cfa_offset / WORD;
	cached.bp_words = rule.bp_offset / WORD;
	if (cached.cfa_words * WORD != rule.cfa_offset || cached.bp_words * WORD != rule.bp_offset)
		cached.cfa_words = 0;
	return cached;
}

static inline union cached_rule rule_at(uintptr_t ip)
{
	_Atomic uint64_t *slot = &rules[(ip ^ ip >> RULE_BITS) % (1 << RULE_BITS)];
	union cached_rule rule = { atomic_load_explicit(slot, memory_order_relaxed) };

	if (unlikely(rule.tag != ip >> RULE_BITS)) {
		rule = learn_rule(ip);
		atomic_store_explicit(slot, rule.word, memory_order_relaxed);
	}
	return rule;
}

/* A thread's own variables lie just above its stack. The first thread's lie below. */
static uintptr_t stack_limit(uintptr_t sp)
{
	extern void *__libc_stack_end;

	return sp < (uintptr_t)&self ? (uintptr_t)&self : (uintptr_t)__libc_stack_end;
}

static inline bool step_out(struct frame *frame, union cached_rule rule, uintptr_t limit)
{
	uintptr_t cfa = (rule.from_bp ? frame->bp : frame->sp) + rule.cfa_words * WORD;

	if (!rule.cfa_words || cfa <= frame->sp || cfa > limit)
		return false;
	if (rule.bp_words)
		frame->bp = ((uintptr_t *)cfa)[-(long)rule.bp_words];
	frame->ip = ((uintptr_t *)cfa)[-1];
	frame->sp = cfa;
	return true;
}

static void walk(struct frame frame, struct site *site)
{
	uintptr_t sp = frame.sp, limit = stack_limit(sp);

	*site = (struct site){ .returns = { frame.ip }, .trail.key = seed };
	for (int steps = 0; steps < MAX_STEPS; steps++) {
		union cached_rule rule = rule_at(frame.ip);

		if (!rule.skipped)
			site->returns[site->depth++] = frame.ip;
		if (site->depth == SITE_FRAMES || !step_out(&frame, rule, limit))
			break;
		site->trail.places[steps] = (frame.sp - sp) / WORD;
	}
	site->too_deep = (frame.sp - sp) / WORD > UINT16_MAX;
	/* If the runtime allocated for itself, it is the site. */
	site->depth = site->depth ?: 1;
	for (size_t i = 0; i < site->depth; i++)
		site->trail.key = mix(site->trail.key, site->returns[i]);
}

static inline uint64_t guard_of(const struct trail *trail, const struct frame *frame)
{
	uint64_t hash = frame->sp ^ trail->key;

	for (size_t i = 0; i < MAX_STEPS / 4; i++)
		hash += mix(i, trail->words[i]);
	return hash;
}

static inline uint64_t contents_of(const struct trail *trail, const struct frame *frame)
{
	const uintptr_t *stack = (const uintptr_t *)frame->sp - 1;
	uint64_t hash = mix(seed ^ trail->key, frame->ip);

	for (size_t i = 0; i < MAX_STEPS && trail->places[i]; i++)
		hash += mix(i << 56, stack[trail->places[i]]);
	return hash;
}

/* One wrapper often serves many callers at one depth, so its caller helps to choose the slot. */
static inline volatile struct trail *trail_of(const struct frame *caller)
{
	struct frame outer = { caller->ip, caller->sp, caller->bp };

	step_out(&outer, rule_at(outer.ip), stack_limit(outer.sp));
	return &trails[mix(mix(caller->sp, caller->ip), outer.ip) >> (64 - TRAIL_BITS)];
}

static _Atomic uint64_t *slot_of(uint64_t key)
{
	return &defined[key >> (64 - DEFINED_BITS)];
}

/* Code that no file holds, such as a JIT compiler's, gets the key 0. */
static bool describe_frame(uintptr_t ip, struct note_frame *frame)
{
	struct loaded_file file;

	*frame = (struct note_frame){ 0, ip };
	if (!loaded_find(ip - 1, &file))
		return true;
	*frame = (struct note_frame){ mix(~seed, file.bias), ip - file.bias };
	if (*slot_of(frame->file_key) == frame->file_key)
		return true;
	if (!loaded_define(&file, frame->file_key))
		return false;
	*slot_of(frame->file_key) = frame->file_key;
	return true;
}

static bool define_site(const struct site *site)
{
	struct note_frame frames[SITE_FRAMES];
	uint64_t key = site->trail.key;

	if (*slot_of(key) == key)
		return true;
	for (size_t i = 0; i < site->depth; i++)
		if (!describe_frame(site->returns[i], &frames[i]))
			return false;
	if (!journal_define(NOTE_SITE, key, frames, site->depth * sizeof(*frames)))
		return false;
	*slot_of(key) = key;
	return true;
}

static __attribute((noinline)) uint64_t find_site(const struct frame *caller,
						  volatile struct trail *slot)
{
	struct site site;

	walk(*caller, &site);
	if (define_site(&site) && !site.too_deep) {
		site.trail.guard = guard_of(&site.trail, caller);
		site.trail.contents = contents_of(&site.trail, caller);
		*slot = site.trail;
	}
	return site.trail.key;
}

uint64_t site_of(const struct frame *caller)
{
	volatile struct trail *slot = trail_of(caller);
	struct trail trail = *slot;

	/* The guard comes first: the places of another stack may lie outside this one. */
	if (trail.guard == guard_of(&trail, caller) &&
	    trail.contents == contents_of(&trail, caller))
		return trail.key;
	return find_site(caller, slot);
}
