/* Antialiased warping by a homography: each output pixel averages a grid of samples spread over
 * its footprint in the input, about one for each input pixel that it covers. */
#pragma once
#include <math.h>

#include "plane.h"

#define MOST_SAMPLES 32 /* along each side of a footprint */
#define ENOUGH_SAMPLES 6 /* from here on the average smooths better than interpolation would */
#define FRACTION 16      /* bits, in fixed-point coordinates */
#define FAR 1e7f         /* beyond any picture, yet safe to turn into fixed point */

typedef struct { int64_t x, y; } point_t;

static inline point_t to_fixed(float x, float y)
{
    return (point_t){(int64_t)(x * (1 << FRACTION)), (int64_t)(y * (1 << FRACTION))};
}

static inline int samples_along(float dx, float dy)
{
    float length = sqrtf(dx * dx + dy * dy);
    return length < MOST_SAMPLES - 1 ? (int)(length + 0.9f) + (length < 0.2f) : MOST_SAMPLES;
}

/* Add 256 times the value at a point inside the plane. */
SPECIALIZED void add_sample(int *sum, plane_t plane, point_t at, int channels, int interpolate)
{
    if (!interpolate) {
        const uint8_t *pixel =
            plane.data + (at.y >> FRACTION) * plane.stride + (at.x >> FRACTION) * plane.step;
        for (int c = 0; c < channels; c++) sum[c] += pixel[c] << 8;
        return;
    }
    /* Pixel centres lie half a pixel in. */
    int64_t x = (at.x >> (FRACTION - 8)) - 128, y = (at.y >> (FRACTION - 8)) - 128;
    int right = x & 255, below = y & 255, column = (int)(x >> 8), row = (int)(y >> 8);
    int left = larger(column, 0) * plane.step;
    int next = smaller(column + 1, plane.width - 1) * plane.step;
    const uint8_t *upper = plane.data + larger(row, 0) * plane.stride;
    const uint8_t *lower = plane.data + smaller(row + 1, plane.height - 1) * plane.stride;
    for (int c = 0; c < channels; c++) {
        int top = upper[left + c] * (256 - right) + upper[next + c] * right;
        int bottom = lower[left + c] * (256 - right) + lower[next + c] * right;
        sum[c] += (top * (256 - below) + bottom * below) >> 8;
    }
}

SPECIALIZED void add_grid(int *sum, plane_t plane, point_t start, point_t across, point_t down,
                          int columns, int rows, int blank, int channels, int interpolate)
{
    uint64_t width = (uint64_t)plane.width << FRACTION, height = (uint64_t)plane.height << FRACTION;
    for (int row = 0; row < rows; row++, start.x += down.x, start.y += down.y) {
        point_t at = start;
        for (int column = 0; column < columns; column++, at.x += across.x, at.y += across.y) {
            if ((uint64_t)at.x < width && (uint64_t)at.y < height)
                add_sample(sum, plane, at, channels, interpolate);
            else
                for (int c = 0; c < channels; c++) sum[c] += blank << 8;
        }
    }
}

SPECIALIZED void warp_channels(plane_t plane, const float *m, int blank, float **outs, int size,
                               int channels)
{
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < size; column++) {
            float u = column + 0.5f, v = row + 0.5f, depth = 1 / (m[6] * u + m[7] * v + m[8]);
            float x = (m[0] * u + m[1] * v + m[2]) * depth;
            float y = (m[3] * u + m[4] * v + m[5]) * depth;
            /* The sides of the footprint: the derivatives of (x, y) by u and by v. */
            float xu = (m[0] - m[6] * x) * depth, yu = (m[3] - m[6] * y) * depth;
            float xv = (m[1] - m[7] * x) * depth, yv = (m[4] - m[7] * y) * depth;
            float extent = fabsf(x) + fabsf(y) + fabsf(xu) + fabsf(yu) + fabsf(xv) + fabsf(yv);
            if (!(depth > 0 && extent < FAR)) { /* behind the horizon, or not a number */
                for (int c = 0; c < channels; c++) outs[c][row * size + column] = (float)blank;
                continue;
            }
            int columns = samples_along(xu, yu), rows = samples_along(xv, yv), sum[3] = {0};
            float du = 1.0f / columns, dv = 1.0f / rows, back_u = (du - 1) / 2, back_v = (dv - 1) / 2;
            point_t start = to_fixed(x + back_u * xu + back_v * xv, y + back_u * yu + back_v * yv);
            point_t across = to_fixed(xu * du, yu * du), down = to_fixed(xv * dv, yv * dv);
            if (columns * rows < ENOUGH_SAMPLES)
                add_grid(sum, plane, start, across, down, columns, rows, blank, channels, 1);
            else
                add_grid(sum, plane, start, across, down, columns, rows, blank, channels, 0);
            for (int c = 0; c < channels; c++) outs[c][row * size + column] = sum[c] * (du * dv / 256);
        }
    }
}

/* `matrix` (3x3, by rows) takes output pixels to input pixels. Outside the plane lies `blank`. */
static void warp_plane(plane_t plane, const float *matrix, int blank, float **outs, int size)
{
    if (plane.step == 1)
        warp_channels(plane, matrix, blank, outs, size, 1);
    else
        warp_channels(plane, matrix, blank, outs, size, 3);
}
