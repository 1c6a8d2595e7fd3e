#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pebs calls on tools/workloads/call_tree.c, whose comment gives the true trees.
# shellcheck source=tools/selftests/lib/few_symbols.sh
source "${0%/*}/../lib/few_symbols.sh"
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

# record PERIOD SHAPE...: leaves a line for each node in "paths": path, calls, paired, cycles.
# The program is not preempted, since a task switch wipes the branch records.
record() {
	steer_model 'a sample every few stores'
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
	chrt -f 1 pebs record --calls --op store --all-user -m 4M -c "$1" -- call_tree "${@:2}"
	pebs calls --json | jq -r 'def walk($above):
		($above + (if .jump then "~" else "/" end) + (.function | split(" ")[0])) as $path |
		"\($path) \(.calls) \(.paired) \(.cycles)", (.children[] | walk($path));
		.roots[] | walk("")' >paths
}

# total PATH-REGEX: the calls, paired calls and cycles of the nodes whose path ends so.
total() {
	awk -v path="$1\$" '$1 ~ path { a += $2; b += $3; c += $4 } END { print a + 0, b + 0, c + 0 }' paths
}

# check_node PATH-REGEX CALLS PAIRED
check_node() {
	check_equal "calls and pairs of $1" "$(total "$1" | cut -d' ' -f1,2)" "$2 $3"
}

# check_mean PATH-REGEX LOW HIGH
check_mean() {
	local paired cycles

	read -r _ paired cycles < <(total "$1")
	check_range "the mean of $1" $((cycles / paired)) "$2" "$3"
}

test_a_known_tree() {
	record 9 tree recursion tail escape quit

	check_node /run/tree 50 50
	check_node /run/tree/branch 100 100
	check_node /run/tree/branch/quick 300 300
	check_node /run/tree/slow 50 50
	check_equal "the nodes under tree" "$(grep -c /run/tree/ paths)" 3

	check_node '/run/recursion(/descend){40}/quick' 50 50
	check_node '(/descend){41}' 0 0

	check_node /run/tail/hop 50 50
	check_node /run/tail/hop~land 50 0
	check_node /run/tail/hop~land/quick 50 50

	check_node /run/escape 50 50
	check_node /run/escape/middle/thrower 50 0
	check_node /run/escape/quick 50 50

	check_node /run/quit 1 0
	check_node /run/quit/quick 1 1
}

# On the model an instruction takes a cycle. An interrupted call loses those before the interrupt,
# so this needs lab-run --icount, where interrupts are rare.
test_cycles() {
	record 9 tree
	check_mean /tree/branch/quick 200 280
	check_mean /tree/slow 9000 10100
	check_range "the cycles of tree" "$(total /run/tree | cut -d' ' -f3)" \
		$(($(total /tree/slow | cut -d' ' -f3) + $(total /tree/branch | cut -d' ' -f3)))
}

test_threads_keep_their_own_stacks() {
	record 9 threads
	check_range "tree in one" "$(total /run/tree/branch/quick | cut -d" " -f2)" 290 300
	check_range "tail in the other" "$(total /run/tail/hop~land/quick | cut -d" " -f2)" 45 50
	! grep -E "tree.*(tail|hop|land)|tail.*(tree|branch|slow)" paths || fail "they are mixed"
}

# With gaps between the samples, every edge must still be a true one.
test_sparse_samples_are_partial() {
	local calls paired

	record 131 tree recursion tree escape tree
	read -r calls paired _ < <(total /branch/quick)
	check_range "the calls of quick" "$calls" 1 899
	check_range "its paired calls" "$paired" 1 "$calls"
	awk '{ print $1 }' paths | grep -oE '[^/~]+[/~](tree|branch|slow|quick|descend|middle)$' |
		sort -u >edges
	! grep -vxE '(run/tree|tree/(branch|slow)|(branch|descend|escape)/quick|(recursion|descend)/descend|escape/middle)' edges ||
		fail "those edges are false"
}

test_a_filter_without_returns_is_named() {
	perf record -q -e "$pmu/$stores/upp" -c 1009 -j any_call,save_type,u call_tree tree
	check_fails pebs calls
	check_match "$output" 'filter leaves out calls or returns'
}

ktap_main "$@"
