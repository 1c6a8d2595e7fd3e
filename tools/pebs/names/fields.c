// SPDX-License-Identifier: GPL-2.0
/*
 * From an offset in a variable to the member that lies there, by DWARF's types.
 * A variable's tree of parts is built as far as samples reach into it.
 */
#include <dwarf.h>
#include <stdlib.h>

#include "names/fields.h"

/* Only damaged debug information nests deeper. */
#define MAX_NESTING	64

/* The size of an array without a bound, which takes up whatever is left. */
#define FLEXIBLE	(~0ULL)

enum shape { UNEXPLORED, SCALAR, ARRAY, RECORD, OPAQUE };

struct type_node {
	u64 start;		/* within its parent. For a variable, its address, and the key. */
	u64 size;
	const char *name;	/* of a member; NULL if it is left out of the path */
	const char *path;
	Dwarf_Die type;
	enum shape shape;
	struct list parts;	/* an array has one: its element */
	struct table overlaps;	/* by offset, the paths of members that share it */
};

struct overlap {
	u64 offset;
	const char *path;
};

static bool follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *result)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), result);
}

/* Passes over typedefs and qualifiers, and from a declaration to its unit of types. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	if (!follow(die, DW_AT_type, type) || dwarf_peel_type(type, type))
		return false;
	if (dwarf_hasattr(type, DW_AT_signature))
		follow(type, DW_AT_signature, type);
	return true;
}

static bool constant_of(Dwarf_Die *die, unsigned int name, Dwarf_Word *value)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), value);
}

/* Returns the one operation that a location consists of, or NULL. */
static Dwarf_Op *sole_operation(Dwarf_Attribute *location)
{
	Dwarf_Op *operations;
	size_t count;

	return !dwarf_getlocation(location, &operations, &count) && count == 1 ? operations : NULL;
}

static bool fixed_address(Dwarf_Die *variable, Dwarf_Addr *address)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Op *operation = sole_operation(dwarf_attr(variable, DW_AT_location, &location));

	if (!operation)
		return false;
	*address = operation->number;
	if (operation->atom == DW_OP_addrx || operation->atom == DW_OP_GNU_addr_index)
		return !dwarf_getlocation_attr(&location, operation, &indexed) &&
		       !dwarf_formaddr(&indexed, address);
	return operation->atom == DW_OP_addr;
}

static void add_variable(struct table *variables, Dwarf_Die *die, Dwarf_Addr bias)
{
	struct type_node *node;
	Dwarf_Addr address;
	Dwarf_Die type;

	if (!fixed_address(die, &address) || !type_of(die, &type))
		return;
	address += bias;
	node = table_get(variables, &address, sizeof(address), sizeof(*node));
	node->type = type;
}

static void index_scope(struct table *variables, Dwarf_Die die, Dwarf_Addr bias, int depth)
{
	for (int end = dwarf_child(&die, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_variable)
			add_variable(variables, &die, bias);
		else if (depth < MAX_NESTING && (tag == DW_TAG_namespace || tag == DW_TAG_module ||
						 tag == DW_TAG_subprogram ||
						 tag == DW_TAG_lexical_block))
			index_scope(variables, die, bias, depth + 1);
	}
}

static struct table *index_variables(struct binary *binary)
{
	struct table *variables = zalloc(sizeof(*variables));
	Dwarf_Addr bias;
	Dwarf *dwarf = binary_dwarf(binary, &bias);
	Dwarf_Die die, split;
	Dwarf_CU *at = NULL;
	u8 type;

	while (dwarf && !dwarf_get_units(dwarf, at, &at, NULL, &type, &die, &split))
		index_scope(variables, type == DW_UT_skeleton && split.cu ? split : die, bias, 0);
	return variables;
}

struct type_node *type_of_variable(struct binary *binary, u64 address)
{
	struct type_node *node;

	binary->types = binary->types ?: index_variables(binary);
	node = table_find(binary->types, &address, sizeof(address));
	if (node)
		node->path = intern("");
	return node;
}

static bool is_record(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* The insides of std::atomic, std::array or a pthread_mutex_t would only lengthen the path. */
static bool is_library_detail(const char *name)
{
	return starts_with(name, "__") || starts_with(name, "_M_");
}

/* A virtual base has no fixed place, and a static member none at all. */
static bool member_offset(Dwarf_Die *member, Dwarf_Word *offset)
{
	Dwarf_Attribute location;
	Dwarf_Op *operation;

	*offset = 0;
	if (!dwarf_attr(member, DW_AT_data_member_location, &location))
		return !dwarf_hasattr(member, DW_AT_declaration);
	operation = sole_operation(&location);
	if (operation)
		*offset = operation->number;
	return operation && operation->atom == DW_OP_plus_uconst;
}

/* Narrows a bit field to the bytes that hold its bits. */
static void place_bits(struct type_node *part, Dwarf_Die *member)
{
	Dwarf_Word bits, first = 0, from_top;

	if (!constant_of(member, DW_AT_bit_size, &bits))
		return;
	if (constant_of(member, DW_AT_bit_offset, &from_top))
		first = 8 * part->size - from_top - bits;
	constant_of(member, DW_AT_data_bit_offset, &first);
	part->start += first / 8;
	part->size = (first % 8 + bits + 7) / 8;
}

/* libdw cannot size an array whose unit names no language, as the ones that dwz makes do not. */
static u64 size_of(Dwarf_Die type, int depth)
{
	Dwarf_Word size = 0, count;
	Dwarf_Die die;

	if (dwarf_tag(&type) != DW_TAG_array_type)
		return dwarf_aggregate_size(&type, &size) ? 0 : size;
	if (depth < MAX_NESTING && type_of(&type, &die))
		size = size_of(die, depth + 1);
	for (int end = dwarf_child(&type, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (constant_of(&die, DW_AT_count, &count))
			size *= count;
		else if (constant_of(&die, DW_AT_upper_bound, &count))
			size *= count + 1;
		else
			return FLEXIBLE;
	}
	return size;
}

static struct type_node *add_part(struct type_node *parent, Dwarf_Die type, u64 start)
{
	struct type_node *part = zalloc(sizeof(*part));

	part->start = start;
	part->size = size_of(type, 0);
	part->type = type;
	list_add(&parent->parts, part);
	return part;
}

/* The members of base classes and of nameless records count as the parent's own. */
static void add_members(struct type_node *parent, Dwarf_Die die, u64 base, int depth)
{
	for (int end = dwarf_child(&die, &die); !end; end = dwarf_siblingof(&die, &die)) {
		const char *name = dwarf_diename(&die);
		int tag = dwarf_tag(&die);
		struct type_node *part;
		Dwarf_Word offset;
		Dwarf_Die type;

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    !member_offset(&die, &offset) || !type_of(&die, &type))
			continue;
		if (!name || tag == DW_TAG_inheritance) {
			if (is_record(&type) && depth < MAX_NESTING)
				add_members(parent, type, base + offset, depth + 1);
			continue;
		}
		part = add_part(parent, type, base + offset);
		place_bits(part, &die);
		part->name = is_library_detail(name) ? NULL : name;
		part->path = part->name ? intern_format("%s.%s", parent->path, name) : parent->path;
	}
}

static void add_element(struct type_node *array)
{
	struct type_node *element;
	Dwarf_Die die;

	if (!type_of(&array->type, &die))
		return;
	element = add_part(array, die, 0);
	element->path = array->path;
	for (int end = dwarf_child(&array->type, &die); !end; end = dwarf_siblingof(&die, &die))
		element->path = intern_format("%s[]", element->path);
	if (element->size)
		array->shape = ARRAY;
}

static void explore(struct type_node *node)
{
	node->shape = OPAQUE;
	if (dwarf_tag(&node->type) == DW_TAG_array_type) {
		add_element(node);
	} else if (!is_record(&node->type)) {
		node->shape = SCALAR;
	} else {
		add_members(node, node->type, 0, 0);
		node->shape = RECORD;
	}
}

static bool covers(const struct type_node *part, u64 offset)
{
	return offset - part->start < part->size && offset >= part->start;
}

/* A sample does not say which member of a union, or which bit field in a byte, was meant. */
static const char *name_overlap(struct type_node *record, u64 offset)
{
	struct overlap *overlap = table_get(&record->overlaps, &offset, sizeof(offset),
					    sizeof(*overlap));
	char *choices = NULL;

	if (overlap->path)
		return overlap->path;
	for (size_t i = 0; i < record->parts.count; i++) {
		const struct type_node *part = record->parts.items[i];

		if (part->name && covers(part, offset))
			append(&choices, "|", part->name);
	}
	overlap->path = choices ? intern_format("%s.{%s}", record->path, choices) : record->path;
	free(choices);
	return overlap->path;
}

/* Returns the one member at the field's offset. If there is none, or several, the path ends. */
static struct type_node *enter_record(struct type_node *record, struct field *field)
{
	struct type_node *found = NULL;

	for (size_t i = 0; i < record->parts.count; i++) {
		struct type_node *part = record->parts.items[i];

		if (!covers(part, field->offset))
			continue;
		if (found) {
			field->path = name_overlap(record, field->offset);
			field->offset -= found->start;
			field->exact = true;
			return NULL;
		}
		found = part;
	}
	if (found)
		field->offset -= found->start;
	return found;
}

static struct type_node *enter_array(struct type_node *array, struct field *field)
{
	struct type_node *element = array->parts.items[0];

	field->offset %= element->size;
	field->element_bytes = field->element_bytes ?: element->size;
	return element;
}

struct field field_at(struct type_node *node, u64 offset)
{
	struct field field = { .offset = offset };

	for (int depth = 0; node && depth < MAX_NESTING; depth++) {
		if (node->shape == UNEXPLORED)
			explore(node);
		field.path = node->path;
		field.exact = node->shape == SCALAR;
		node = node->shape == RECORD ? enter_record(node, &field) :
		       node->shape == ARRAY ? enter_array(node, &field) : NULL;
	}
	return field;
}
