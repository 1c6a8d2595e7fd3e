# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Drives headless Chromium through a ChromeDriver of our own, with real clicks and drags.

# webdriver METHOD PATH [JSON]: prints the answer's value, and fails if that is an error.
webdriver() {
	curl -sS --noproxy '*' --max-time 60 -X "$1" ${3:+--data-binary "$3"} "$browser_url$2" |
		jq -r 'if .value.error? // false then .value.message | halt_error else .value end'
}

browser_stop() {
	webdriver DELETE '' >/dev/null
	kill "$browser_driver"
	rm -rf "$browser_home"
}

browser_start() {
	local line options=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --hide-scrollbars
		'--host-resolver-rules=MAP * ~NOTFOUND' '--window-size=1200,1400')

	# Chromium refuses to start as root with its sandbox.
	((EUID)) || options+=(--no-sandbox)
	browser_home=$(mktemp -d)
	exec {browser_output}< <(HOME=$browser_home TMPDIR=$browser_home exec chromedriver --port=0)
	browser_driver=$!
	until [[ ${line:-} =~ successfully\ on\ port\ ([0-9]+) ]]; do
		read -r -t 60 -u "$browser_output" line || fail "ChromeDriver did not start"
	done
	browser_url=http://127.0.0.1:${BASH_REMATCH[1]}/session
	browser_url+=/$(webdriver POST '' "$(jq -n '{capabilities: {alwaysMatch: {
		"goog:chromeOptions": {args: $ARGS.positional},
		"goog:loggingPrefs": {browser: "ALL"}}}}' --args -- "${options[@]}")" | jq -r .sessionId)
}

browser_open() {
	webdriver POST /url "$(jq -n --arg url "file://$(realpath "$1")" '{$url}')" >/dev/null
}

# evaluate EXPRESSION
evaluate() {
	webdriver POST /execute/sync "$(jq -n --arg script "return $1" '{$script, args: []}')"
}

# texts SELECTOR: prints the text of each element that is shown, joined by "; ".
texts() {
	evaluate "[...document.querySelectorAll('$1')].filter((e) => e.checkVisibility())
		  .map((e) => e.textContent).join('; ')"
}

# mouse SELECTOR STEP...: a step is "down", "up", or a place "X,Y" in the element, from 0 to 1.
mouse() {
	local box

	box=$(evaluate "(document.querySelector('$1').scrollIntoView({block: 'center'}),
			 document.querySelector('$1').getBoundingClientRect().toJSON())")
	webdriver POST /actions "$(jq -n --argjson box "$box" '{actions: [{type: "pointer", id: "mouse",
		actions: [$ARGS.positional[] | {down: "pointerDown", up: "pointerUp"}[.] as $type |
			if $type then {$type, button: 0} else split(",") | map(tonumber) |
			{type: "pointerMove", x: ($box.x + .[0] * $box.width | floor),
			 y: ($box.y + .[1] * $box.height | floor)} end]}]}' --args "${@:2}")" >/dev/null
}

click() {
	mouse "$1" 0.5,0.5 down up
}

# type_into SELECTOR TEXT
type_into() {
	click "$1"
	webdriver POST /actions "$(jq -n --arg text "$2" '{actions: [{type: "key", id: "keys", actions:
		[$text | split("")[] as $value | {type: ("keyDown", "keyUp"), $value}]}]}')" >/dev/null
}

# Errors of scripts, and whatever the page tried to load, are told to the console.
check_console_is_empty() {
	check_equal "the console" "$(webdriver POST /se/log '{"type": "browser"}' | jq -c .)" '[]'
}

# screenshot FILE
screenshot() {
	webdriver GET /screenshot | base64 -d >"$1"
}
