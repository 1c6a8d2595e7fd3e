#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The names of code and data, in real recordings of the page faults of programs/*.
# shellcheck source=tools/selftests/command/offline.sh
source "${0%/*}/offline.sh"
use_sanitizers

programs=$top/tools/selftests/command/programs

# build SOURCE COMPILER...: leaves "program". The case's directory holds perf's copies of binaries.
build() {
	export HOME=$PWD
	"${@:2}" -O1 -D_GNU_SOURCE -pthread -Wl,-z,now -o program "$programs/$1"
}

# record PERF-OPTION...
record() {
	echo data >file
	perf record -q -d -e page-faults:u -c 1 -o perf.data "$@" -- ./program file
}

report() {
	pebs report --event faults "$@"
}

# touched KEY [OPTION...]: prints the rows of read_byte(), without IDs and the case's directory.
touched() {
	report --json --by "function,$1" "${@:2}" 2>notes |
		jq -r ".groups[] | select(.keys.function | test(\"^read_byte[ .]\")) |
		       \"\(.samples) \(.keys.$1)\"" |
		sed -E "s/(pid|tid|inode) [0-9]+/\1/; s,$PWD/,,; s/-0x[0-9a-f]+ / /" | sort -n
}

# Clang puts the function's name before that of its static variable.
check_fields() {
	touched field "$@" | grep -v heap | sed 's/touch_fields\.calls/calls/' |
		diff - <(cat <<-EOF
			11 accounts[].balance (program)
			12 accounts[].opened.month (program)
			13 accounts[].{number|rate} (program)
			14 accounts[].{frozen|audited} (program)
			15 accounts[].level (program)
			16 accounts[].history[][] (program)
			17 accounts[].lock (program)
			18 accounts[]+0x3 (program)
			20 motto[] (program)
			21 calls (program)
			22 stack of first (tid)
			23 stack of second (tid)
			24 stack of program (tid)
			26 anonymous memory at 0x200000000+0x10 (pid)
			27 file+0x20
			28 /memfd:pool (deleted)+0x1048 (inode)
			29 limits[] (program)
		EOF
		)
}

test_objects_fields_and_lines() {
	build places.c gcc -g
	record
	check_fields
	touched object >objects
	check_match "$(<objects)" $'\n25 \\[heap\\] \\(pid\\)\n.*\n116 accounts \\(program\\)$'
	check_match "$(touched line)" $'\n28 0x1040 in /memfd:pool \\(deleted\\) \\(inode\\)'
	check_match "$(touched mapping)" $'\n27 file\n.*[0-9]+ program'
	check_equal "the line" "$(touched source)" "361 touch.h:$(line_of 'the access' touch.h)"
	check_json '.has_latencies, (.recording | .cpu != null, .events[0].name)' \
		'false; true; page-faults:u' report
}

# line_of TEXT FILE
line_of() {
	grep -n "$1" "$programs/$2" | cut -d: -f1
}

test_a_pipe() {
	build places.c gcc -g
	record -o - >perf.data
	check_fields - <perf.data
}

test_other_ways_to_build() {
	local compiler

	for compiler in 'clang -g' 'gcc -gdwarf-4 -no-pie' 'gcc -g -gsplit-dwarf' \
		'gcc -g -gz -Wl,-z,noseparate-code' 'gcc -g -flto'; do
		echo "$compiler"
		# shellcheck disable=SC2086 # it has options
		build places.c $compiler
		record
		check_fields
		check_equal "the line" "$(touched source)" "361 touch.h:$(line_of 'the access' touch.h)"
	done
}

test_classes() {
	local compiler

	for compiler in g++ clang++; do
		build classes.cpp $compiler -g
		record
		diff <(touched field) - <<-EOF
			11 shop::metrics.rejected (program)
			12 shop::orders[].price (program)
			13 shop::orders[].id (program)
			14 shop::Order<double>::count (program)
		EOF
		check_match "$(report --by function,source,field --top 999)" \
			"shop::Book<long>::find[a-z.0-9]* \(program\) \| classes.cpp:$(line_of inlined classes.cpp) \| shop::metrics.accepted "
	done
}

test_static_variables_of_one_name() {
	local name

	for name in one two; do
		printf '#include "touch.h"\nstatic long table[9];\nvoid %s(int n) { touch(table, n); }\n' \
			$name >$name.c
	done
	echo 'void one(int), two(int), _exit(int); int main(void) { one(3); two(4); _exit(0); }' >main.c
	programs=. build main.c gcc -g -I"$top/tools/selftests/command/programs" one.c two.c
	record
	check_equal "the objects" "$(touched object)" $'3 one.c:table (program)\n4 two.c:table (program)'
}

test_without_debug_information() {
	build places.c gcc
	record
	check_match "$(touched field)" $'^5 accounts\\+0x8 \\(program\\)\n'
	check_match "$(<notes)" 'program lacks debug information'
	touched object >/dev/null
	! grep program notes || fail "objects need none"
}

test_stripped_and_then_with_its_debug_file() {
	local id

	build places.c gcc -g
	objcopy --only-keep-debug program kept
	strip program
	record -N
	check_match "$(report --by function,object 2>&1)" \
		'program is stripped.*\[unknown\] \(program\) \| \.bss \(program\)'

	id=$(readelf -n program | sed -n 's,.*Build ID: \(..\),\1/,p')
	install -D program "root/$PWD/program"
	install -D kept "root/usr/lib/debug/.build-id/$id.debug"
	check_fields --symfs root
	objcopy --add-gnu-debuglink=kept program
	check_fields
}

# dwz moves the types that several programs have into one file, as distributions do.
test_shared_debug_information() {
	build places.c gcc -g
	record -N
	install -D program "root/$PWD/program"
	mkdir -p root/usr/lib/debug/.dwz
	dwz -m root/usr/lib/debug/.dwz/common -M /usr/lib/debug/.dwz/common "root/$PWD/program" program
	check_fields --symfs root
}

# perf attaches to a process that runs already, and lists its threads and mappings itself.
test_a_running_process() {
	build places.c gcc -g
	mkfifo start
	echo data >file
	./program start file &
	# When the program exits, perf ends its own command with SIGTERM, and ends as that did.
	perf record -q -d -e page-faults:u -c 1 -o perf.data -p $! -- \
		sh -c 'echo >start; exec sleep 30' || check_equal "perf's status" $? $((128 + 15))
	check_match "$(touched field)" \
		'11 accounts\[\].balance.*22 stack of first.*24 stack of program.*29 limits'
}

test_the_vdso_without_perfs_copy() {
	gcc -x c -include time.h -o program - <<<'int main(void) { while (clock() < 50000) for (int i = 0; i < 99999; i++) time(0); }'
	perf record -q -N -e cpu-clock:u -d -o perf.data ./program
	check_match "$(pebs report --event clock --by function)" ' __vdso_time \(\[vdso\]\)'
}

test_rebuilt_or_missing() {
	build places.c gcc -g
	record
	install -D program "root/$PWD/program"
	build classes.cpp g++ -g
	# perf has kept a copy.
	check_fields
	rm -r .debug
	check_equal "the rows with a wrong name" "$(touched object)" ''
	check_match "$(<notes)" 'program has been rebuilt or replaced; give --symfs'
	check_fields --symfs root
	rm program
	check_match "$(report --by object --json | jq -r '.recording.notes[]')" 'program is missing'
}

# Then only its date tells.
test_rebuilt_without_build_ids() {
	build places.c gcc -g -Wl,--build-id=none
	record
	check_fields
	touch -d '+1 minute' program
	touched object
	check_match "$(<notes)" 'program has been rebuilt or replaced'
}

# The same members lie elsewhere, in a program of another name whose lines have moved down.
test_diff_across_a_rebuild() {
	local key

	build places.c gcc -g
	record
	mv perf.data before
	{ printf 'long ballast[5000] = { 1 };\n\n' && cat "$programs/touch.h"; } >touch.h
	sed 's/touch(&limits\[1000\], 19)/touch(\&limits[1000], 219)/' "$programs/places.c" >places.c
	programs=. build places.c gcc -g
	mv program renamed
	perf record -q -d -e page-faults:u -c 1 -o perf.data -- ./renamed file
	for key in field line object source; do
		pebs diff before perf.data --total --event faults --by "function,$key" --json 2>notes |
			jq -r '.rows[] | select(.keys.function == "read_byte (renamed)") |
			       select(.samples.before != .samples.after and (.name | contains("stack") | not)) |
			       "\(.samples.after - .samples.before) \(.events.noise) \(.name | sub(".* [|] "; ""))"'
	done | diff - <(printf '200 false %s\n' 'limits[] (renamed)' 'limits+0x1f40 (renamed)' \
		'limits (renamed)' 'read_byte+2 (touch.h)')
	check_match "$(<notes)" 'renamed is taken to be the new program'
}

# Debian's own build, with link-time optimisation and a debug file that is found by its build ID.
test_a_real_program() {
	local python=/usr/bin/python3.13 debug start size address

	debug=/usr/lib/debug/.build-id/$(readelf -n $python | sed -n 's,.*Build ID: \(..\),\1/,p').debug
	[[ -e $debug ]] || fail "python3.13-dbg is not installed"
	export HOME=$PWD
	perf record -q -N -d -e page-faults:u -c 1 -o perf.data $python -S -c 'import json, decimal'
	perf script -F ip,sym,dso | awk '/python3.13\)$/ { print $1, $2 }' >code
	cut -d' ' -f2 code | sort | uniq -c | sed 's/^ *//' >expected
	check_range "the number of functions" "$(wc -l <expected)" 50
	report --json --by function | jq -r '.groups[] | "\(.samples) \(.name)"' |
		sed -n 's/ (python3.13)$//p' | sort -k2 | diff expected -

	# For each address, the innermost line that is not in a system header.
	cut -d' ' -f1 code | addr2line -aie "$debug" | awk '
		/^0x/ { done = 0; next }
		!done && !/^\/usr\/(include|lib)\// { sub(/.*\//, ""); print $1; done = 1 }' |
		grep -v ':[?0]$' | sort | uniq -c | sed 's/^ *//' >expected
	report --json --by function,source |
		jq -r '.groups[] | select(.keys.function | endswith("(python3.13)")) |
		       "\(.samples) \(.keys.source)"' |
		awk '$2 ~ /:[1-9]/ { n[$2] += $1 } END { for (line in n) print n[line], line }' |
		sort -k2 | diff expected -

	# The program is not relocated, so its symbols have the addresses that were sampled.
	read -r start size _ < <(nm -S "$debug" 2>/dev/null | grep ' _PyRuntime$')
	perf script -F addr | while read -r address; do
		((0x$address < 0x$start || 0x$address >= 0x$start + 0x$size)) || echo
	done >inside
	check_json '.groups[] | select(.name == "_PyRuntime (python3.13)").samples' \
		"$(wc -l <inside)" report --by object
	check_match "$(report --by field --top 9999)" ' _PyRuntime\._main_interpreter\.[a-z_]+'
}

tag @any-perf static_variables_of_one_name shared_debug_information \
	diff_across_a_rebuild a_real_program \
	other_ways_to_build classes without_debug_information rebuilt_without_build_ids
ktap_main "$@"
