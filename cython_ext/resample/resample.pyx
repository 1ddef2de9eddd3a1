"""A frame's planes to the planar RGB floats of one view. edgescene.normalize.resample checks."""

from libc.math cimport fabs, sqrt
from libc.stdint cimport uint8_t

from plane cimport as_plane, plane_t


cdef extern from "resize.h" nogil:
    int resize_plane(plane_t plane, const double *box, int transpose, float **outs, int, int)

cdef extern from "warp.h" nogil:
    ctypedef struct lens_t:
        float fx, fy, cx, cy
        float k[8]
        float reach
        int fisheye

    int warp_plane(
        plane_t plane, const float *matrix, const lens_t *lens, int blank, float **outs, int, int
    )

cdef extern from "colour.h" nogil:
    void yuv_to_rgb(float *y, float *u, float *v, int count, float red, float blue, int full_range)


ctypedef struct Geometry:
    const double *view
    int width, height  # of the frame, whose chroma planes may be smaller
    bint has_lens
    lens_t lens  # in shares of the frame's width and height


cdef Geometry geometry_of(plane_t whole, const double[:, ::1] view, lens):
    cdef Geometry geometry
    geometry.view, geometry.width, geometry.height = &view[0, 0], whole.width, whole.height
    geometry.has_lens = lens is not None
    if lens is not None:
        geometry.lens.fx, geometry.lens.fy = lens.focal
        geometry.lens.cx, geometry.lens.cy = lens.centre
        geometry.lens.k = lens.coefficients
        geometry.lens.reach, geometry.lens.fisheye = lens.reach, lens.fisheye
    return geometry


def resample_packed(
    const uint8_t[:, :, :] pixels,
    bint blue_first,
    int blank,
    const double[:, ::1] view,
    lens,
    float[:, :, ::1] out,
):
    """Resample pixels of three or four bytes to three planes, or of one byte to one."""
    cdef float *outs[3]
    cdef int channel
    for channel in range(out.shape[0]):
        outs[2 - channel if blue_first else channel] = &out[channel, 0, 0]
    cdef plane_t plane = as_plane(pixels)
    cdef Geometry geometry = geometry_of(plane, view, lens)
    with nogil:
        resample_plane(plane, geometry, blank, outs, <int>out.shape[2], <int>out.shape[1])


def resample_yuv(
    const uint8_t[:, :, :] y,
    const uint8_t[:, :, :] u,
    const uint8_t[:, :, :] v,
    float red,
    float blue,
    bint full_range,
    const double[:, ::1] view,
    lens,
    float[:, :, ::1] out,
):
    """Resample three planes. U and V may be smaller than Y."""
    cdef float *outs[3]
    outs[:] = [&out[0, 0, 0], &out[1, 0, 0], &out[2, 0, 0]]
    cdef Geometry geometry = geometry_of(as_plane(y), view, lens)
    cdef int width = <int>out.shape[2], height = <int>out.shape[1]
    with nogil:
        resample_plane(as_plane(y), geometry, 0 if full_range else 16, outs, width, height)
        resample_plane(as_plane(u), geometry, 128, outs + 1, width, height)
        resample_plane(as_plane(v), geometry, 128, outs + 2, width, height)
        yuv_to_rgb(outs[0], outs[1], outs[2], width * height, red, blue, full_range)


cdef int resample_plane(
    plane_t plane, Geometry geometry, int blank, float **outs, int width, int height
) except -1 nogil:
    """Resize if the view is an upright, mirrored or quarter-turned box in the plane; else warp."""
    cdef double m[9]
    cdef double box[4]
    cdef float per_pixel[9]
    cdef int i, status
    for i in range(3):
        m[i] = geometry.view[i] * plane.width / geometry.width
        m[3 + i] = geometry.view[3 + i] * plane.height / geometry.height
        m[6 + i] = geometry.view[6 + i]

    cdef bint transposed = m[0] == 0 and m[4] == 0
    cdef bint is_box = (transposed or m[1] == 0 and m[3] == 0) and m[6] == m[7] == 0 and m[8] == 1
    box[:] = [m[2], m[5], m[2] + m[0] + m[1], m[5] + m[3] + m[4]]
    for i in range(4):
        is_box = is_box and -1e-6 <= box[i] <= (plane.height if i % 2 else plane.width) + 1e-6

    cdef lens_t lens = geometry.lens
    if is_box and not geometry.has_lens:
        status = resize_plane(plane, box, transposed, outs, width, height)
    else:
        for i in range(9):
            per_pixel[i] = <float>(m[i] if i % 3 == 2 else m[i] / (height if i % 3 else width))
        lens.fx, lens.cx = lens.fx * plane.width, lens.cx * plane.width
        lens.fy, lens.cy = lens.fy * plane.height, lens.cy * plane.height
        status = warp_plane(
            plane, per_pixel, &lens if geometry.has_lens else NULL, blank, outs, width, height
        )
    if status:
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


def gaps(const float[:, :, ::1] first, const float[:, :, ::1] second):
    """The mean and the largest absolute difference between two pictures of one shape."""
    cdef Py_ssize_t i, count = first.shape[0] * first.shape[1] * first.shape[2]
    cdef const float *ours = &first[0, 0, 0]
    cdef const float *theirs = &second[0, 0, 0]
    cdef double gap, total = 0, largest = 0
    for i in range(count):
        gap = fabs(ours[i] - theirs[i])
        total += gap
        largest = max(largest, gap)
    return total / count, largest
