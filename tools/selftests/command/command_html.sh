#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# pebs report --html and --folded, on made-up recordings. The cases named page_* need Chromium.
# shellcheck source=tools/selftests/command/offline.sh
source "${0%/*}/offline.sh"
# shellcheck source=tools/selftests/command/browser.sh
source "${0%/*}/browser.sh"
use_sanitizers

first_band='#bands canvas'

# Over two seconds, the first quarter of "/table" is read from RAM in the first, and its last
# quarter from L3 in the second, at a tenth of the rate. "/index" is read at the very end.
two_files() {
	make_up perf.data event:loads exec:program address=0x10000000 length=0x100000 map:/table \
		address=0x20000000 length=4096 map:/index count=16 step=244140 stride=0x4000 \
		$from_ram period=100 latency=300 "$(printf 'address=0x10000000 sample %.0s' {1..256})" \
		$from_l3 period=10 latency=70 "$(printf 'address=0x100c0000 sample %.0s' {1..256})" \
		address=0x20000000 stride=0 step=1 count=5000 period=1 latency=200 $from_other_core sample "$@"
}

# data_of PAGE
data_of() {
	sed -n 's/^<script id="data"[^>]*>\(.*\)<\/script>$/\1/p' "$1"
}

# show OPTION...
show() {
	pebs report --html page.html "$@"
	browser_start
	trap browser_stop EXIT
	browser_open page.html
}

# colour_at X Y: the hue of the first band there, and whether it is strong or faint.
colour_at() {
	evaluate "((canvas) => {
		const pixel = new OffscreenCanvas(1, 1).getContext('2d');
		pixel.drawImage(canvas, -Math.floor($1 * canvas.width), -Math.floor($2 * canvas.height));
		const [r, g, b, alpha] = pixel.getImageData(0, 0, 1, 1).data;
		return !alpha ? 'none' : (alpha > 200 ? 'strong ' : 'faint ') + (b > r ? 'blue' : 'orange');
	})(document.querySelector('$first_band'))"
}

test_the_data_is_the_reports_json() {
	two_files
	pebs report --html - --by page --top 7 >page.html
	data_of page.html >data
	check_equal tables "$(jq -r '[.reports[].by] | join(" ")' data)" 'page object function source thread'
	jq '.reports[0] | del(.nr_groups)' data | diff - <(pebs report --json --by page --top 7 | jq .)
	check_equal bands "$(jq -r '.heatmap.bands[] | [.name, .start, .bytes,
		([.cells | _nwise(6) | .[3]] | add)] | join(" ")' data | xargs)" \
		'/table 0x0 1048576 8192 /index 0x0 4096 5000'
	check_equal latencies "$(jq -c '.latencies | map(map(map(. * 1)))' data)" \
		'[[[64,71,40960]],[[192,207,5000]],[[288,319,409600]]]'
}

test_the_heat_map_counts_what_the_report_counts() {
	make_up perf.data event:loads event:tlb event:stores address=0x1000 length=4096 map:/file \
		$from_ram latency=100 count=3 sample event=1 $from_nowhere latency=0 count=50 sample \
		event=2 $store count=7 sample
	for op in load:3 store:7; do
		check_equal "the ${op%:*}s" "$(pebs report --op "${op%:*}" --html - | data_of - |
			jq '[.heatmap.bands[].cells | _nwise(6) | .[3]] | add')" "${op#*:}"
	done
}

# 300 files with long names are read all over, all the time, from four sources.
test_ten_million_samples_stay_under_3_mb() {
	awk -v sources="$from_l3 $from_ram $from_other_core source=0x442" 'BEGIN {
		split(sources, source)
		print "event:loads exec:program length=0x10000000 count=100 step=997"
		for (file = 1; file <= 300; file++)
			printf "address=%.0f map:/%03000d\n", file * 2^28, file
		for (i = 0; i < 100000; i++)
			printf "address=%.0f stride=%d period=%d latency=%d %s sample%s\n",
				(1 + int(rand()^3 * 300) + rand() / 2) * 2^28, rand() * 2^20, 1 + rand() * 1e6,
				1 + rand() * 3000, source[1 + i % 4], i % 100 ? "" : " round"
	}' | pebs-make-recording | prlimit --as=250000000 "$top/build/bin/pebs" report --html page.html -
	check_range "the page's size" "$(stat -c %s page.html)" 500000 2999999
	check_equal "the samples, those with a HITM, and the bands" \
		"$(data_of page.html | jq -c '[.reports[0].samples, .sharing.hitm_samples,
			(.heatmap.bands | length)]')" '[10000000,2500000,40]'
}

test_very_long_names_cost_rows() {
	local long words=()

	printf -v long '<%.0s' {1..3000}
	for file in {1..100}; do
		words+=("address=$((file << 12))" "map:/$file$long" sample)
	done
	make_up perf.data event:loads $from_ram latency=100 length=4096 "${words[@]}"
	pebs report --html page.html
	check_range "the page's size" "$(stat -c %s page.html)" 1 2999999
	check_equal "the rows" "$(data_of page.html | jq -c '.reports[0] | [(.groups | length), .nr_groups]')" \
		'[50,100]'
}

test_refusals() {
	two_files
	echo old >page.html
	printf 'PERFILE2 and more' >other.data
	refused 2 'other.data is a recording' pebs report --html other.data
	refused 2 'choose one of' pebs report --html page.html --json
	refused 2 'choose one of' pebs report --html page.html --folded
	refused 1 'cannot write no/page.html: No such file' pebs report --html no/page.html
	refused 1 'cannot write /dev/full: No space' pebs report --html /dev/full
	refused 1 'none of a store' pebs report --op store --html page.html
	check_equal "the old page" "$(<page.html)" old
}

test_folded_weights() {
	two_files 'comm:a;b' count=1 sample
	pebs report --folded --by object 2>said | diff - <(cat <<-EOF
		program;[unknown];/table 125747200
		program;[unknown];/index 1000000
		a:b;[unknown];/index 200
		EOF
	)
	check_match "$(<said)" 'has no call stacks.*record with -g'
	make_up perf.data event:loads exec:program $from_ram period=7 count=3 sample
	check_equal "without latencies" "$(pebs report --folded)" 'program;[unknown] 21'
}

test_page_heat_map() {
	two_files
	show
	check_equal bands "$(texts '.band .title')" \
		'/table99.2% of cycles, spans 1 MiB; /index0.8% of cycles, spans 4 KiB'
	# The burst in "/index" would set the top of the scale.
	click '#legend button:nth-child(2)'
	check_equal "the hot part" "$(colour_at 0.25 0.125)" 'strong orange'
	check_equal "the warm part" "$(colour_at 0.75 0.875)" 'faint blue'
	check_equal "the cold part" "$(colour_at 0.5 0.5)" none
	mouse "$first_band" 0.25,0.14
	check_match "$(texts '#tip')" '^/table\+0x20000, 32 KiB; 0.[45].*mean 300 cycles100.0% local RAM$'

	click '#legend button:last-child'
	check_equal "a hidden source" "$(colour_at 0.25 0.125)" none
	click '#legend button:last-child'

	mouse "$first_band" 0.5,0.75 down 0.7,0.9 0.999,0.999 up
	check_match "$(texts '#ticks span')" '^1\.[01] s; .*; 1\.[89] s$'
	check_match "$(texts '.band .ends span')" '^\+0x(b[ef]|c0)...; \+0xf.{4}; \+0x0; \+0xfff$'
	check_match "$(for y in 0.{02,04,06,08}; do colour_at 0.1 "$y"; done)" blue
	click '#earlier'
	check_match "$(texts '#ticks span')" '^0\.6 s; '
	click '#zoom-in'
	check_match "$(texts '#ticks span')" '^0\.8 s; 0\.9 s; .*1\.2 s$'
	mouse "$first_band" 0.1,0.1 down up down up
	check_match "$(texts '#ticks span'); $(texts '.band .ends span')" '^0; .*; \+0x0; \+0xfffff; '
	check_console_is_empty
}

test_page_tables() {
	local cells='#group-table td:first-child'

	two_files comm:other tid=101 count=1 sample
	show
	check_equal totals "$(texts '#facts dd')" '456k; 228k; 278 cycles; 300 cycles; 2 s; 13,193; 0'
	check_equal "the last source" "$(texts '#source-table tr:last-child td:not(.chart)')" \
		'local RAM; 96.9%; 89.9%; 410k; 4,096; 300; 300; 300; 300'
	check_equal "the bars" "$(evaluate 'document.querySelector("#source-table .bars i").title')" \
		'64 to 71 cycles: 100.0%'
	check_equal "by cycles" "$(texts "$cells")" '/table; /index'
	click '#group-table th:first-child button'
	check_equal "by name" "$(texts "$cells")" '/index; /table'
	click '#group-table th:first-child button'
	check_equal "by name, reversed" "$(texts "$cells")" '/table; /index'
	click '#source-table th:nth-child(6) button'
	check_equal "by mean" "$(texts '#source-table td:nth-child(6)')" '300; 200; 70'
	type_into '#filter' IND
	check_equal filtered "$(texts "$cells")" /index
	type_into '#filter' $'\ue003\ue003\ue003'
	click '#tabs button:last-child'
	check_match "$(texts "$cells")" '\(tid 100\)'
	check_console_is_empty
}

test_page_sharing() {
	local user=(count=100 period=10 latency=200 event=0 "$from_other_core" sample event=1 "$store" sample)

	make_up perf.data event:loads event:stores address=0x1000 length=0x1000 'map:/<u>data' step=1 \
		tid=1 comm:one address=0x1040 "${user[@]}" tid=2 comm:two address=0x1048 "${user[@]}"
	show
	data_of page.html | jq .sharing | diff - <(pebs sharing --json | jq .)
	check_match "$(texts '#sharing summary')" \
		'^False sharing100.0% .* at 0x1040 .*by 2 threadsMove /<u>data\+0x40 and /<u>data\+0x48 '
	click '#sharing summary'
	check_equal "the second user" "$(texts '#sharing tr:last-child td')" \
		'8; /<u>data+0x48; two (tid 2); [unknown]; 1k; 1k; 1k; 200k'
	check_console_is_empty
}

test_page_keeps_names_as_text() {
	local name='/</script><img/src=x/onerror=document.title=1><!--<script>"&amp;\u0041@SCRIPT@'

	make_up '<b>.data' "event:$name" 'exec:<i>x</i>' address=0x1000 length=4096 "map:$name"$'\xff\e' \
		$from_ram latency=100 sample
	show '<b>.data'
	mouse "$first_band" 0.5,0.01
	check_equal names "$(texts '#name, #about, .title b, #tip b, #group-table td:first-child')" \
		"<b>.data; $name; $name??; $name??; $name??"
	click '#tabs button:last-child'
	check_equal thread "$(texts '#group-table td:first-child')" '<i>x</i> (tid 100)'
	check_equal "the title, and the elements" \
		"$(evaluate 'document.title + document.querySelectorAll("img, script").length')" \
		'pebs report: <b>.data2'
	check_console_is_empty
}

test_page_without_latencies_or_addresses() {
	make_up perf.data event:stores $store count=5 sample
	show --op store
	check_match "$(texts '#heatmap')" 'no sample has a data address'
	check_equal sharing "$(texts '#sharing')" ''
	check_equal columns "$(texts '#source-table th')" 'Source; Share; Est. stores; Samples'
	check_console_is_empty
}

ktap_main "$@"
