# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for pebs. Where it offers nothing, bash offers file names.

# A command's help ends with the values of its last option.
_pebs_choices() {
	"$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed '1,/:$/d'
}

_pebs() {
	local word=$2 before=$3 choices prefix=

	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *' -- '* ]] || before=--
	case ${COMP_WORDS[1]}:$before in
	record:--)
		[[ $3 != -- || $word == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return
		;;
	*:--op | report:-o | diff:-o | decode:-o)
		choices='load store'
		;;
	*:--by | report:-b | diff:-b)
		# It completes the last of several keys.
		[[ $word != *,* ]] || prefix=${word%,*},
		choices=$(_pebs_choices "$1")
		;;
	decode:--core | decode:-c)
		choices=$(_pebs_choices "$1")
		;;
	*)
		if ((COMP_CWORD == 1)); then
			choices='check record report sharing diff calls decode --help --version'
		elif [[ $word == -* ]]; then
			choices="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
				sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')"
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "${choices:-}" -- "${word#"$prefix"}")
}

complete -o default -F _pebs pebs
