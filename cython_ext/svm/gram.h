/* The inner loops of an SVM that is solved on its kernel matrix. */
#pragma once
#include "plane.h"

WIDE_VECTORS static void add_scaled(float *restrict to, const float *restrict row, float scale, int count)
{
    for (int at = 0; at < count; at++)
        to[at] += scale * row[at];
}

enum { PANEL = 32 }; /* supports side by side, which is as many sums as the registers hold */

/* Adds to `sums` each of two rows' intersection with each column of `panel` (width, PANEL). */
WIDE_VECTORS static void intersect(
    const float *first, const float *second, const float *panel, int width, float *sums0, float *sums1)
{
    float of_first[PANEL] = {0}, of_second[PANEL] = {0};
    for (int at = 0; at < width; at++, panel += PANEL)
        for (int column = 0; column < PANEL; column++) {
            of_first[column] += panel[column] < first[at] ? panel[column] : first[at];
            of_second[column] += panel[column] < second[at] ? panel[column] : second[at];
        }
    for (int column = 0; column < PANEL; column++) {
        sums0[column] += of_first[column];
        sums1[column] += of_second[column];
    }
}
