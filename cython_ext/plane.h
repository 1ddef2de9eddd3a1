/* One plane of 8-bit pixels, as every kernel receives it. */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    ptrdiff_t stride; /* bytes from one row to the next */
    int width, height;
    int step; /* bytes from one pixel to the next: 1, 3 or 4 */
} plane_t;

/* The build targets the baseline processor; x86-64 chooses an AVX2 copy when it loads. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_VECTORS
#endif

/* Inlined where an argument is a constant, so that the compiler unrolls and vectorizes for it. */
#ifdef __GNUC__
#define SPECIALIZED static inline __attribute__((always_inline))
#else
#define SPECIALIZED static inline
#endif

static inline int smaller(int a, int b) { return a < b ? a : b; }
static inline int larger(int a, int b) { return a > b ? a : b; }

/* fmin and fmax would be library calls. */
static inline double between(double low, double value, double high)
{
    value = value < high ? value : high;
    return value > low ? value : low;
}
