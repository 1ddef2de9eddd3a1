"""The pixel loops of LBP, CENTRIST, HOG and SIFT. Their modules in edgescene.features check."""

from libc.stdint cimport int16_t, uint8_t


cdef extern from "texture.h" nogil:
    void patterns_of_row(const uint8_t *above, int width, int16_t side, uint8_t *out)
    void ninths_of_row(const float *dx, const float *dy, int width, float *lengths, int *bins)


def patterns(const uint8_t[:, ::1] grey, bint circular, uint8_t[:, ::1] out):
    """Fill `out`, which lacks the picture's outermost pixels."""
    cdef Py_ssize_t y
    with nogil:
        for y in range(out.shape[0]):
            patterns_of_row(&grey[y, 0], <int>grey.shape[1], 29 if circular else 0, &out[y, 0])


def count(const uint8_t[:, :] codes, float[::1] out):
    """Add to each of 256 counts."""
    cdef Py_ssize_t y, x
    cdef int counts[256]
    counts[:] = [0] * 256
    with nogil:
        for y in range(codes.shape[0]):
            for x in range(codes.shape[1]):
                counts[codes[y, x]] += 1
        for x in range(256):
            out[x] += counts[x]


def hog_cells(
    const float[:, ::1] dx,
    const float[:, ::1] dy,
    float[::1] lengths,
    int[::1] bins,
    float[:, :, ::1] out,
):
    """Add each gradient to one of nine bins in its 8x8 cell. `lengths` and `bins` hold a row."""
    cdef Py_ssize_t y, x
    with nogil:
        for y in range(8 * out.shape[0]):
            ninths_of_row(&dx[y, 0], &dy[y, 0], <int>dx.shape[1], &lengths[0], &bins[0])
            for x in range(8 * out.shape[1]):
                out[y >> 3, x >> 3, bins[x]] += lengths[x]


def sift_cells(const float[:, ::1] lengths, const float[:, ::1] eighths, float[:, :, ::1] out):
    """Share each gradient among the two nearest of eight bins in the four nearest 4x4 cells.

    `eighths` are directions from 0 to 8, and `out` has a border of one cell.
    """
    cdef Py_ssize_t y, x
    cdef int low, high
    cdef float lower, right, on_low, on_high
    cdef float *upper_cell
    cdef float *lower_cell
    with nogil:
        for y in range(4 * (out.shape[0] - 2)):
            lower = (((y + 2) & 3) + <float>0.5) / 4
            for x in range(4 * (out.shape[1] - 2)):
                right = (((x + 2) & 3) + <float>0.5) / 4
                low = <int>eighths[y, x]
                on_high = lengths[y, x] * (eighths[y, x] - low)
                on_low = lengths[y, x] - on_high
                low, high = low & 7, (low + 1) & 7
                upper_cell = &out[(y + 2) >> 2, (x + 2) >> 2, 0]
                lower_cell = &out[((y + 2) >> 2) + 1, (x + 2) >> 2, 0]
                share(upper_cell + low, lower_cell + low, on_low, lower, right)
                share(upper_cell + high, lower_cell + high, on_high, lower, right)


cdef inline void share(
    float *upper_bin, float *lower_bin, float amount, float lower, float right
) noexcept nogil:
    cdef float below = amount * lower, above = amount - below
    upper_bin[0] += above - above * right
    upper_bin[8] += above * right
    lower_bin[0] += below - below * right
    lower_bin[8] += below * right
