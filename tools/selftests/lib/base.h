/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's spelling of common types and macros. */
#ifndef SELFTEST_BASE_H
#define SELFTEST_BASE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define BIT_ULL(n)		((u64)1 << (n))
#define SZ_1M			0x100000
#define NSEC_PER_MSEC		1000000ULL
#define NSEC_PER_SEC		1000000000ULL

#define __printf(text, first)	__attribute((format(printf, text, first)))
#define __noreturn		__attribute((noreturn))
#define __always_unused		__attribute((unused))

#endif
