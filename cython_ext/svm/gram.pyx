"""Kernel matrices, and descent on an SVM's dual. edgescene.export.svm.kernels and .dual call it."""

from libc.math cimport fabs
from libc.string cimport memset


cdef extern from "gram.h" nogil:
    enum: PANEL
    void add_scaled(float *to, const float *row, float scale, int count)
    void intersect(
        const float *first, const float *second, const float *panel, int width, float *, float *
    )

PANEL_WIDTH = PANEL
cdef float NEGLIGIBLE = 2e-3  # a gradient that is not worth a pass over a row


def add_intersections(const float[:, :] rows, const float[:, :, ::1] panels, float[:, ::1] out):
    """Add to `out` (rows, panels * PANEL) the sum of the smaller of each pair of values.

    `panels` has shape (panels, width, PANEL), and each row of `rows` is contiguous.
    """
    cdef Py_ssize_t panel, row, last = rows.shape[0] - 1
    cdef float spare[PANEL]
    memset(spare, 0, sizeof(spare))
    with nogil:
        for row in range(0, last + 1, 2):
            for panel in range(panels.shape[0]):
                intersect(
                    &rows[row, 0],
                    &rows[min(row + 1, last), 0],
                    &panels[panel, 0, 0],
                    <int>rows.shape[1],
                    &out[row, panel * PANEL],
                    &out[row + 1, panel * PANEL] if row < last else spare,
                )


def sweep(
    const float[:, ::1] gram,
    const Py_ssize_t[::1] classes,
    const float[::1] costs,
    const Py_ssize_t[::1] order,
    float[:, ::1] weights,
    float[:, ::1] margins,
):
    """Minimize along each weight of these rows in turn, and return the largest gradient met.

    `weights` and `margins` have shape (labels, rows), and `margins` stays `weights @ gram`.
    """
    cdef Py_ssize_t at, row, label
    cdef float sign, size, slope, step, softness, steepest = 0
    with nogil:
        for at in range(order.shape[0]):
            row = order[at]
            softness = 0.5 / costs[row]
            for label in range(weights.shape[0]):
                sign = 1 if classes[row] == label else -1
                size = sign * weights[label, row]
                slope = sign * margins[label, row] - 1 + softness * size
                if fabs(slope) < NEGLIGIBLE or (size == 0 and slope > 0):
                    continue
                steepest = max(steepest, fabs(slope))
                step = sign * max(-size, -slope / (gram[row, row] + softness))
                weights[label, row] += step
                add_scaled(&margins[label, 0], &gram[row, 0], step, <int>gram.shape[1])
    return steepest
