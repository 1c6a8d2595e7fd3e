# SPDX-License-Identifier: GPL-2.0
# Prints each write to a member of struct pebs_cpu or pebs_event from a file that does not own it.
# Give it pebs/state.h first, whose comments name the owners, and then all the module's files.
# Taking a member's address counts as a write, unless it goes into a pointer to const. Only the
# address of "hw" as a whole may be passed around, since the functions of hw/ take that.

function check(type, member, how,    owner) {
	if (!((type, member) in owners))
		return
	for (i = split(owners[type, member], owner, " "); i; i--) {
		if (index(FILENAME, "pebs/" owner[i] (owner[i] ~ /\/$/ ? "" : ".")) == 1)
			return
	}
	print FILENAME ":" FNR ": " how " " type "." member ", which belongs to " owners[type, member]
}

function check_use(before, variable, member, rest, after,    how) {
	if (after ~ /^->/)
		return
	if (after ~ /^ *(([-+*\/|&^]|<<|>>)?=([^=]|$)|\+\+|--)/ || before ~ /(\+\+|--|WRITE_ONCE\(|mem(set|cpy)\()$/)
		how = "writes"
	else if (before ~ /(^|[^&])&$/ && before !~ /(^\s*const .*= |atomic(64)?_read\()&$/ &&
		 (member != "hw" || rest))
		how = "takes the address of"
	else
		return
	if (variable == ")") {
		check("pebs_cpu", member, how)
		check("pebs_event", member, how)
	} else if (variable in type_of) {
		check(type_of[variable], member, how)
	}
}

NR == FNR {
	if (match($0, /^struct (pebs_cpu|pebs_event) \{/, part))
		type = part[1]
	else if (/^\};/)
		type = ""
	else if (type && match($0, /(\w+)(\[\w+\])?;\s*(\/\* owner: (.*) \*\/)?$/, part))
		if (!(owners[type, part[1]] = part[4]))
			print FILENAME ":" FNR ": " part[1] " has no owner"
	next
}

FNR == 1 {
	delete type_of
}

{
	for (text = $0; match(text, /struct (pebs_cpu|pebs_event) \*(\w+)/, part);
	     text = substr(text, RSTART + RLENGTH))
		type_of[part[2]] = part[1]

	for (at = 1; match(substr($0, at), /(\w+|\))->(\w+)((\.\w+|\[[^]]*\])*)/, part); at = end) {
		end = at + RSTART + RLENGTH - 1
		check_use(substr($0, 1, at + RSTART - 2), part[1], part[2], part[3], substr($0, end))
	}
}
