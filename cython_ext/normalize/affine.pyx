"""The moment-based affine normalizer of Wei's thesis: Table 4.2, sorted as in section 4.2.6.

The thesis writes the angle and the sorting moments as long polynomials in the input's moments.
Here the moments are carried through each step by its Proposition 1, which gives the same numbers.
"""

from libc.math cimport atan2, cos, sin, sqrt
from libc.stdint cimport uint8_t

from plane cimport as_plane, plane_t


cdef extern from "moments.h" nogil:
    int plane_moments(plane_t plane, int blue_first, int black, double moments[5][5])


ctypedef struct Moments:
    double of[5][5]  # of[p][q] is the mean of x^p y^q, for p + q <= 4


ctypedef struct Linear:  # x' = t1 x + t2 y, y' = t4 x + t5 y, as the thesis numbers them
    double t1, t2, t4, t5


cdef double[5][5] CHOOSE = [
    [1, 0, 0, 0, 0], [1, 1, 0, 0, 0], [1, 2, 1, 0, 0], [1, 3, 3, 1, 0], [1, 4, 6, 4, 1]
]


def measure(const uint8_t[:, :, :] pixels, bint blue_first, int black, double[:, ::1] out):
    """Fill `out` (5, 5) with the normalized central moments, and return the centroid.

    Returns None, and leaves `out` alone, if the picture is entirely black.
    """
    cdef plane_t plane = as_plane(pixels)
    cdef Moments raw
    with nogil:
        if plane_moments(plane, blue_first, black, raw.of):
            raise MemoryError
    if raw.of[0][0] == 0:
        return None
    cdef double x = raw.of[1][0] / raw.of[0][0], y = raw.of[0][1] / raw.of[0][0]
    write(centred(raw, x, y), out)
    return x + plane.width / 2.0, y + plane.height / 2.0


def transform(const double[:, ::1] central, const double[:, :] t, double[:, ::1] out):
    """Fill `out` with the moments after the 2x2 matrix `t`."""
    write(transformed(read(central), Linear(t[0, 0], t[0, 1], t[1, 0], t[1, 1])), out)


def solve(const double[:, ::1] central, double[:, :, ::1] out):
    """Fill `out` (8, 2, 2) with the sorted matrices that give unit variance."""
    cdef Linear first = first_solution(read(central)), t
    cdef int index
    for index in range(8):
        t = symmetry(first, index)
        out[index, 0, 0], out[index, 0, 1] = t.t1, t.t2
        out[index, 1, 0], out[index, 1, 1] = t.t4, t.t5


cdef Moments read(const double[:, ::1] values) noexcept:
    return (<const Moments *>&values[0, 0])[0]


cdef void write(Moments moments, double[:, ::1] out) noexcept:
    cdef int p, q
    for p in range(5):
        for q in range(5):
            out[p, q] = moments.of[p][q] if p + q < 5 else 0


cdef Linear first_solution(Moments central) noexcept nogil:
    # Equation 4.19 at angle zero meets the three second-order constraints.
    cdef double xx = central.of[2][0], xy = central.of[1][1]
    cdef double d = sqrt(xx * central.of[0][2] - xy * xy), root = sqrt(xx)
    cdef Linear t = Linear(1 / root, 0, -xy / (d * root), root / d)

    # The turn that maximizes the (2, 2) moment: A and B of 4.16 and 4.17, less a common factor.
    cdef Moments m = transformed(central, t)
    cdef double a = 6 * m.of[2][2] - m.of[4][0] - m.of[0][4], b = 4 * (m.of[1][3] - m.of[3][1])
    cdef double c = cos(atan2(b, a) / 4), s = sin(atan2(b, a) / 4)
    t = Linear(c * t.t1 + s * t.t4, s * t.t5, c * t.t4 - s * t.t1, c * t.t5)

    # Of its eight symmetries, the first has the largest (2, 1) moment and then the largest (1, 2).
    m = transformed(central, t)
    cdef double u = m.of[1][2], v = m.of[2][1]
    if abs(u) > abs(v):
        t, u, v = Linear(t.t4, t.t5, t.t1, t.t2), v, u
    cdef double flip_x = -1 if u < 0 else 1, flip_y = -1 if v < 0 else 1
    return Linear(flip_x * t.t1, flip_x * t.t2, flip_y * t.t4, flip_y * t.t5)


cdef Linear symmetry(Linear t, int index) noexcept nogil:
    """Four quarter turns, and then the mirror image of each."""
    cdef int turn
    for turn in range(index % 4):
        t = Linear(t.t4, t.t5, -t.t1, -t.t2)
    return t if index < 4 else Linear(-t.t1, -t.t2, t.t4, t.t5)


cdef Moments centred(Moments raw, double x, double y) noexcept nogil:
    """Normalized central moments about (x, y), with each pixel a square and not a point.

    Squares give even one pixel or one line some width, so the solution always exists.
    """
    cdef Moments result
    cdef int p, q, i, j
    for p in range(5):
        for q in range(5 - p):
            result.of[p][q] = 0
            for i in range(p + 1):
                for j in range(q + 1):
                    result.of[p][q] += (
                        CHOOSE[p][i] * CHOOSE[q][j] * raw.of[i][j] / raw.of[0][0]
                        * mean_power(-x, p - i) * mean_power(-y, q - j)
                    )
    return result


cdef double mean_power(double centre, int power) noexcept nogil:
    """The mean of t^power over one pixel's width around `centre`."""
    cdef double square = centre * centre
    cdef double[5] means = [
        1, centre, square + 1.0 / 12, centre * (square + 0.25), square * (square + 0.5) + 1.0 / 80
    ]
    return means[power]


cdef Moments transformed(Moments m, Linear t) noexcept nogil:
    """Equation 4.10."""
    cdef Moments result
    cdef int p, q, i, j
    for p in range(5):
        for q in range(5 - p):
            result.of[p][q] = 0
            for i in range(p + 1):
                for j in range(q + 1):
                    result.of[p][q] += (
                        CHOOSE[p][i] * CHOOSE[q][j] * m.of[i + j][p + q - i - j]
                        * t.t1 ** i * t.t2 ** (p - i) * t.t4 ** j * t.t5 ** (q - j)
                    )
    return result
