/* Area resizing in 16-bit fixed point, from interleaved bytes to planes of floats.
 *
 * Averaging rows vectorizes and averaging columns does not. So the rows of BAND output lines are
 * averaged first and then interleaved, which lets the columns be averaged for all BAND lines at
 * once, whatever the number of channels. */
#pragma once
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grid.h"
#include "plane.h"

#define BAND 8
#define ROW_ONE 256      /* row weights add up to this, so a sum of bytes fills 16 bits */
#define COLUMN_ONE 65535 /* column weights are 16-bit fractions */

typedef struct {
    int taps;          /* input pixels read for each output pixel */
    int *first;        /* [size] the first of them */
    uint16_t *weights; /* [size][taps] */
} axis_t;

/* Plan `size` boxes from `start` to `end` (either may be larger) over `length` input pixels.
 * A box is never narrower than a pixel, so enlarging interpolates linearly. */
static int plan_axis(axis_t *axis, double start, double end, int length, int size, int one)
{
    double pitch = (end - start) / size, box = fmax(fabs(pitch), 1), per_pixel = one / box;
    int on_grid = pitch == floor(pitch) && pitch != 0 && start == floor(start);
    int taps = axis->taps = smaller((int)ceil(box) + !on_grid, length);
    axis->first = malloc(size * sizeof(int));
    axis->weights = malloc((size_t)size * taps * sizeof(uint16_t));
    if (!axis->first || !axis->weights) return -1;
    for (int i = 0; i < size; i++) {
        double low = between(0, start + (i + 0.5) * pitch - box / 2, length - box);
        int first = axis->first[i] = smaller((int)low, length - taps), given = 0;
        /* Rounding the running total keeps the sum of the weights exact. */
        for (int tap = 0; tap < taps; tap++) {
            int total = (int)(between(0, (first + tap + 1 - low) * per_pixel, one) + 0.5);
            axis->weights[i * taps + tap] = (uint16_t)(total - given);
            given = total;
        }
    }
    return 0;
}

SPECIALIZED void add_rows(uint16_t *restrict sums, const uint8_t *restrict rows, ptrdiff_t stride,
                          const uint16_t *restrict weights, int taps, int bytes, int keep)
{
    for (int x = 0; x < bytes; x++) {
        uint16_t sum = keep ? sums[x] : 0;
        for (int tap = 0; tap < taps; tap++) sum += (uint16_t)(weights[tap] * rows[tap * stride + x]);
        sums[x] = sum;
    }
}

WIDE_VECTORS static void average_rows(uint16_t *sums, const uint8_t *rows, ptrdiff_t stride,
                                      const uint16_t *weights, int taps, int bytes)
{
    int done = (taps - 1) % 4 + 1;
    switch (done) {
    case 1: add_rows(sums, rows, stride, weights, 1, bytes, 0); break;
    case 2: add_rows(sums, rows, stride, weights, 2, bytes, 0); break;
    case 3: add_rows(sums, rows, stride, weights, 3, bytes, 0); break;
    default: add_rows(sums, rows, stride, weights, 4, bytes, 0);
    }
    for (; done < taps; done += 4)
        add_rows(sums, rows + done * stride, stride, weights + done, 4, bytes, 1);
}

static void interleave(uint16_t *restrict band, const uint16_t *restrict lines, ptrdiff_t bytes)
{
    for (ptrdiff_t x = 0; x < bytes; x++)
        for (int line = 0; line < BAND; line++) band[x * BAND + line] = lines[line * bytes + x];
}

SPECIALIZED void add_columns(uint16_t *restrict sums, const uint16_t *restrict band,
                             const axis_t *across, int taps, int step, int channels, int size)
{
    for (ptrdiff_t x = 0; x < size; x++) {
        const uint16_t *pixel = band + (ptrdiff_t)across->first[x] * step * BAND;
        uint16_t sum[3 * BAND] = {0};
        for (int tap = 0; tap < taps; tap++, pixel += step * BAND) {
            uint16_t weight = across->weights[x * taps + tap];
#pragma GCC unroll 3
            for (int c = 0; c < channels; c++)
#pragma GCC unroll 1
                for (int i = c * BAND; i < (c + 1) * BAND; i++)
                    sum[i] += (uint16_t)((uint32_t)pixel[i] * weight >> 16);
        }
        for (int c = 0; c < channels; c++)
            for (int line = 0; line < BAND; line++)
                sums[(c * size + x) * BAND + line] = sum[c * BAND + line];
    }
}

static void separate(uint16_t *restrict lines, const uint16_t *restrict band, ptrdiff_t count)
{
#pragma GCC ivdep
    for (ptrdiff_t x = 0; x < count; x++)
        for (int line = 0; line < BAND; line++) lines[line * count + x] = band[x * BAND + line];
}

WIDE_VECTORS static void to_levels(float *restrict out, ptrdiff_t step,
                                   const uint16_t *restrict sums, int count)
{
    for (int x = 0; x < count; x++) out[x * step] = sums[x] * (1.0f / ROW_ONE);
}

/* Average the box {left, top, right, bottom}, which lies inside the plane, into `wide` x `tall`
 * floats for each channel: one for single bytes, else three. Returns -1 if out of memory. */
static int average_plane(plane_t plane, const double *box, int transpose, float **outs, int wide,
                         int tall)
{
    int size = transpose ? tall : wide, line_count = transpose ? wide : tall;
    int channels = plane.step == 1 ? 1 : 3, status = -1;
    ptrdiff_t bytes = (ptrdiff_t)plane.width * plane.step, count = channels * size;
    ptrdiff_t longest = bytes > count ? bytes : count;
    axis_t across = {0}, down = {0};
    uint16_t *lines = calloc(3 * BAND * longest, sizeof(uint16_t));
    if (lines && !plan_axis(&across, box[0], box[2], plane.width, size, COLUMN_ONE)
        && !plan_axis(&down, box[1], box[3], plane.height, line_count, ROW_ONE)) {
        uint16_t *band = lines + BAND * longest, *sums = band + BAND * longest;
        for (int top = 0; top < line_count; top += BAND) {
            int height = smaller(BAND, line_count - top);
            for (int y = top; y < top + height; y++)
                average_rows(lines + (y - top) * bytes, plane.data + down.first[y] * plane.stride,
                             plane.stride, down.weights + y * down.taps, down.taps, (int)bytes);
            interleave(band, lines, bytes);
            if (channels == 1)
                add_columns(sums, band, &across, across.taps, 1, 1, size);
            else
                add_columns(sums, band, &across, across.taps, plane.step, 3, size);
            separate(lines, sums, count);
            for (int y = top; y < top + height; y++)
                for (int c = 0; c < channels; c++)
                    to_levels(outs[c] + (transpose ? y : y * wide), transpose ? wide : 1,
                              lines + (y - top) * count + c * size, size);
        }
        status = 0;
    }
    free(lines), free(across.first), free(across.weights), free(down.first), free(down.weights);
    return status;
}

/* The same, but for a grid of the box's pixels if it has far more than the output needs. */
static int resize_plane(plane_t plane, const double *box, int transpose, float **outs, int wide,
                        int tall)
{
    double across = (box[2] - box[0]) / GRID, down = (box[3] - box[1]) / GRID;
    if (fmin(fabs(across), fabs(down)) < LEAST_SPACING || larger(wide, tall) * LEAST_SAMPLES > GRID)
        return average_plane(plane, box, transpose, outs, wide, tall);
    int step = smaller(plane.step, 3), offsets[GRID];
    uint8_t *samples = malloc(GRID * GRID * step + 1), *next = samples;
    if (!samples) return -1;
    for (int x = 0; x < GRID; x++) offsets[x] = (int)(box[0] + (x + 0.5) * across) * plane.step;
    for (int y = 0; y < GRID; y++) {
        const uint8_t *row = plane.data + (int)(box[1] + (y + 0.5) * down) * plane.stride;
        /* No sample is among a row's last two pixels, so four bytes may be read. */
        for (int x = 0; x < GRID; x++, next += step)
            if (step == 1) *next = row[offsets[x]];
            else memcpy(next, row + offsets[x], 4);
    }
    plane_t grid = {samples, GRID * step, GRID, GRID, step};
    int status = average_plane(grid, (double[]){0, 0, GRID, GRID}, transpose, outs, wide, tall);
    free(samples);
    return status;
}
