"""What this processor can do."""

cdef extern from "processor.h":
    bint has_dot_product()


HAS_DOT_PRODUCT = has_dot_product()
