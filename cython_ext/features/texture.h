/* Binary patterns and gradient histograms of a grey picture, whose rows follow without gaps. */
#pragma once
#include <math.h>
#include "plane.h"

/* A bit for each neighbour that is no darker than the pixel, anticlockwise from the right.
 * On a circle, a diagonal neighbour is interpolated: `side` / 70 is then the root of 2, less 1. */
WIDE_VECTORS static void patterns_of_row(
    const uint8_t *above, int width, int16_t side, uint8_t *restrict out)
{
    const uint8_t *row = above + width, *below = row + width;
    for (int x = 1; x < width - 1; x++) {
        int16_t right = row[x + 1] - row[x], up = above[x] - row[x];
        int16_t left = row[x - 1] - row[x], down = below[x] - row[x];
#define DIAGONAL(corner, one, other) ((int16_t)(70 * (corner - row[x]) + side * (one + other)) >= 0)
        out[x - 1] = (right >= 0) | DIAGONAL(above[x + 1], right, up) << 1
            | (up >= 0) << 2 | DIAGONAL(above[x - 1], up, left) << 3
            | (left >= 0) << 4 | DIAGONAL(below[x - 1], left, down) << 5
            | (down >= 0) << 6 | DIAGONAL(below[x + 1], down, right) << 7;
    }
}

enum { HOG_BINS = 9 };

/* Each gradient's length, and which ninth of a half turn its direction lies in. */
WIDE_VECTORS static void ninths_of_row(
    const float *dx, const float *dy, int width, float *restrict lengths, int *restrict bins)
{
    float cosines[HOG_BINS], sines[HOG_BINS];
    for (int edge = 1; edge < HOG_BINS; edge++)
        cosines[edge] = cos(edge * M_PI / HOG_BINS), sines[edge] = sin(edge * M_PI / HOG_BINS);
    for (int x = 0; x < width; x++) {
        float across = dy[x] > 0 ? dx[x] : dy[x] < 0 ? -dx[x] : fabsf(dx[x]), along = fabsf(dy[x]);
        int passed = 0;
        for (int edge = 1; edge < HOG_BINS; edge++)
            passed += along * cosines[edge] >= across * sines[edge];
        lengths[x] = sqrtf(across * across + along * along);
        bins[x] = passed;
    }
}
