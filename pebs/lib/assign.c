// SPDX-License-Identifier: GPL-2.0
/*
 * Exact assignment of events to counters and extra registers. Pure.
 *
 * Intel's counter masks overlap without nesting, so first fit wastes counters.
 * Both problems are bipartite matchings, grown by one shortest augmenting path
 * per claim: a claim is granted if any arrangement has room for it, whatever
 * the order of arrival, and the fewest possible earlier claims move.
 */
#include "assign.h"
#include "bits.h"

/* The high counters can do the least, so they go first. */
static unsigned int least_wanted(u64 slots)
{
	return fls64(slots) - 1;
}

static unsigned int trace_back(const u8 *parent, u64 roots, unsigned int slot, u8 *path)
{
	unsigned int length = 1, i;

	for (i = slot; !(roots & BIT_ULL(i)); i = parent[i])
		length++;
	for (i = length - 1; i; slot = parent[slot])
		path[i--] = slot;
	path[0] = slot;
	return length;
}

/*
 * Breadth-first search from the @wanted slots to a free one. Returns the length,
 * or 0 after adding all that it reached to @dead_ends.
 */
static unsigned int find_path(const u64 *allowed, u64 used, u64 wanted, u8 *path, u64 *dead_ends)
{
	u64 seen = wanted, frontier = wanted, next = 0;
	u8 parent[PEBS_MAX_COUNTERS];

	if (wanted & ~used) {
		path[0] = least_wanted(wanted & ~used);
		return 1;
	}
	while (frontier) {
		unsigned int slot = pebs_pop_bit(&frontier);
		u64 reached = allowed[slot] & ~seen;

		if (reached & ~used) {
			unsigned int vacant = least_wanted(reached & ~used);

			parent[vacant] = slot;
			return trace_back(parent, wanted, vacant, path);
		}
		seen |= reached;
		next |= reached;
		while (reached)
			parent[pebs_pop_bit(&reached)] = slot;
		if (!frontier) {
			frontier = next;
			next = 0;
		}
	}
	*dead_ends |= seen;
	return 0;
}

/**
 * pebs_assigned_extra() - find the extra register that holds a claim's value
 * @schedule: the granted claims
 * @claim: any claim
 *
 * Return: an &enum pebs_extra, or -1 if none that suits the claim does.
 */
int pebs_assigned_extra(const struct pebs_schedule *schedule, const struct pebs_claim *claim)
{
	u64 candidates = claim->extras & schedule->extras_used;

	while (candidates) {
		unsigned int extra = pebs_pop_bit(&candidates);

		if (schedule->values[extra] == claim->value)
			return extra;
	}
	return -1;
}

static bool assign_extra(struct pebs_schedule *schedule, const struct pebs_claim *claim,
			 bool *moved)
{
	int shared = pebs_assigned_extra(schedule, claim);
	u8 path[PEBS_MAX_EXTRAS];
	unsigned int length;
	u64 unused = 0;

	if (shared >= 0) {
		schedule->users[shared]++;
		return true;
	}
	length = find_path(schedule->extras, schedule->extras_used, claim->extras, path, &unused);
	if (!length)
		return false;

	*moved = length > 1;
	schedule->extras_used |= BIT_ULL(path[length - 1]);
	while (--length) {
		unsigned int to = path[length], from = path[length - 1];

		schedule->extras[to] = schedule->extras[from];
		schedule->values[to] = schedule->values[from];
		schedule->users[to] = schedule->users[from];
	}
	schedule->extras[path[0]] = claim->extras;
	schedule->values[path[0]] = claim->value;
	schedule->users[path[0]] = 1;
	return true;
}

/**
 * pebs_assign() - grant a claim, moving earlier ones only if it must
 * @schedule: the granted claims, which stay as they are on failure
 * @claim: the new one
 * @preferred: a counter to take without a search, if it is free and allowed
 * @placement: receives the result
 *
 * Return: false if no arrangement has room.
 */
bool pebs_assign(struct pebs_schedule *schedule, const struct pebs_claim *claim,
		 unsigned int preferred, struct pebs_placement *placement)
{
	u8 *path = placement->path;
	unsigned int length = 1;

	if (claim->branch_control && schedule->branch_users &&
	    claim->branch_control != schedule->branch_control)
		return false;

	if (claim->counters & ~schedule->used & BIT_ULL(preferred))
		path[0] = preferred;
	else
		length = find_path(schedule->counters, schedule->used, claim->counters, path,
				   &schedule->saturated);
	if (!length)
		return false;

	placement->extras_moved = false;
	if (claim->extras && !assign_extra(schedule, claim, &placement->extras_moved))
		return false;

	if (claim->branch_control) {
		schedule->branch_control = claim->branch_control;
		schedule->branch_users++;
	}
	placement->length = length;
	schedule->used |= BIT_ULL(path[length - 1]);
	while (--length)
		schedule->counters[path[length]] = schedule->counters[path[length - 1]];
	schedule->counters[path[0]] = claim->counters;
	return true;
}

/**
 * pebs_unassign() - give up a granted claim
 * @schedule: the granted claims
 * @claim: one of them
 * @counter: the counter that it has now
 */
void pebs_unassign(struct pebs_schedule *schedule, const struct pebs_claim *claim,
		   unsigned int counter)
{
	int extra = pebs_assigned_extra(schedule, claim);

	schedule->used &= ~BIT_ULL(counter);
	schedule->saturated = 0;
	if (extra >= 0 && !--schedule->users[extra])
		schedule->extras_used &= ~BIT_ULL(extra);
	if (claim->branch_control && !--schedule->branch_users)
		schedule->branch_control = 0;
}
