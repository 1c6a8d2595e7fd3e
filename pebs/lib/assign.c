// SPDX-License-Identifier: GPL-2.0
/*
 * Exact assignment of events to counters and extra registers. Pure.
 *
 * Intel's counter masks overlap without nesting, so first fit wastes counters.
 * Both problems are bipartite matchings, grown by one shortest augmenting path
 * per event: an event is placed if any arrangement has room for it, whatever
 * the order of arrival, and the fewest possible earlier events move.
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

/* Returns the &enum pebs_extra that holds an event's value, or -1 if none that suits it does. */
int pebs_assigned_extra(const struct pebs_schedule *schedule, const struct pebs_needs *needs)
{
	u64 candidates = needs->extras & schedule->extras_used;

	while (candidates) {
		unsigned int extra = pebs_pop_bit(&candidates);

		if (schedule->values[extra] == needs->value)
			return extra;
	}
	return -1;
}

static bool assign_extra(struct pebs_schedule *schedule, const struct pebs_needs *needs,
			 bool *moved)
{
	int shared = pebs_assigned_extra(schedule, needs);
	u8 path[PEBS_MAX_EXTRAS];
	unsigned int length;
	u64 unused = 0;

	if (shared >= 0) {
		schedule->users[shared]++;
		return true;
	}
	length = find_path(schedule->extras, schedule->extras_used, needs->extras, path, &unused);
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
	schedule->extras[path[0]] = needs->extras;
	schedule->values[path[0]] = needs->value;
	schedule->users[path[0]] = 1;
	return true;
}

/*
 * Places an event, and moves earlier ones only if it must. It takes the counter
 * @preferred without a search if that is free and allowed. Returns false, and
 * changes nothing, if no arrangement has room.
 */
bool pebs_assign(struct pebs_schedule *schedule, const struct pebs_needs *needs,
		 unsigned int preferred, struct pebs_placement *placement)
{
	u8 *path = placement->path;
	unsigned int length = 1;

	if (needs->branch_control && schedule->branch_users &&
	    needs->branch_control != schedule->branch_control)
		return false;

	if (needs->counters & ~schedule->used & BIT_ULL(preferred))
		path[0] = preferred;
	else
		length = find_path(schedule->counters, schedule->used, needs->counters, path,
				   &schedule->saturated);
	if (!length)
		return false;

	placement->extras_moved = false;
	if (needs->extras && !assign_extra(schedule, needs, &placement->extras_moved))
		return false;

	if (needs->branch_control) {
		schedule->branch_control = needs->branch_control;
		schedule->branch_users++;
	}
	placement->length = length;
	schedule->used |= BIT_ULL(path[length - 1]);
	while (--length)
		schedule->counters[path[length]] = schedule->counters[path[length - 1]];
	schedule->counters[path[0]] = needs->counters;
	return true;
}

/* Removes an event that was placed, and that is now on @counter. */
void pebs_unassign(struct pebs_schedule *schedule, const struct pebs_needs *needs,
		   unsigned int counter)
{
	int extra = pebs_assigned_extra(schedule, needs);

	schedule->used &= ~BIT_ULL(counter);
	schedule->saturated = 0;
	if (extra >= 0 && !--schedule->users[extra])
		schedule->extras_used &= ~BIT_ULL(extra);
	if (needs->branch_control && !--schedule->branch_users)
		schedule->branch_control = 0;
}
