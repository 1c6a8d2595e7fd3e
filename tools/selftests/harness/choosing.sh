#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Names, tags and tiers choose what they say, and nothing is left out without a word.
# shellcheck source=tools/selftests/lib/selftest.sh
source "${0%/*}/../lib/selftest.sh"

top=$(realpath "${0%/*}/../../..")

# The same three cases, as the programs ./shell and ./c.
write_tests() {
	printf '%s\n' '#!/bin/bash' "source '$top/tools/selftests/lib/selftest.sh'" \
		'test_'{one,three,two}'() { :; }' 'tag @slow one' 'tag @slower one two' 'ktap_main "$@"' >shell
	chmod +x shell
	cc -D_GNU_SOURCE -no-pie -o c -I "$top/tools/selftests" -x c - -x none \
		"$top/build/selftests/libselftest.a" <<-'EOF'
		#include "lib/selftest.h"
		static void one(void) {}
		static void two(void) {}
		static void three(void) {}
		static const struct ktap_case cases[] = {
			KTAP_CASE(one, "@slower @slow"), KTAP_CASE(three), KTAP_CASE(two, "@slower"),
		};
		int main(int argc, char **argv) { return ktap_main(argc, argv, cases, 3); }
	EOF
}

# ran PROGRAM PATTERN...
ran() {
	"$@" | awk '$1 == "ok" { print $3 }' | xargs
}

test_tags() {
	local program

	write_tests
	for program in ./shell ./c; do
		check_equal "$program" "$(ran $program)" 'one three two'
		check_equal "$program @slow" "$(ran $program @slow)" one
		check_equal "$program -@slow" "$(ran $program -@slow)" 'three two'
		check_equal "$program t* -@slower" "$(ran $program 't*' -@slower)" three
		check_match "$($program -@slow)" '# left out by -@slow: one'
		check_fails $program -@slo
		check_match "$output" 'no case matches @slo'
	done
}

test_a_name_that_two_areas_have_is_refused() {
	mkdir -p tests/{first,second}
	touch tests/{first/twin.c,second/twin.sh}
	cp "$top/tools/selftests/run" tests/
	check_fails tests/run twin
	check_match "$output" 'twin could be any of first/twin second/twin'
	check_fails tests/run third/twin
	check_match "$output" 'no test or setting third/twin'
}

test_each_job_is_in_one_tier() {
	diff <("$top/scripts/check" --list | sort) \
		<({ "$top/scripts/check" --list --tier quick && "$top/scripts/check" -l -t rest; } | sort)
}

test_the_quick_tier_touches_every_area() {
	local list

	"$top/scripts/check" --list --tier quick >chosen
	for list in "$top"/tools/selftests/*/jobs.list; do
		check_match "$(<chosen)" " $(basename "${list%/*}")/"
	done
	! grep debug chosen || fail "the debug kernel takes too long to build"
}

ktap_main "$@"
