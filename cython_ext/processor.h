/* Whether this processor multiplies and adds four bytes in one instruction. */
#pragma once

#if defined(__x86_64__)
#include <cpuid.h>

static int has_dot_product(void)
{
    unsigned a = 0, b, c, d;
    __get_cpuid_count(7, 1, &a, &b, &c, &d); /* older compilers have no name for AVX-VNNI */
    return __builtin_cpu_supports("avx512vnni") || (__builtin_cpu_supports("avx2") && a >> 4 & 1);
}
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

static int has_dot_product(void) { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
#elif defined(__aarch64__) && defined(__APPLE__)
static int has_dot_product(void) { return 1; }
#else
static int has_dot_product(void) { return 0; }
#endif
