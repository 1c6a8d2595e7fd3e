// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "selftest.h"

#define EXIT_SKIP	4
#define REASON_SIZE	200

/* Shared with the case's process and its children, any of which may fail it. */
static struct verdict {
	bool failed;
	char skip_reason[REASON_SIZE];
} *verdict;

static const char *indent(void)
{
	return getenv("KTAP_INDENT") ?: "";
}

void ktap_note(const char *format, ...)
{
	va_list args;

	printf("%s# ", indent());
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

void ktap_skip(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(verdict->skip_reason, REASON_SIZE, format, args);
	va_end(args);
	exit(EXIT_SKIP);
}

void ktap_fail(const char *file, int line, const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	ktap_note("%s:%d: %s", file, line, message);
	if (verdict)
		verdict->failed = true;
	exit(EXIT_FAILURE);
}

void ktap_range(const char *file, int line, const char *text, s64 value, s64 low, s64 high)
{
	if (value < low || value > high)
		ktap_fail(file, line, "%s is %lld, not in %lld..%lld", text, value, low, high);
}

void ktap_equal(const char *file, int line, const char *text, s64 value, s64 expected)
{
	if (value != expected)
		ktap_fail(file, line, "%s is %lld (%#llx), not %lld (%#llx)", text, value, value,
			  expected, expected);
}

long ktap_call(const char *file, int line, const char *text, long result)
{
	if (result < 0)
		ktap_fail(file, line, "%s: %m", text);
	return result;
}

static bool has_tag(const struct ktap_case *test, const char *tag)
{
	for (const char *at = test->tags; (at = strstr(at, tag)); at++)
		if (!at[strlen(tag)] || at[strlen(tag)] == ' ')
			return true;
	return false;
}

static bool matches(const struct ktap_case *test, const char *pattern)
{
	return *pattern == '@' ? has_tag(test, pattern) : !fnmatch(pattern, test->name, 0);
}

static bool is_chosen(const struct ktap_case *test, char **patterns)
{
	bool chosen = false, any_wanted = false;

	for (; *patterns; patterns++) {
		if (**patterns != '-') {
			any_wanted = true;
			chosen |= matches(test, *patterns);
		} else if (matches(test, *patterns + 1)) {
			return false;
		}
	}
	return chosen || !any_wanted;
}

static __noreturn void refuse(const char *pattern, const struct ktap_case *cases, size_t count)
{
	fprintf(stderr, "%s: no case matches %s. The cases are:\n", program_invocation_short_name,
		pattern);
	for (size_t i = 0; i < count; i++)
		fprintf(stderr, "  %s %s\n", cases[i].name, cases[i].tags);
	exit(2);
}

/* Names the cases that @pattern leaves out. A tag that no case has is a mistake. */
static void account_for(const char *pattern, const struct ktap_case *cases, size_t count)
{
	bool leaves_out = *pattern == '-', found = false;

	for (size_t i = 0; i < count; i++) {
		if (!matches(&cases[i], pattern + leaves_out))
			continue;
		found = true;
		if (leaves_out)
			ktap_note("left out by %s: %s", pattern, cases[i].name);
	}
	if (!found && pattern[leaves_out] == '@')
		refuse(pattern + leaves_out, cases, count);
}

/* Children that outlive the case would keep its events, and so the PMU. */
static int run_in_child(const struct ktap_case *test)
{
	pid_t child = CHECK_CALL(fork());
	int status;

	if (!child) {
		setpgid(0, 0);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (test->run)
			test->run();
		else
			test->run_row(test->row);
		exit(EXIT_SUCCESS);
	}
	CHECK_CALL(waitpid(child, &status, 0));
	kill(-child, SIGKILL);
	while (waitpid(-child, NULL, 0) > 0)
		;
	return status;
}

static bool run_case(const struct ktap_case *test, int number)
{
	u64 knobs[MODEL_NR_KNOBS];
	bool skipped, passed;
	int status;

	*verdict = (struct verdict){};
	for (int knob = 0; knob < MODEL_NR_KNOBS; knob++)
		knobs[knob] = model_get(knob);
	status = run_in_child(test);
	for (int knob = 0; knob < MODEL_NR_KNOBS; knob++)
		model_set(knob, knobs[knob]);
	sysctl_restore();
	if (WIFSIGNALED(status))
		ktap_note("%s", strsignal(WTERMSIG(status)));
	skipped = *verdict->skip_reason;
	passed = !verdict->failed && (skipped || !status);
	printf("%s%sok %d %s%s%s\n", indent(), passed ? "" : "not ", number, test->name,
	       skipped ? " # SKIP " : "", verdict->skip_reason);
	return passed;
}

int ktap_main(int argc, char **argv, const struct ktap_case *cases, size_t count)
{
	int planned = 0, number = 0;
	bool passed = true;

	setlinebuf(stdout);
	for (size_t i = 0; i < count; i++)
		planned += is_chosen(&cases[i], argv + 1);
	if (!planned)
		refuse(argv[argc - 1], cases, count);
	for (int i = 1; i < argc; i++)
		account_for(argv[i], cases, count);

	verdict = map_shared(sizeof(*verdict));
	sysctl_prepare();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	printf("%sKTAP version 1\n%s1..%d\n", indent(), indent(), planned);
	for (size_t i = 0; i < count; i++)
		if (is_chosen(&cases[i], argv + 1))
			passed &= run_case(&cases[i], ++number);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
