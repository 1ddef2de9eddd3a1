/* Antialiased warping by a homography and a lens: each output pixel averages a grid of samples
 * spread over its footprint in the input, about one for each input pixel that it covers. */
#pragma once
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grid.h"
#include "lens.h"
#include "plane.h"

#define MOST_SAMPLES 16  /* along each side of a footprint, so that their sum fits 16 bits */
#define ENOUGH_SAMPLES 4 /* from here on the average smooths better than interpolation would */
#define FRACTION 16      /* bits, in fixed-point coordinates */
#define FAR 1e7f         /* beyond any picture, yet safe to turn into fixed point */

/* The channels of a pixel side by side, in 16 bits each, so that one addition serves them all. */
typedef uint64_t lanes_t;
#define EACH_LANE 0x0001000100010001u
static const int LANE_OF_CHANNEL[3] = {0, 32, 16};

typedef struct { int64_t x, y; } point_t;

/* The footprints of one row of output pixels: a grid of `columns` by `rows` samples each. */
typedef struct {
    float *x, *y, *across_x, *across_y, *down_x, *down_y, *columns, *rows;
    float *clearance; /* from the plane's border; negative near it, and NaN if far away */
} footprints_t;
#define FOOTPRINT_ARRAYS 9

static inline point_t to_fixed(float x, float y)
{
    return (point_t){(int64_t)(x * (1 << FRACTION)), (int64_t)(y * (1 << FRACTION))};
}

static inline float least(float a, float b) { return a < b ? a : b; }

/* Limited as an int: as a float, GCC makes branches of it, and does not vectorize the caller. */
static inline int samples_along(float dx, float dy)
{
    int wanted = (int)(least(sqrtf(dx * dx + dy * dy), FAR) + 0.9f);
    return larger(smaller(wanted, MOST_SAMPLES), 1);
}

/* Where the corners along the top of an output row lie in the plane; NaN behind the horizon. */
WIDE_VECTORS static void place_corners(float *restrict x, float *restrict y, const float *m,
                                       int row, int size)
{
    float x0 = m[1] * row + m[2], y0 = m[4] * row + m[5], depth0 = m[7] * row + m[8];
    for (int u = 0; u <= size; u++) {
        float depth = m[6] * u + depth0, nearness = depth > 0 ? 1 / depth : NAN;
        x[u] = (m[0] * u + x0) * nearness, y[u] = (m[3] * u + y0) * nearness;
    }
}

WIDE_VECTORS static void plan_row(footprints_t f, const float *x0, const float *y0, const float *x1,
                                  const float *y1, float width, float height, int size, int few)
{
#pragma GCC ivdep
    for (int u = 0; u < size; u++) {
        float x = (x0[u] + x1[u + 1]) / 2, y = (y0[u] + y1[u + 1]) / 2;
        float xu = x0[u + 1] - x0[u], yu = y0[u + 1] - y0[u], xv = x1[u] - x0[u], yv = y1[u] - y0[u];
        int along = samples_along(xu, yu), down = samples_along(xv, yv);
        int most = smaller(along, down) >= few * LEAST_SPACING ? few : MOST_SAMPLES;
        float columns = smaller(along, most), rows = smaller(down, most);
        float du = 1 / columns, dv = 1 / rows, back_u = (du - 1) / 2, back_v = (dv - 1) / 2;
        f.columns[u] = columns, f.rows[u] = rows;
        f.x[u] = x + back_u * xu + back_v * xv, f.y[u] = y + back_u * yu + back_v * yv;
        f.across_x[u] = xu * du, f.across_y[u] = yu * du, f.down_x[u] = xv * dv, f.down_y[u] = yv * dv;
        /* Two spare pixels leave room for interpolation, and for reading a fourth byte. */
        float wide = fabsf(xu) + fabsf(xv), tall = fabsf(yu) + fabsf(yv);
        float clearance = least(least(x, width - x) - wide, least(y, height - y) - tall) - 2;
        int touches = (x + wide > 0) & (x - wide < width) & (y + tall > 0) & (y - tall < height);
        f.clearance[u] = touches & (wide + tall < FAR) ? clearance : NAN;
    }
}

SPECIALIZED lanes_t fetch(const uint8_t *pixel, int step, int careful)
{
    if (step == 1) return *pixel;
    uint32_t bytes = 0;
    memcpy(&bytes, pixel, careful ? 3 : 4); /* little-endian, as every supported processor is */
    return (bytes | (lanes_t)bytes << 24) & 255 * EACH_LANE;
}

static inline lanes_t blend(lanes_t first, lanes_t second, int share)
{
    return (first * (256 - share) + second * share + 128 * EACH_LANE) >> 8 & 255 * EACH_LANE;
}

SPECIALIZED lanes_t sample(plane_t plane, point_t at, int step, int interpolate, int careful)
{
    if (!interpolate)
        return fetch(plane.data + (at.y >> FRACTION) * plane.stride + (at.x >> FRACTION) * step,
                     step, careful);
    /* Pixel centres lie half a pixel in. */
    int64_t x = (at.x >> (FRACTION - 8)) - 128, y = (at.y >> (FRACTION - 8)) - 128;
    int left = (int)(x >> 8), top = (int)(y >> 8), right = left + 1, bottom = top + 1;
    if (careful) {
        left = larger(left, 0), right = smaller(right, plane.width - 1);
        top = larger(top, 0), bottom = smaller(bottom, plane.height - 1);
    }
    lanes_t ends[2];
    for (int i = 0; i < 2; i++) {
        const uint8_t *row = plane.data + (i ? bottom : top) * plane.stride;
        ends[i] = blend(fetch(row + (ptrdiff_t)left * step, step, careful),
                        fetch(row + (ptrdiff_t)right * step, step, careful), x & 255);
    }
    return blend(ends[0], ends[1], y & 255);
}

SPECIALIZED lanes_t sum_grid(plane_t plane, footprints_t f, int u, lanes_t blank, int step,
                             int interpolate, int careful)
{
    uint64_t width = (uint64_t)plane.width << FRACTION, height = (uint64_t)plane.height << FRACTION;
    point_t start = to_fixed(f.x[u], f.y[u]), across = to_fixed(f.across_x[u], f.across_y[u]);
    point_t down = to_fixed(f.down_x[u], f.down_y[u]);
    int columns = (int)f.columns[u], rows = (int)f.rows[u];
    lanes_t sum = 0;
    do {
        point_t at = start;
        int column = columns;
        do {
            int inside = !careful || ((uint64_t)at.x < width && (uint64_t)at.y < height);
            sum += inside ? sample(plane, at, step, interpolate, careful) : blank;
            at.x += across.x, at.y += across.y;
        } while (--column);
        start.x += down.x, start.y += down.y;
    } while (--rows);
    return sum;
}

SPECIALIZED void warp_row(plane_t plane, footprints_t f, int blank, float **outs, int offset,
                          int size, int step)
{
    lanes_t blanks = blank * EACH_LANE;
    for (int u = 0; u < size; u++) {
        float count = f.columns[u] * f.rows[u];
        int interpolate = count < ENOUGH_SAMPLES;
        lanes_t sum;
        if (f.clearance[u] > 0)
            sum = interpolate ? sum_grid(plane, f, u, blanks, step, 1, 0)
                              : sum_grid(plane, f, u, blanks, step, 0, 0);
        else if (f.clearance[u] <= 0)
            sum = sum_grid(plane, f, u, blanks, step, interpolate, 1);
        else
            sum = blanks, count = 1;
        float share = 1 / count;
        for (int c = 0; c < (step == 1 ? 1 : 3); c++)
            outs[c][offset + u] = (uint16_t)(sum >> LANE_OF_CHANNEL[c]) * share;
    }
}

/* `matrix` (3x3, by rows) takes output pixels to input pixels, before the lens if there is one.
 * Outside the plane lies `blank`. Returns -1 if out of memory. */
static int warp_plane(plane_t plane, const float *matrix, const lens_t *lens, int blank,
                      float **outs, int size, int height)
{
    ptrdiff_t n = size + 1;
    float *memory = malloc((FOOTPRINT_ARRAYS + 4) * n * sizeof(float)), *m = memory;
    if (!memory) return -1;
    footprints_t f = {m, m + n, m + 2 * n, m + 3 * n, m + 4 * n, m + 5 * n, m + 6 * n, m + 7 * n, m + 8 * n};
    int few = GRID / larger(size, height); /* samples along a footprint, in a huge photograph */
    few = few < LEAST_SAMPLES ? MOST_SAMPLES : few;
    float *corners = memory + FOOTPRINT_ARRAYS * n;
    for (int row = 0; row <= height; row++) {
        float *lower = corners + row % 2 * 2 * n, *upper = corners + (row + 1) % 2 * 2 * n;
        place_corners(lower, lower + n, matrix, row, size);
        if (lens) bend(lens, lower, lower + n, size + 1);
        if (!row) continue;
        plan_row(f, upper, upper + n, lower, lower + n, plane.width, plane.height, size, few);
        switch (plane.step) {
        case 1: warp_row(plane, f, blank, outs, (row - 1) * size, size, 1); break;
        case 3: warp_row(plane, f, blank, outs, (row - 1) * size, size, 3); break;
        default: warp_row(plane, f, blank, outs, (row - 1) * size, size, 4);
        }
    }
    free(memory);
    return 0;
}
