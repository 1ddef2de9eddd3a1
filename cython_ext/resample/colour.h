/* YUV to RGB. It is linear, so it is done after resampling, on the few pixels that remain. */
#pragma once
#include "plane.h"

static inline float to_byte_range(float value)
{
    value = value > 0 ? value : 0;
    return value < 255 ? value : 255;
}

/* `red` and `blue` are the standard's shares of luma. Limited range is 16-235 and 16-240. */
WIDE_VECTORS static void yuv_to_rgb(float *restrict y_r, float *restrict u_g, float *restrict v_b,
                                    int count, float red, float blue, int full_range)
{
    float black = full_range ? 0 : 16, luma_gain = full_range ? 1 : 255.0f / 219;
    float chroma_gain = full_range ? 2 : 2 * 255.0f / 224, green = 1 - red - blue;
    for (int i = 0; i < count; i++) {
        float luma = (y_r[i] - black) * luma_gain;
        float bluer = (u_g[i] - 128) * (chroma_gain * (1 - blue));
        float redder = (v_b[i] - 128) * (chroma_gain * (1 - red));
        y_r[i] = to_byte_range(luma + redder);
        u_g[i] = to_byte_range(luma - redder * (red / green) - bluer * (blue / green));
        v_b[i] = to_byte_range(luma + bluer);
    }
}
