"""The four lines that most of a silhouette's boundary points lie on."""

from libc.math cimport atan2, cos, fabs, hypot, sin
from libc.stdint cimport uint8_t

# Lengths are in pixels of the silhouette's close look, where a side is 60 to 100 long.
cdef double ON_THE_LINE = 0.9
cdef double SHORTEST_SIDE = 10
cdef double LEAST_BEND = cos(0.2)  # between one side and another
cdef double LAST_RESORT = 0.001


ctypedef struct Line:  # a x + b y + c is the distance outwards from it
    double a, b, c


def fit(
    const float[:, ::1] points,
    const uint8_t[::1] at_border,
    const float[:, ::1] hull,
    uint8_t[::1] claimed,
    double[:, ::1] out,
):
    """Fill `out` (4, 3) with lines, and mark the points on them in `claimed`, which starts as zero.

    Candidates are chords between nearby corners of the hull, so a stray point spoils none. Dark
    content only ever moves a point inwards, and a chord that bridges a dark or cut corner has few
    points. Where the frame cuts the picture, its border is a side of last resort.

    Returns how many sides are the border, or -1 if there are not four.
    """
    cdef int corners = <int>hull.shape[0], side, first, skip, i, count, bordering, borders = 0
    cdef double rank, best_rank
    cdef bint is_border, best_is_border = False
    cdef Line line, best
    for side in range(4):
        best_rank = 0
        for first in range(corners):
            for skip in range(1, min(4, corners - 1)):
                line = chord(&hull[first, 0], &hull[(first + skip) % corners, 0])
                for i in range(side):
                    if line.a * out[i, 0] + line.b * out[i, 1] > LEAST_BEND:
                        break
                else:
                    count = bordering = 0
                    for i in range(points.shape[0]):
                        if fabs(distance(line, &points[i, 0])) < ON_THE_LINE and not claimed[i]:
                            count += 1
                            bordering += at_border[i]
                    # Rows and columns each meet a slanting side, so it has more points.
                    rank, is_border = count / (fabs(line.a) + fabs(line.b)), bordering > 0.7 * count
                    if rank >= SHORTEST_SIDE and rank * (LAST_RESORT if is_border else 1) > best_rank:
                        best, best_is_border = line, is_border
                        best_rank = rank * (LAST_RESORT if is_border else 1)
        if best_rank == 0:
            return -1
        best = refitted(refitted(best, points), points)
        out[side, 0], out[side, 1], out[side, 2] = best.a, best.b, best.c
        borders += best_is_border
        for i in range(points.shape[0]):
            claimed[i] |= fabs(distance(best, &points[i, 0])) < ON_THE_LINE
    return borders


cdef inline double distance(Line line, const float *point) noexcept nogil:
    return line.a * point[0] + line.b * point[1] + line.c


cdef Line chord(const float *start, const float *end) noexcept nogil:
    cdef double length = hypot(end[0] - start[0], end[1] - start[1])
    cdef double a = (end[1] - start[1]) / length, b = (start[0] - end[0]) / length
    return Line(a, b, -a * start[0] - b * start[1])


cdef Line refitted(Line line, const float[:, ::1] points) noexcept nogil:
    """By least squares, through the points that are on it."""
    cdef double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0, u, v
    cdef Py_ssize_t i
    for i in range(points.shape[0]):
        if fabs(distance(line, &points[i, 0])) < ON_THE_LINE:
            u, v = points[i, 0], points[i, 1]
            n, x, y, xx, xy, yy = n + 1, x + u, y + v, xx + u * u, xy + u * v, yy + v * v
    if n < 2:
        return line
    cdef double angle = atan2(2 * (xy - x * y / n), xx - x * x / n - yy + y * y / n) / 2
    cdef double a = -sin(angle), b = cos(angle)
    if a * line.a + b * line.b < 0:
        a, b = -a, -b
    return Line(a, b, -(a * x + b * y) / n)
