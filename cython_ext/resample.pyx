"""A frame's planes to the planar RGB floats of one view. edgescene.normalize.resample checks."""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t

from plane cimport as_plane, plane_t


cdef extern from "resize.h" nogil:
    int resize_plane(plane_t plane, const double *box, int transpose, float **outs, int size)

cdef extern from "warp.h" nogil:
    void warp_plane(plane_t plane, const float *matrix, int blank, float **outs, int size)

cdef extern from "colour.h" nogil:
    void yuv_to_rgb(float *y, float *u, float *v, int count, float red, float blue, int full_range)


def resample_packed(
    const uint8_t[:, :, :] pixels, bint blue_first, const double[:, ::1] view, float[:, :, ::1] out
):
    """Resample pixels of three or four bytes."""
    cdef float *outs[3]
    cdef int channel
    for channel in range(3):
        outs[2 - channel if blue_first else channel] = &out[channel, 0, 0]
    cdef plane_t plane = as_plane(pixels)
    with nogil:
        resample_plane(plane, plane, &view[0, 0], 0, outs, <int>out.shape[1])


def resample_yuv(
    const uint8_t[:, :, :] y,
    const uint8_t[:, :, :] u,
    const uint8_t[:, :, :] v,
    float red,
    float blue,
    bint full_range,
    const double[:, ::1] view,
    float[:, :, ::1] out,
):
    """Resample three planes. U and V may be smaller than Y."""
    cdef float *outs[3]
    outs[:] = [&out[0, 0, 0], &out[1, 0, 0], &out[2, 0, 0]]
    cdef plane_t luma = as_plane(y)
    cdef int size = <int>out.shape[1]
    with nogil:
        resample_plane(luma, luma, &view[0, 0], 0 if full_range else 16, outs, size)
        resample_plane(as_plane(u), luma, &view[0, 0], 128, outs + 1, size)
        resample_plane(as_plane(v), luma, &view[0, 0], 128, outs + 2, size)
        yuv_to_rgb(outs[0], outs[1], outs[2], size * size, red, blue, full_range)


cdef int resample_plane(
    plane_t plane, plane_t whole, const double *view, int blank, float **outs, int size
) except -1 nogil:
    """Resize if the view is an upright, mirrored or quarter-turned box in the plane; else warp."""
    cdef double m[9]
    cdef double box[4]
    cdef float per_pixel[9]
    cdef int i
    for i in range(3):
        m[i] = view[i] * plane.width / whole.width
        m[3 + i] = view[3 + i] * plane.height / whole.height
        m[6 + i] = view[6 + i]

    cdef bint transposed = m[0] == 0 and m[4] == 0
    cdef bint is_box = (transposed or m[1] == 0 and m[3] == 0) and m[6] == m[7] == 0 and m[8] == 1
    box[:] = [m[2], m[5], m[2] + m[0] + m[1], m[5] + m[3] + m[4]]
    for i in range(4):
        is_box = is_box and 0 <= box[i] <= (plane.height if i % 2 else plane.width)

    if not is_box:
        for i in range(9):
            per_pixel[i] = <float>(m[i] if i % 3 == 2 else m[i] / size)
        warp_plane(plane, per_pixel, blank, outs, size)
    elif resize_plane(plane, box, transposed, outs, size):
        raise MemoryError
    return 0


def contrast(const float[:, :, ::1] picture):
    """The largest of the channels' standard deviations, over every third row and column."""
    cdef double total, squares, count, largest = 0
    cdef Py_ssize_t channel, y, x
    for channel in range(picture.shape[0]):
        total = squares = count = 0
        for y in range(0, picture.shape[1], 3):
            for x in range(0, picture.shape[2], 3):
                total += picture[channel, y, x]
                squares += <double>picture[channel, y, x] ** 2
                count += 1
        largest = max(largest, squares / count - (total / count) ** 2)
    return sqrt(largest)
