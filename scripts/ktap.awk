# SPDX-License-Identifier: GPL-2.0
# Judges the log of a job that ended with exit status "status". Prints the numbers of passed and
# of failed cases on one line, then the details of the failures. Only the innermost results
# count, and a skipped case is a failed one. A log without KTAP is a single case.

function fail(text) {
	failed++
	details = details context text "\n"
	context = ""
}

# Ends the lists of results that are indented by more than "depth".
function end_lists(depth,    inner) {
	for (inner in results) {
		if (inner + 0 <= depth)
			continue
		if (inner in planned && planned[inner] != results[inner])
			fail("planned " planned[inner] " results, got " results[inner])
		delete planned[inner]
		delete results[inner]
	}
}

{
	sub(/\r$/, "")
	depth = match($0, /[^ ]/) - 1
}

/^ *K?TAP version / {
	end_lists(depth - 1)
	next
}

/^ *1\.\.[0-9]+/ {
	planned[depth] = substr($1, 4) + 0
	results[depth] += 0
	if (!planned[depth])
		fail($0)
	next
}

/^ *(not )?ok [0-9]/ {
	end_lists(depth)
	results[depth]++
	is_parent = depth < last_depth
	bad = $1 == "not" || toupper($0) ~ /# SKIP/
	if (bad && is_parent && failed > failed_before[depth])
		details = details context $0 "\n"
	else if (bad)
		fail($0)
	else if (!is_parent)
		passed++
	context = ""
	last_depth = depth
	for (inner = depth; inner < 32; inner++)
		failed_before[inner] = failed
	next
}

{
	context = context $0 "\n"
}

END {
	end_lists(-1)
	# 124 and 125 are lab-run's verdicts on the guest, which no case has reported.
	if (status == 124 || status == 125 || (status && !failed))
		fail(status == 124 ? "timed out" : "exit status " status)
	print passed + !(passed + failed), failed + 0
	printf "%s", details
}
