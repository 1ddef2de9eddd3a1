/* OpenCV's two lens models: from where a pinhole camera would see a point to where the lens does. */
#pragma once
#include <math.h>

#include "plane.h"

typedef struct {
    float fx, fy, cx, cy; /* in pixels of the plane */
    float k[8];           /* k1 k2 p1 p2 k3 k4 k5 k6, or for a fisheye k1 k2 k3 k4 */
    float reach;          /* beyond this radius the model folds back, and means nothing */
    int fisheye;
} lens_t;

static void bend(const lens_t *lens, float *restrict xs, float *restrict ys, int count)
{
    const float *k = lens->k;
    for (int i = 0; i < count; i++) {
        float x = (xs[i] - lens->cx) / lens->fx, y = (ys[i] - lens->cy) / lens->fy;
        float r2 = x * x + y * y, scale, shift_x = 0, shift_y = 0;
        if (lens->fisheye) {
            float r = sqrtf(r2) + 1e-12f, angle = atanf(r), a2 = angle * angle;
            scale = angle / r * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
        } else {
            scale = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4])))
                    / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
            shift_x = 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x);
            shift_y = 2 * k[3] * x * y + k[2] * (r2 + 2 * y * y);
        }
        scale = r2 < lens->reach * lens->reach ? scale : NAN;
        xs[i] = (x * scale + shift_x) * lens->fx + lens->cx;
        ys[i] = (y * scale + shift_y) * lens->fy + lens->cy;
    }
}
