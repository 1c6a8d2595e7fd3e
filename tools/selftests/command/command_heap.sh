#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The heap log of real programs, without a PMU. tools/pebs/tests/heap_cases.cpp knows the answers.
# shellcheck source=tools/selftests/command/offline.sh
source "${0%/*}/offline.sh"

bin=$top/build/bin
# The recorder leaves its memory to exit().
export ASAN_OPTIONS=detect_leaks=0

# log COMMAND...: leaves the log in "data", the output in "probes", and the messages in "said".
log() {
	echo "what perf wrote" >data
	timeout 60 pebs-heap-probe run data "${floor:-0}" "$@" 2>said | cat >probes
}

# check_answers [PROGRAM]: where a line is expected, PROGRAM's debug information must give it for
# the site's first frame, or for a call that was inlined there.
check_answers() {
	[[ -s probes ]] || fail "no probes: $(<said)"
	pebs-heap-probe find data <probes >found
	awk '$4 { sub(/.*\+/, "", $4); printf "%x\n", strtonum("0x" $4) - 1 }' found | sort -u |
		addr2line -ai -e "${1:-$bin/pebs-heap-cases}" >lines
	gawk '
		ARGIND == 1 && /^0x/ { call = strtonum($1) + 1 }
		ARGIND == 1 && sub(/.*heap_cases.cpp:/, "line:") { at[call, $1] }
		ARGIND == 2 { answers[FNR] = $0 }
		ARGIND == 3 {
			wanted = gensub(/.* = /, "", 1)
			site = $8
			$0 = answers[FNR]
			if (site == "@")
				$4 = site
			else if ((strtonum(gensub(/.*\+/, "0x", 1, $4)), site) in at)
				$0 = $1 " " $2 " " $3 " " site
			if ($0 != wanted && wrong++ < 10)
				print "probe " FNR " is \"" $0 "\", not \"" wanted "\""
		}
		END { exit wrong > 0 }' lines found probes
}

# check_case CASE [ARGUMENT...]: nothing is lost, and pebs has nothing to warn of.
check_case() {
	log pebs-heap-cases "$@" || fail "status $?: $(<said)"
	check_answers
	check_match "$(grep -v 'threads waited' said)" '^[^'$'\n'']* allocations logged .*, 0 calls lost$'
}

# not_recorded STATUS REGEX ARGUMENT...
not_recorded() {
	refused "$1" "$2" pebs record "${@:3}"
}

# compile NAME SOURCE [OPTION...]
compile() {
	gcc -x c -o "$1" - "${@:3}" <<<"$2"
}

test_the_malloc_family() {
	check_case family
	check_case page_sized
}

test_every_operator() {
	check_case operators
}

test_the_site_is_outside_the_runtime() {
	check_case wrappers
}

test_sites_agree_with_backtrace() {
	check_case stacks
	log pebs-heap-cases-O0 stacks
	check_answers
}

test_the_library_for_an_old_glibc() {
	cp -r "$top/build/old-glibc/libexec" .
	install -D "$bin/pebs-heap-probe" bin/pebs-heap-probe
	check_match "$(nm -Du libexec/pebs/libpebs-heap.so)" dl_iterate_phdr
	PATH=$PWD/bin:$PATH
	check_case stacks
	check_case wrappers
}

test_a_host_that_does_not_keep_time_by_the_tsc() {
	unshare --map-root-user --mount true || skip "cannot make a namespace"
	echo hpet | tee clock >data
	unshare --map-root-user --mount sh -ec '
		mount --bind clock /sys/devices/system/clocksource/clocksource0/current_clocksource
		pebs-heap-probe run data 0 pebs-heap-cases threads' 2>said | cat >probes
	check_answers
}

test_mappings() {
	check_case mappings
}

test_an_address_is_reused() {
	check_case reuse
}

test_threads() {
	check_case threads
	check_case short_threads
}

test_children() {
	check_case forks
	check_match "$(<said)" ' in 4 processes '
}

test_exec() {
	check_case execs
	log "$bin/pebs-heap-cases" execs without_library
	check_answers
	check_match "$(<said)" 'misses 1 process that ran a static .* or without LD_PRELOAD'
}

test_death_by_a_signal() {
	local status=0

	log pebs-heap-cases killed || status=$?
	check_equal "the status" $status 137
	check_answers
}

test_all_descriptors_closed() {
	check_case no_descriptors
}

test_a_floor() {
	floor=100 check_case sizes
}

test_another_allocator() {
	local name

	for name in family operators wrappers forks; do
		log sh -c "LD_PRELOAD=\$LD_PRELOAD:libjemalloc.so.2 exec pebs-heap-cases $name"
		check_answers
	done
	LD_PRELOAD=libm.so.6 ASAN_OPTIONS+=:verify_asan_link_order=0 log printenv LD_PRELOAD
	check_match "$(<probes)" 'libpebs-heap.so:libm.so.6$'
}

test_an_allocator_in_the_executable() {
	compile own '#include <string.h>
		static char pool[1 << 20], *next = pool;
		void *malloc(size_t size) { return (next += size + 15 & -16) - (size + 15 & -16); }
		void free(void *block) {}
		int main(void) { return strdup("x") < pool || next == pool; }'
	log ./own
	check_match "$(<said)" 'misses 1 process with malloc\(\) in the executable'
}

test_a_sanitizer() {
	compile checked 'int main(void) { return !__builtin_strdup("x"); }' -fsanitize=address
	log ./checked || fail "$(<said)"
}

test_a_plug_in_in_a_c_program() {
	compile host '#include <dlfcn.h>
		int main(int argc, char **argv) {
			for (int i = 0; i < 2; i++) {
				void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
				((void (*)(void))dlsym(library, "operators"))();
				dlclose(library);
			}
		}'
	log ./host "$top/build/libexec/pebs-heap-cases.so" || fail "$(<said)"
	check_answers "$top/build/libexec/pebs-heap-cases.so"
}

test_a_signal_handler_maps_memory() {
	check_case signals
}

test_a_stopped_recorder_loses_calls_and_says_so() {
	log pebs-heap-cases stopped_recorder
	check_answers
	check_match "$(<said)" ', [1-9][0-9]{5} calls lost.*the heap log has gaps'
}

test_the_program_outlives_a_killed_recorder() {
	log pebs-heap-cases killed_recorder || true
	check_equal "the output" "$(<probes)" survived
}

# Only the recorder has the limit. The recording is empty in one run, and half fills it in the other.
test_a_file_size_limit_keeps_the_start() {
	local size

	for size in 0 300000; do
		head -c $size /dev/zero >data
		prlimit --fsize=600000: pebs-heap-probe run data 0 pebs-heap-cases full_disk 2>said |
			cat >probes
		check_answers
		check_match "$(<said)" ', [1-9][0-9]{5} calls lost.*ends early: File too large'
	done
	head -c 599990 /dev/zero | tee before >data
	check_fails prlimit --fsize=600000: pebs-heap-probe run data 0 pebs-heap-cases page_sized
	check_match "$output" 'cannot add the heap log to data: File too large'
	cmp before data
}

test_another_namespace() {
	unshare --user --pid true || skip "cannot make a namespace"
	log pebs-heap-cases other_namespace
	check_answers
	check_match "$(<said)" 'misses 1 process in another PID or time namespace'
}

test_a_shifted_clock_is_refused() {
	local shifted=(unshare --map-root-user --fork --time --monotonic 1000)

	"${shifted[@]}" true || skip "cannot make a namespace"
	refused 1 'time namespace that shifts the clock' "${shifted[@]}" pebs record --heap true
}

test_a_wild_pointer_does_not_harm_the_recorder() {
	log pebs-heap-cases scribble || fail "$(<said)"
	pebs-heap-probe find data <<<'1 0 99999999999999'
}

test_a_name_with_an_equals_sign() {
	cp "$bin/pebs-heap-cases" a=b
	log ./a=b page_sized
	check_answers
}

test_the_stored_log_of_version_1() {
	local stored=$top/tools/vectors/heap-log/version-1

	pebs-heap-probe find "$stored.bin" <"$stored.probes" >found
	sed 's/.* = //' "$stored.probes" | diff - found
}

test_refusals() {
	compile static 'int main(void) { return 0; }' -static
	compile narrow 'int main(void) { return 0; }' -m32
	printf '#! %s -x\n' "$PWD/static" | install /dev/stdin script
	not_recorded 1 'into ./static, which is linked statically' --heap ./static
	PATH=$PWD:$PATH not_recorded 1 '/static, which is linked statically' --heap-min 64 script
	not_recorded 1 'narrow, which is a 32-bit program' --heap -- ./narrow
	not_recorded 127 'cannot run nothing: there is no such program' --heap nothing
	not_recorded 2 'with -p or --pid: a library can be preloaded only' --heap -p 1
	not_recorded 2 'with -t or --tid' --tid=1 --heap sleep 1
	not_recorded 2 'needs a command to run' --heap -a
	not_recorded 2 'sets the clock itself' --heap -k raw true
	not_recorded 2 'with --threads: the log goes into one file' --heap --threads=core true
	not_recorded 2 'with --print' --heap --print true
	not_recorded 2 'must be a plain file' --heap -o - true
	not_recorded 2 'must be a plain file' --heap -o /dev/null true
	not_recorded 1 'cannot make a file beside no/where: No such' --heap -o no/where true
	not_recorded 2 "heap-min takes a number" --heap-min 1x true
}

# record_sites SOURCE COMPILER...: a real recording of page faults.
record_sites() {
	export HOME=$PWD
	"${@:2}" -D_GNU_SOURCE -pthread -o program "$top/tools/selftests/command/programs/$1"
	pebs-heap-probe run perf.data "${floor:-0}" sh -c "
		perf record -q -d -g -k monotonic -e page-faults:u -c 1 -o faults -- ./program &&
		cp faults perf.data" 2>said
	use_sanitizers
}

# touched KEY: prints the rows of touch()'s reads, without IDs.
touched() {
	pebs report -e faults --json --by "function,$1" 2>notes |
		jq -r ".groups[] | select(.keys.function | test(\"^read_byte[ .]\")) |
		       \"\(.samples) \(.keys.$1)\"" | sed -E 's/ at 0x[0-9a-f]+| \(pid [0-9]+\)//g' | sort -n
}

# marked SOURCE: prints the rows that its comments of the form "COUNT: NAME" call for.
marked() {
	awk -v file="$1" 'match($0, /\/\* ([0-9]+): (.*) \*\//, mark) {
		print mark[1], mark[2], "(" file ":" NR ")"
	}' "$top/tools/selftests/command/programs/$1" | sort -n
}

test_report_names_the_sites_in_c() {
	record_sites sites.c gcc -g -O2
	touched object | diff - <(marked sites.c)
	check_match "$(touched field)" $'\n''12 heap from second_owner\+0xc350 \(sites.c:'
	strip --strip-debug program
	rm -r .debug
	check_match "$(touched object)" $'\n''39 heap from main \(program\)'
}

test_report_names_the_sites_in_cpp() {
	local level

	for level in -O0 -O2; do
		record_sites sites.cpp g++ -g $level
		touched object | diff - <(marked sites.cpp)
	done
}

test_report_tells_of_a_floor_and_of_damage() {
	floor=100000 record_sites sites.c gcc -g -O2
	check_match "$(touched object)" '11 heap from first_owner'
	check_match "$(<notes)" 'blocks under 100000 bytes were not logged'
	printf x | dd of=perf.data bs=1 seek=$(($(stat -c %s perf.data) - 20)) conv=notrunc
	refused 1 'cannot name the data in perf.data: its heap log is damaged' \
		pebs report -e faults --by object
	pebs report -e faults --by function
}

test_folded_stacks_end_in_their_objects() {
	record_sites sites.c gcc -g -O0
	pebs report -e faults --folded --by object | sed -nE 's/.*;(main;.*touch;read_byte;heap)/\1/p' >stacks
	check_match "$(<stacks)" 'main;first_owner;touch;read_byte;heap from first_owner \(sites.c:[0-9]+\) 11'
	check_match "$(<stacks)" 'main;touch;read_byte;heap from second_owner \(sites.c:[0-9]+\) 12'
}

test_perf_reads_a_recording_with_a_log() {
	record_sites sites.c gcc -g -O2
	perf script -i faults -F time,addr,ip,sym >without
	perf script -i perf.data -F time,addr,ip,sym 2>&1 | diff - without
	check_match "$(perf report --stdio --header --no-children)" 'clockid: monotonic.*read_byte'
	touched object | diff - <(marked sites.c)
}

ktap_main "$@"
