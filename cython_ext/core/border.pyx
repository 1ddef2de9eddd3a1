"""A blank surround: whether a frame has one, how wide its bars are, and where it ends."""

from libc.math cimport fabs, sqrt
from libc.stdint cimport uint8_t

from plane cimport as_plane, plane_t


cdef enum:
    PER_SIDE = 16  # stretches of the border that are looked at
    STRETCHES = 4 * PER_SIDE
    RUN = 8  # pixels in each
    PER_LINE = 64  # pixels that speak for a row or column

cdef double FLAT = 4  # levels of deviation that compression leaves on a plain colour
cdef double LOUDEST_NOISE = 60
cdef double RINGING = 16  # a step this low may only announce a higher one


ctypedef struct Stretch:
    double mean, variance
    double roughness  # half the mean square step between neighbours: for noise, the variance


cdef inline int level_at(plane_t plane, int x, int y) noexcept nogil:
    """Green stands for brightness: it has the same place in RGB and in BGR."""
    return plane.data[y * plane.stride + <Py_ssize_t>x * plane.step + (plane.step > 1)]


def border(const uint8_t[:, :, :] pixels):
    """The level, noise and share of the plain part of the border, or None if that is not likely.

    A surround takes in two opposite corners, which sky, snow and a plain wall seldom do. Pure
    black may take in two neighbouring ones, since a side of the picture may lie along the border.
    """
    cdef plane_t plane = as_plane(pixels)
    if min(plane.width, plane.height) < RUN:
        return None
    cdef Stretch[STRETCHES] ring
    cdef int i, corner, other, count
    for i in range(STRETCHES):
        ring[i] = stretch(plane, i)

    cdef Stretch first, second, plain
    cdef double level, noise
    best = None
    for corner, other in ((0, 2), (1, 3), (0, 1), (1, 2), (2, 3), (3, 0)):
        first, second = plainer_at(ring, corner), plainer_at(ring, other)
        level, noise = (first.mean + second.mean) / 2, sqrt((first.variance + second.variance) / 2)
        if noise > LOUDEST_NOISE or fabs(first.mean - second.mean) > 3 + 1.5 * noise:
            continue
        if other - corner != 2 and (best or noise > 0 or level > 16):
            continue
        # Two stretches give a rough level and noise, and all that are like them a better one.
        for i in range(2):
            count = gather(ring, level, noise, &plain)
            level, noise = plain.mean, sqrt(plain.variance)
        # Grass and gravel are as even as noise, but their neighbouring pixels are alike.
        if count and (noise <= FLAT or plain.roughness > 0.75 * plain.variance):
            if best is None or count > best[2] * STRETCHES:
                best = level, noise, count / <double>STRETCHES
    return best


cdef Stretch stretch(plane_t plane, int index) noexcept nogil:
    """Numbered clockwise from the top left corner."""
    cdef int side = index // PER_SIDE, i, along, value, last = 0
    cdef int right = plane.width - 1, bottom = plane.height - 1
    cdef int start = ((bottom if side % 2 else right) + 1 - RUN) * (index % PER_SIDE) // (PER_SIDE - 1)
    cdef double total = 0, squares = 0, steps = 0
    for i in range(RUN):
        along = start + i
        if side % 2:
            value = level_at(plane, right, along) if side == 1 else level_at(plane, 0, bottom - along)
        else:
            value = level_at(plane, along, 0) if side == 0 else level_at(plane, right - along, bottom)
        total += value
        squares += value * value
        steps += (value - last) * (value - last) if i else 0
        last = value
    return Stretch(total / RUN, (squares - total * total / RUN) / (RUN - 1), steps / (2 * RUN - 2))


cdef Stretch plainer_at(const Stretch *ring, int corner) noexcept nogil:
    cdef Stretch after = ring[corner * PER_SIDE]
    cdef Stretch before = ring[(corner * PER_SIDE + STRETCHES - 1) % STRETCHES]
    return after if after.variance < before.variance else before


cdef int gather(const Stretch *ring, double level, double noise, Stretch *mean) noexcept nogil:
    """Count and average the stretches that have this level and no more than this noise."""
    cdef Stretch total = Stretch(0, 0, 0)
    cdef int i, count = 0
    for i in range(STRETCHES):
        if fabs(ring[i].mean - level) <= 2 + noise and sqrt(ring[i].variance) <= 2 + 2.5 * noise:
            total.mean += ring[i].mean
            total.variance += ring[i].variance + (ring[i].mean - level) ** 2 / RUN
            total.roughness += ring[i].roughness
            count += 1
    cdef double divisor = max(count, 1)
    mean[0] = Stretch(total.mean / divisor, total.variance / divisor, total.roughness / divisor)
    return count


def bars(const uint8_t[:, :, :] pixels, double level, double tolerance):
    """For the left, top, right and bottom: the width of the plain bar, and whether it ends in a
    straight edge.
    """
    cdef plane_t plane = as_plane(pixels)
    cdef int side, depth, half
    cdef double edge
    found = []
    for side in range(4):
        half = (plane.height if side % 2 else plane.width) // 2
        depth = 0
        # Ringing reaches into a bar, but does not fill a line of it.
        while depth < half and departure(plane, side, depth, level, tolerance) < 0.15:
            depth += 1
        edge = departure(plane, side, min(depth + 2 + half // 100, half), level, tolerance)
        found.append((depth, depth < half and edge > 0.4))
    return found


cdef double departure(
    plane_t plane, int side, int depth, double level, double tolerance
) noexcept nogil:
    """The share of a row or column, that far in from a side, that is not of this level."""
    cdef int length = plane.width if side % 2 else plane.height
    cdef int line = depth if side < 2 else (plane.height if side % 2 else plane.width) - 1 - depth
    cdef int i, along, value, count = 0
    for i in range(PER_LINE):
        along = <int>(<Py_ssize_t>length * (2 * i + 1) // (2 * PER_LINE))
        value = level_at(plane, along, line) if side % 2 else level_at(plane, line, along)
        count += fabs(value - level) > tolerance
    return count / <double>PER_LINE


def straightness(const uint8_t[:, :, :] pixels, double level, double tolerance):
    """Of some walks in from the border, the share that leave this level in line with their two
    neighbours. A pasted picture has straight edges, and the lights of a night scene have none.
    """
    cdef plane_t plane = as_plane(pixels)
    cdef int stride = max(1, min(plane.width, plane.height) // 150), side, i, met = 0, straight = 0
    cdef int[PER_SIDE] depths
    cdef int before, after
    for side in range(4):
        for i in range(PER_SIDE):
            depths[i] = depth_of_plain(plane, side, i, stride, level, tolerance)
        for i in range(1, PER_SIDE - 1):
            before, after = depths[i - 1], depths[i + 1]
            if min(before, depths[i], after) > 0:
                met += 1
                straight += abs(before + after - 2 * depths[i]) <= 2 * stride + abs(after - before) // 16
    return straight / <double>met if met >= PER_SIDE // 2 else 1.0


cdef int depth_of_plain(
    plane_t plane, int side, int index, int stride, double level, double tolerance
) noexcept nogil:
    """0 if the line is not plain at all, or plain throughout."""
    cdef int length = plane.height if side % 2 else plane.width, depth = 0, along, value
    cdef int line = (plane.width if side % 2 else plane.height) * (2 * index + 1) // (2 * PER_SIDE)
    while depth < length:
        along = depth if side < 2 else length - 1 - depth
        value = level_at(plane, line, along) if side % 2 else level_at(plane, along, line)
        if fabs(value - level) > tolerance:
            return depth
        depth += stride
    return 0


def edge_points(const float[:, ::1] contrast, float threshold, float[:, ::1] out):
    """Walk in along each row and column of a square, from both ends, to where contrast begins.

    Fills `out` (4 * size, 2) with x and y to a fraction of a pixel, and returns how many there are.
    """
    cdef int size = <int>contrast.shape[0], count = 0, line, way
    cdef const float *first = &contrast[0, 0]
    cdef float depth
    for line in range(size):
        for way in range(4):
            if way < 2:
                depth = walk(first + line * size + way * (size - 1), 1 - 2 * way, size, threshold)
            else:
                depth = walk(
                    first + line + (way - 2) * (size - 1) * size, (5 - 2 * way) * size, size, threshold
                )
            if depth >= 0:
                out[count, way // 2] = size - depth if way % 2 else depth
                out[count, 1 - way // 2] = line + 0.5
                count += 1
    return count


cdef float walk(const float *start, int step, int size, float threshold) noexcept nogil:
    """How far it is to the first edge, halfway up it, or -1 if there is none."""
    cdef int i = 0, j
    cdef float height, before
    while i < size - 2 and min(start[i * step], start[(i + 1) * step], start[(i + 2) * step]) <= threshold:
        i += 1
    if i >= size - 2:
        return -1
    height = 0
    for j in range(i, min(i + 10, size)):
        if j >= i + 4 and height > RINGING:
            break
        height = max(height, start[j * step])
    while start[i * step] < height / 2:
        i += 1
    while i and start[(i - 1) * step] >= height / 2:
        i -= 1
    before = start[(i - 1) * step] if i else 0
    return max(0, i - 0.5 + (height / 2 - before) / (start[i * step] - before))
