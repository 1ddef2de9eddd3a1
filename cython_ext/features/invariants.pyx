"""Complex moments of 16x16 patches. edgescene.features.local.moments checks."""


cdef extern from "invariants.h" nogil:
    void complex_moments(const float *mass, const float *whitening, float *out)


def of_each(const float[:, ::1] masses, const float[:, ::1] whitenings, float[:, ::1] out):
    """The three have 256, 6 and 22 columns."""
    cdef Py_ssize_t patch
    with nogil:
        for patch in range(masses.shape[0]):
            complex_moments(&masses[patch, 0], &whitenings[patch, 0], &out[patch, 0])
