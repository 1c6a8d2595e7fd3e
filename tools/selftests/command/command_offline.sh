#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the pebs command does without a PMU: decoding, its command line, and unusable recordings.
# shellcheck source=tools/selftests/command/offline.sh
source "${0%/*}/offline.sh"

vectors=$top/tools/vectors/data-source

# decodes CORE OP WORD MEANING
decodes() {
	check_equal "$*" "$(pebs decode --core "$1" --op "$2" "$3" | cut -f3)" "$4"
}

test_decode_agrees_with_the_vectors() {
	local file core

	for file in "$vectors"/*.tsv; do
		core=$(basename "$file" .tsv)
		tail -n +2 "$file" >rows
		cut -f1 rows | pebs decode --core "$core" --op load | cut -f1,2 | diff - <(cut -f1,2 rows)
		[[ $core != omr ]] || continue
		cut -f1 rows | pebs decode --core "$core" --op store | cut -f1,2 | diff - <(cut -f1,3 rows)
	done
}

test_decode_says_what_a_word_means() {
	decodes panthercove load 1 'L0, no snoop, TLB hit'
	decodes panthercove load 11b 'remote RAM (region 3), no snoop, TLB hit'
	decodes panthercove load 107 'local MMIO, no snoop, TLB hit'
	decodes panthercove load 182 'local L3 (own agent, shared), snoop hit, TLB hit'
	decodes panthercove store 7966 'local L3 (other agent, non-shared) HITM, forwarded, TLB miss, locked, blocked on data, blocked on address'
	decodes panthercove load 5 'unknown, TLB hit'
	decodes lioncove load 10 'local memory-side cache, no snoop, TLB hit'
	decodes lioncove load f 'L3 miss HITM, TLB hit'
	decodes goldencove-server load 9 'remote persistent memory, snoop hit, TLB hit'
	decodes goldencove load e 'I/O, no snoop, TLB hit'
	decodes gracemont load 1b 'remote RAM, snoop hit, TLB hit, locked'
	decodes sunnycove store 0 'L1 miss'
}

test_decode_takes_text_as_people_save_it() {
	printf '\xef\xbb\xbf0X010B\r\n\r\n  # a comment\r\n\t1, 2;10f  # more' |
		pebs decode --core PantherCove --op LOAD >untidy
	pebs decode -c panthercove -o load 0x10b 0x1 0x2 0x10f | diff - untidy
}

test_decode_names_each_bad_word() {
	printf '%s\n' 1 '' 0xg 2 -1 0x 10000000000000000 $'\e[2J' >words
	pebs decode -c gracemont -o load <words >out 2>errors && fail "it succeeded"
	check_equal "the good words" "$(cut -f1 out | xargs)" '0x0001 0x0002'
	diff - errors <<-EOF
		pebs: line 3: '0xg' is not a hexadecimal word
		pebs: line 5: '-1' is not a hexadecimal word
		pebs: line 6: '0x' is not a hexadecimal word
		pebs: line 7: '10000000000000000' has more than 64 bits
		pebs: line 8: '?[2J' is not a hexadecimal word
	EOF
	refused 1 "argument 1: '100' is more than a byte" pebs decode -c omr 100
	echo 1 | iconv -t UTF-16LE | refused 1 'line 1 .*UTF-8' pebs decode -c omr
}

test_wrong_command_lines() {
	refused 2 usage pebs
	refused 2 "no command 'frob'" pebs frob
	refused 2 'choose from: sunnycove .* arcticwolf' pebs decode --core skylake --op load 1
	refused 2 '--core is needed' pebs decode 1
	refused 2 '--op load or --op store' pebs decode --core gracemont 1
	refused 2 'choose from: function thread page line' pebs report --by colour
	refused 2 '--top takes a number' pebs report --by page --top -1
	refused 2 "one recording, and 'b' is a second" pebs report a b
	refused 2 "one recording, and 'b' is a second" pebs calls -i a b
	refused 2 "--input is given twice, as 'a' and as 'b'" pebs report -i a -i b
	refused 2 '--op is given twice' pebs report --op load --op store
	refused 2 "--by cannot be ','" pebs report --by ,
	refused 2 'takes a power of two' pebs report --by page --page-size 3M
	refused 2 '--page-size needs --by page' pebs report --by line --page-size 2M
	refused 2 '--symfs: cannot use nowhere: No such file' pebs report --symfs nowhere
	refused 2 'diff takes two recordings' pebs diff a
	refused 2 'only one recording can come from standard input' pebs diff - -
	refused 2 'unrecognized option' pebs calls --frob
	refused 2 '--ldlat takes a number from 3 to 65535' pebs record --ldlat 2 true
	refused 2 '-o needs a value' pebs record -o
	refused 2 'record what' pebs record
}

test_a_failed_write_is_an_error() {
	refused 1 'cannot write' bash -c 'pebs decode -c omr 1 >/dev/full'
}

test_version() {
	check_equal version "$(pebs --version)" "pebs $(<"$top/VERSION")"
}

# completes EXPECTED WORD...
completes() {
	COMP_WORDS=(pebs "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY=()
	_pebs pebs "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	check_equal "the completion of '${*:2}'" "$(printf '%s\n' "${COMPREPLY[@]}" | sort -u | xargs)" "$1"
}

test_completion() {
	# shellcheck source=tools/pebs/completion.bash
	source "$top/tools/pebs/completion.bash"
	set +e
	completes 'record report' re
	completes '--by --event --folded --force --help --html --input --json --op --page-size --symfs --top' report --
	completes '--calls --heap --heap-min --help --ldlat --op --print' record -
	completes 'source' diff -b s
	completes 'page' report --by p
	completes 'object,field object,function' report --by object,f
	completes "$(basename -s .tsv "$vectors"/*.tsv | sort | xargs)" decode --core ''
	completes '' report -i ''
	completes 'sha512sum' record -- sha512
	completes '' record -- ls --c
}

test_the_manual_page_has_every_option() {
	local command option

	for command in check record report sharing diff calls decode; do
		pebs "$command" --help >usage
		check_match "$(<usage)" "^usage: pebs $command"
		for option in $(grep -oP '^  (-., |    )-\K-[a-z-]+' usage || :); do
			grep -q "^\.It Fl .*$option" "$top/tools/pebs/pebs.1" || fail "no -$option"
		done
	done
}

# record_time OPTION...: a recording that any machine can make.
record_time() {
	# shellcheck disable=SC2016 # for the inner shell
	perf record -q -N -e cpu-clock:u "$@" -- bash -c 'for ((i = 0; i < 20000; i++)); do :; done'
}

test_unusable_files() {
	local command

	record_time -d -W
	head -c 50 perf.data >in-the-header
	head -c $(($(stat -c %s perf.data) / 4)) perf.data >in-the-data
	: >empty
	for command in report sharing calls; do
		refused 1 'recording missing: No such file' pebs $command -i missing
		refused 1 'empty is empty' pebs $command -i empty
		refused 1 'VERSION is not a perf recording' pebs $command -i "$top/VERSION"
		refused 1 'in-the-header: it is cut off' pebs $command -i in-the-header
		refused 1 'in-the-data: it is cut off' pebs $command -i in-the-data
	done
	refused 1 '\. is a directory, and not a perf recording' pebs report .
	refused 1 'cannot come through a pipe' pebs report <(cat perf.data)
	# perf writes the size of the data last.
	dd if=/dev/zero of=perf.data bs=8 seek=6 count=1 conv=notrunc
	refused 1 'unfinished: perf record is still running, or was killed' pebs report
	record_time -d -o - >piped
	head -c -20 piped | refused 1 'input: it is cut off: it ends in the middle of a record' pebs report -
}

test_recordings_without_what_is_needed() {
	record_time
	refused 1 'has no data sources.* -d' pebs report
	refused 1 'has no data sources.* -d' pebs sharing
	refused 1 'has no branch records.*--calls' pebs calls
	record_time -d --per-thread
	refused 1 'none says what served it' pebs sharing
	refused 1 'has no CPU numbers.* --sample-cpu' pebs report --by node
	record_time -d -W -o ./'-a b;c'
	refused 1 'samples, but none of a load' pebs report -i '-a b;c'
	record_time -d -W -o - | refused 1 'samples, but none of a store' pebs report -i - --op store
	record_time -c 100000000000
	refused 1 'holds no samples' pebs report
}

ktap_main "$@"
