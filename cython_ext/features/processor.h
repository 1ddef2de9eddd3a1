/* Whether an 8-bit network is faster than a float32 one on this processor. */
#pragma once

#if defined(__x86_64__)
#include <cpuid.h>

/* Only with VNNI, which multiplies and adds four bytes in one instruction. */
static int int8_pays(void)
{
    unsigned a = 0, b, c, d;
    __get_cpuid_count(7, 1, &a, &b, &c, &d); /* older compilers have no name for AVX-VNNI */
    return __builtin_cpu_supports("avx512vnni") || (__builtin_cpu_supports("avx2") && a >> 4 & 1);
}
#elif defined(__aarch64__)
/* Even without dot products, NEON multiplies eight bytes in an instruction and only four floats. */
static int int8_pays(void) { return 1; }
#else
static int int8_pays(void) { return 0; }
#endif
