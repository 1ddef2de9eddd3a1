from libc.stdint cimport uint8_t


cdef extern from "plane.h" nogil:
    ctypedef struct plane_t:
        const uint8_t *data
        Py_ssize_t stride
        int width, height, step


cdef inline plane_t as_plane(const uint8_t[:, :, :] pixels) noexcept nogil:
    # Frame has checked that each row is contiguous.
    return plane_t(
        &pixels[0, 0, 0],
        pixels.strides[0],
        <int>pixels.shape[1],
        <int>pixels.shape[0],
        <int>pixels.shape[2],
    )
