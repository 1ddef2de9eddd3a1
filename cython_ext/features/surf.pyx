"""SURF's box filters. edgescene.features.local.surf pads the integral picture, so none leaves it."""

from libc.math cimport M_PI, atan2, cos, exp, fabs, sin

cdef enum:
    SECTORS = 36
    SECTORS_A_WINDOW = 6  # a sixth of a turn

ctypedef struct Sums:
    const int *origin
    Py_ssize_t stride


cdef inline int box(Sums sums, int left, int top, int right, int bottom) noexcept nogil:
    cdef const int *upper = sums.origin + top * sums.stride
    cdef const int *lower = sums.origin + bottom * sums.stride
    return lower[right] - lower[left] - upper[right] + upper[left]


def hessians(const int[:, ::1] integral, int margin, int size, int step, float[:, ::1] out):
    """The Hessian's determinant by box filters of `size` pixels, at every `step`-th pixel."""
    cdef Sums sums = Sums(&integral[margin, margin], integral.shape[1])
    cdef int lobe = size // 3, half = size // 2, core = lobe // 2, row, column, x, y
    cdef float xx, yy, xy, scale = 1.0 / size ** 4
    with nogil:
        for row in range(out.shape[0]):
            for column in range(out.shape[1]):
                x, y = column * step, row * step
                xx = box(sums, x - half, y - lobe + 1, x + half + 1, y + lobe)
                xx -= 3 * box(sums, x - core, y - lobe + 1, x + core + 1, y + lobe)
                yy = box(sums, x - lobe + 1, y - half, x + lobe, y + half + 1)
                yy -= 3 * box(sums, x - lobe + 1, y - core, x + lobe, y + core + 1)
                xy = (
                    box(sums, x - lobe, y - lobe, x, y)
                    + box(sums, x + 1, y + 1, x + lobe + 1, y + lobe + 1)
                    - box(sums, x + 1, y - lobe, x + lobe + 1, y)
                    - box(sums, x - lobe, y + 1, x, y + lobe + 1)
                )
                out[row, column] = (xx * yy - <float>0.81 * xy * xy) * scale


cdef inline (float, float) haar(Sums sums, float across, float down, int half) noexcept nogil:
    # The offset makes the cast round down on both sides of zero.
    cdef int x = <int>(across + 1024.5) - 1024, y = <int>(down + 1024.5) - 1024
    cdef int whole = box(sums, x - half, y - half, x + half, y + half)
    return (
        <float>(2 * box(sums, x, y - half, x + half, y + half) - whole),
        <float>(2 * box(sums, x - half, y, x + half, y + half) - whole),
    )


def orient(const int[:, ::1] integral, int margin, const float[:, ::1] points, float[::1] angles):
    """For each point (x, y, scale), the direction of the longest sum of responses in a window."""
    cdef Sums sums = Sums(&integral[margin, margin], integral.shape[1])
    cdef float across[SECTORS]
    cdef float down[SECTORS]
    cdef float weights[13]
    cdef float dx, dy, scale, longest
    cdef int point, i, j, sector
    for i in range(13):
        weights[i] = exp(-(i - 6) * (i - 6) / 8.0)
    with nogil:
        for point in range(points.shape[0]):
            scale, longest = points[point, 2], -1
            for sector in range(SECTORS):
                across[sector] = down[sector] = 0
            for i in range(-6, 7):
                for j in range(-6, 7):
                    if i * i + j * j < 36:
                        dx, dy = haar(
                            sums,
                            points[point, 0] + j * scale,
                            points[point, 1] + i * scale,
                            <int>(2 * scale + 0.5),
                        )
                        sector = <int>((atan2(dy, dx) / M_PI + 1) * SECTORS / 2) % SECTORS
                        across[sector] += dx * weights[i + 6] * weights[j + 6]
                        down[sector] += dy * weights[i + 6] * weights[j + 6]
            for sector in range(SECTORS):
                dx = dy = 0
                for i in range(sector, sector + SECTORS_A_WINDOW):
                    dx, dy = dx + across[i % SECTORS], dy + down[i % SECTORS]
                if dx * dx + dy * dy > longest:
                    longest, angles[point] = dx * dx + dy * dy, atan2(dy, dx)


def describe(
    const int[:, ::1] integral,
    int margin,
    const float[:, ::1] points,
    const float[::1] angles,
    const float[::1] weights,
    float[:, :, :, ::1] out,
):
    """Add to `out` (points, 4, 4, 4) the sums of dx, dy, |dx| and |dy| over 20x20 samples."""
    cdef Sums sums = Sums(&integral[margin, margin], integral.shape[1])
    cdef float c, s, u, v, dx, dy, scale, weight
    cdef float *cell
    cdef int point, i, j
    with nogil:
        for point in range(points.shape[0]):
            c, s, scale = cos(angles[point]), sin(angles[point]), points[point, 2]
            for i in range(20):
                for j in range(20):
                    u, v = (j - <float>9.5) * scale, (i - <float>9.5) * scale
                    dx, dy = haar(
                        sums,
                        points[point, 0] + c * u - s * v,
                        points[point, 1] + s * u + c * v,
                        <int>(scale + 0.5),
                    )
                    weight, cell = weights[i] * weights[j], &out[point, i // 5, j // 5, 0]
                    dx, dy = weight * (c * dx + s * dy), weight * (c * dy - s * dx)
                    cell[0] += dx
                    cell[1] += dy
                    cell[2] += fabs(dx)
                    cell[3] += fabs(dy)
