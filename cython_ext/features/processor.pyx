"""What this processor can do."""

cdef extern from "processor.h":
    bint int8_pays()


INT8_PAYS = int8_pays()
