// SPDX-License-Identifier: GPL-2.0
/*
 * Needs a CPU of level x86-64-v3. It makes exactly LOADS loads of 32 bytes in sum_vectors(), and
 * prints what each extension of that level has computed.
 */
#include <err.h>
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>

#define VECTORS	0x4000

static __m256i vectors[VECTORS];

[[gnu::noipa]] static __m256i sum_vectors(unsigned long count)
{
	__m256i sum = _mm256_setzero_si256();

	for (unsigned long i = 0; i < count; i++)
		sum = _mm256_add_epi64(sum, vectors[i % VECTORS]);
	return sum;
}

int main(int argc, char **argv)
{
	unsigned long sum, swapped;
	float half;

	if (argc != 2)
		errx(2, "usage: vector_sum LOADS");
	for (unsigned int i = 0; i < VECTORS; i++)
		vectors[i] = _mm256_set1_epi64x(1);
	sum = _mm256_extract_epi64(sum_vectors(strtoul(argv[1], NULL, 0)), 3);
	asm("movbe %1, %0" : "=r" (swapped) : "m" (sum));
	half = _cvtsh_ss(_cvtss_sh(sum, 0));
	printf("avx2 %lu, bmi1 %llu, bmi2 %llu, lzcnt %llu, movbe %#lx, f16c %.0f, fma %.0f\n", sum,
	       _tzcnt_u64(sum), _pext_u64(sum, 0xff00), _lzcnt_u64(sum), swapped, half,
	       __builtin_fmaf(half, half, half));
	return 0;
}
