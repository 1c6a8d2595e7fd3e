// SPDX-License-Identifier: GPL-2.0
/* Counts of ring-0 instructions by address, for all CPUs together. */
#include "qemu/osdep.h"
#include "model.h"

struct entry {
	u64 address, count;
};

static GMutex lock;
static GHashTable *by_address;
static GPtrArray *entries;

static void __attribute__((constructor)) profile_init(void)
{
	by_address = g_hash_table_new(g_int64_hash, g_int64_equal);
	entries = g_ptr_array_new_with_free_func(g_free);
}

void profile_add(u64 address)
{
	struct entry *entry;

	g_mutex_lock(&lock);
	entry = g_hash_table_lookup(by_address, &address);
	if (!entry) {
		entry = g_new0(struct entry, 1);
		entry->address = address;
		g_hash_table_add(by_address, entry);
		g_ptr_array_add(entries, entry);
	}
	entry->count++;
	g_mutex_unlock(&lock);
}

void profile_clear(void)
{
	g_mutex_lock(&lock);
	g_hash_table_remove_all(by_address);
	g_ptr_array_set_size(entries, 0);
	g_mutex_unlock(&lock);
}

/* Returns the address of entry @index or its count; 0 past the last entry. */
u64 profile_read(u32 index, bool address)
{
	struct entry entry = {};

	g_mutex_lock(&lock);
	if (index < entries->len)
		entry = *(struct entry *)g_ptr_array_index(entries, index);
	g_mutex_unlock(&lock);
	return address ? entry.address : entry.count;
}
