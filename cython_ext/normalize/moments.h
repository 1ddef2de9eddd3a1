/* Geometric moments of a picture's brightness, up to the fourth order.
 *
 * Rows are taken in strips, numbered -REACH..REACH from the middle of each. Those small numbers
 * keep each column's sums exact in single precision, and a row and its mirror image share their
 * multiplications. Only the strip's sums need double precision. */
#pragma once
#include <stdlib.h>
#include <string.h>

#include "plane.h"

#define ORDERS 5
#define REACH 10 /* 2 * 255 * (1^4 + ... + 10^4) < 2^24 */
#define STRIP (2 * REACH + 1)

SPECIALIZED void weigh_channels(uint8_t *restrict out, const uint8_t *restrict row, ptrdiff_t width,
                                int step, uint8_t first, uint8_t third)
{
    for (ptrdiff_t x = 0; x < width; x++) {
        const uint8_t *pixel = row + x * step;
        out[x] = (uint16_t)(first * pixel[0] + 150 * pixel[1] + third * pixel[2] + 128) >> 8;
    }
}

/* BT.601 luma of packed pixels, or a plane's height above its black level. */
WIDE_VECTORS static void brightness(uint8_t *restrict out, const uint8_t *restrict row, int width,
                                    int step, int blue_first, uint8_t black)
{
    uint8_t first = blue_first ? 29 : 77, third = blue_first ? 77 : 29;
    if (step == 3)
        weigh_channels(out, row, width, 3, first, third);
    else if (step == 4)
        weigh_channels(out, row, width, 4, first, third);
    else
        for (ptrdiff_t x = 0; x < width; x++) out[x] = (row[x] > black ? row[x] : black) - black;
}

/* sums[q][x] = the sum over the strip's rows of y^q * brightness. */
WIDE_VECTORS static void sum_columns(float *restrict sums, const uint8_t *restrict middle,
                                     ptrdiff_t width)
{
#pragma GCC ivdep
    for (ptrdiff_t x = 0; x < width; x++) {
        int16_t s0 = middle[x], s1 = 0; /* 255 * (1 + ... + 10) < 2^15 */
        float s2 = 0, s3 = 0, s4 = 0;
#pragma GCC unroll 10
        for (int y = 1; y <= REACH; y++) {
            int16_t below = middle[x + y * width], above = middle[x - y * width];
            int16_t even = below + above, odd = below - above;
            s0 += even;
            s1 += (int16_t)(odd * y);
            s2 += even * (float)(y * y);
            s3 += odd * (float)(y * y * y);
            s4 += even * (float)(y * y * y * y);
        }
        sums[x] = s0, sums[width + x] = s1;
        sums[2 * width + x] = s2, sums[3 * width + x] = s3, sums[4 * width + x] = s4;
    }
}

/* Move the strip's sums to y = `middle` by the binomial theorem and add them to the totals. */
WIDE_VECTORS static void add_strip(double *restrict totals, const float *restrict sums,
                                   ptrdiff_t width, double middle)
{
    double y1 = middle, y2 = y1 * y1, y3 = y2 * y1, y4 = y2 * y2;
#pragma GCC ivdep
    for (ptrdiff_t x = 0; x < width; x++) {
        double s0 = sums[x], s1 = sums[width + x], s2 = sums[2 * width + x];
        double s3 = sums[3 * width + x], s4 = sums[4 * width + x];
        totals[x] += s0;
        totals[width + x] += s1 + y1 * s0;
        totals[2 * width + x] += s2 + 2 * y1 * s1 + y2 * s0;
        totals[3 * width + x] += s3 + 3 * y1 * s2 + 3 * y2 * s1 + y3 * s0;
        totals[4 * width + x] += s4 + 4 * y1 * s3 + 6 * y2 * s2 + 4 * y3 * s1 + y4 * s0;
    }
}

/* moments[p][q] = the sum of x^p * y^q * brightness, with x and y measured from the middle of the
 * plane to the middle of each pixel. Returns -1 if out of memory. */
static int plane_moments(plane_t plane, int blue_first, int black, double moments[ORDERS][ORDERS])
{
    ptrdiff_t width = plane.width;
    double *totals = calloc(width, ORDERS * (sizeof(double) + sizeof(float)) + STRIP);
    if (!totals) return -1;
    float *sums = (float *)(totals + ORDERS * width);
    uint8_t *strip = (uint8_t *)(sums + ORDERS * width);
    for (int top = 0; top < plane.height; top += STRIP) {
        int rows = smaller(STRIP, plane.height - top);
        for (int y = 0; y < rows; y++)
            brightness(strip + y * width, plane.data + (top + y) * plane.stride, plane.width,
                       plane.step, blue_first, (uint8_t)black);
        memset(strip + rows * width, 0, (STRIP - rows) * width);
        sum_columns(sums, strip + REACH * width, width);
        add_strip(totals, sums, width, top + REACH + 0.5 - plane.height / 2.0);
    }
    memset(moments, 0, ORDERS * ORDERS * sizeof(double));
    for (ptrdiff_t x = 0; x < width; x++) {
        double power = 1;
        for (int p = 0; p < ORDERS; p++, power *= x + 0.5 - width / 2.0)
            for (int q = 0; q < ORDERS; q++) moments[p][q] += power * totals[q * width + x];
    }
    free(totals);
    return 0;
}
