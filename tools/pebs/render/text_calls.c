// SPDX-License-Identifier: GPL-2.0
/* pebs calls: the tree. */
#include "render/text.h"

static void print_node(FILE *out, const struct node *node, int depth)
{
	const char *mark = node->jumped_to ? " [jump]" : node->calls ? "" : " [caller not seen]";

	fprintf(out, "%9llu %9llu ", node->calls, node->paired);
	if (node->paired)
		fprintf(out, "%12llu%c %9.1f", node->cycles, node->at_least ? '+' : ' ',
			(double)node->cycles / node->paired);
	else
		fprintf(out, "%12s  %9s", "-", "-");
	fprintf(out, "  %*s%s%s\n", 2 * depth, "", node->function, mark);

	for (size_t i = 0; i < node->children.count; i++)
		print_node(out, node->children.items[i], depth + 1);
}

void text_calls(FILE *out, const struct call_report *report)
{
	fprintf(out, "%llu branches in %llu samples. Cycles are those of the paired calls.\n\n",
		report->nr_branches, report->nr_samples);
	fprintf(out, "%9s %9s %12s  %9s  %s\n", "Calls", "Paired", "Cycles", "Mean", "Function");
	for (size_t i = 0; i < report->forest.children.count; i++)
		print_node(out, report->forest.children.items[i], 0);
}
