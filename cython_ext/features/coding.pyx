"""Local features as weighted words. edgescene.features.encoders checks."""

from libc.math cimport INFINITY, fabs


cdef extern from "lasso.h" nogil:
    enum: MOST_ACTIVE
    enum: MOST_WORDS
    void lasso(
        const float *products, const float *gram, int count, float penalty, int *words, float *values
    )

LONGEST_CODE, LARGEST_DICTIONARY = MOST_ACTIVE, MOST_WORDS


def sparse_codes(
    const float[:, ::1] products,
    const float[:, ::1] gram,
    float penalty,
    int[:, ::1] words,
    float[:, ::1] values,
):
    """Fill the start of each row of `words` and `values`, which are (patches, LONGEST_CODE)."""
    cdef Py_ssize_t at
    cdef int count = <int>gram.shape[0]
    with nogil:
        for at in range(products.shape[0]):
            lasso(&products[at, 0], &gram[0, 0], count, penalty, &words[at, 0], &values[at, 0])


def nearest(
    const float[:, ::1] products, const float[::1] half_squares, float[::1] best, int[:, ::1] words
):
    """Fill each row of `words` with the nearest ones, in order. `best` is room for one such row."""
    cdef Py_ssize_t patch, word, place, last = words.shape[1] - 1
    cdef float nearness, to_beat
    with nogil:
        for patch in range(products.shape[0]):
            best[:] = -INFINITY
            to_beat = -INFINITY
            for word in range(products.shape[1]):
                nearness = products[patch, word] - half_squares[word]
                if nearness > to_beat:
                    place = last
                    while place and nearness > best[place - 1]:
                        best[place], words[patch, place] = best[place - 1], words[patch, place - 1]
                        place -= 1
                    best[place], words[patch, place] = nearness, <int>word
                    to_beat = best[last]


def pool_largest(
    const int[:, ::1] words,
    const float[:, ::1] values,
    const Py_ssize_t[::1] cells,
    float[:, ::1] out,
):
    """Raise `out` (cells, words) to the largest size that each word has in each cell."""
    cdef Py_ssize_t patch, at
    cdef float *largest
    with nogil:
        for patch in range(words.shape[0]):
            for at in range(words.shape[1]):
                largest = &out[cells[patch], words[patch, at]]
                largest[0] = max(largest[0], fabs(values[patch, at]))
