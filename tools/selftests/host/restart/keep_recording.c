// SPDX-License-Identifier: GPL-2.0
/* Samples loads on every CPU with the PMU of the given type, and leaves a child that goes on. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ALL_LOADS	0x81d0

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = ALL_LOADS,
		.sample_period = 10007,
		.sample_type = PERF_SAMPLE_ADDR,
		.precise_ip = 2,
	};

	if (argc != 2)
		errx(2, "usage: keep-recording TYPE");
	attr.type = atoi(argv[1]);
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		if (syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0) < 0)
			err(1, "cannot record on CPU %d", cpu);
	return daemon(0, 0) || pause();
}
