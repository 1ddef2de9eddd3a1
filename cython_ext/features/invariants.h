/* The complex moments of a patch, once it has unit variance in every direction. */
#pragma once
#include <math.h>
#include "plane.h"

enum { PATCH = 16, SUMS = 22 };

/* `out` gets the real and imaginary parts of c21, c30, c31, c40, c32, c41, c50, c42, c51 and c60,
 * then c22 and c33, which are real. `whitening` takes (x, y, 1) to two such coordinates. */
WIDE_VECTORS static void complex_moments(const float *mass, const float *whitening, float *out)
{
    float sums[SUMS][PATCH] = {{0}};
    for (int row = 0; row < PATCH; row++)
        for (int column = 0; column < PATCH; column++) {
            float x = whitening[0] * column + whitening[1] * row + whitening[2];
            float y = whitening[3] * column + whitening[4] * row + whitening[5];
            float square = x * x + y * y, x2 = x * x - y * y, y2 = 2 * x * y;
            float x3 = x2 * x - y2 * y, y3 = x2 * y + y2 * x, x4 = x2 * x2 - y2 * y2, y4 = 2 * x2 * y2;
            float plain = mass[row * PATCH + column], once = plain * square, twice = once * square;
#define ADD(at, weight, real, imaginary) \
    sums[at][column] += weight * (real), sums[at + 1][column] += weight * (imaginary)
            ADD(0, once, x, y), ADD(2, plain, x3, y3), ADD(4, once, x2, y2), ADD(6, plain, x4, y4);
            ADD(8, twice, x, y), ADD(10, once, x3, y3), ADD(12, plain, x4 * x - y4 * y, x4 * y + y4 * x);
            ADD(14, twice, x2, y2), ADD(16, once, x4, y4), ADD(18, plain, x3 * x3 - y3 * y3, 2 * x3 * y3);
            ADD(20, twice, 1, square);
        }
    for (int at = 0; at < SUMS; at++) {
        out[at] = 0;
        for (int column = 0; column < PATCH; column++)
            out[at] += sums[at][column];
    }
}
