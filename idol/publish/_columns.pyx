"""Format values a column at a time, with a cache: terms and small numbers repeat often."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.string cimport memcpy

cdef enum:
    CACHE_SIZE = 32768


@cython.final
cdef class ColumnFormatter:
    cdef object formatter
    # One cache per type, since 1, 1.0 and True are equal as keys.
    cdef dict caches

    def __init__(self, formatter):
        self.formatter, self.caches = formatter, {}

    def each(self, values):
        cdef list texts = []
        cdef dict cache = None
        kind = None
        for value in values:
            if type(value) is not kind:
                kind = type(value)
                cache = self.caches[kind] if kind in self.caches else self.caches.setdefault(kind, {})
            text = cache.get(value)
            if text is None:
                if len(cache) > CACHE_SIZE:
                    cache.clear()
                text = cache[value] = self.formatter(value)
            texts.append(text)
        return texts


def interleaved(Py_ssize_t rows, list columns not None):
    """Join columns row by row, as UTF-8. A column is a list of `rows` texts, or one text for every row."""
    cdef Py_ssize_t row, length, size = 0
    cdef const char* text
    for column in columns:
        if isinstance(column, list) and len(column) != rows:
            raise ValueError(f"a column has {len(column)} values for {rows} rows")
        for row in range(rows):
            cell(column, row, &length)
            size += length
    cdef bytes joined = PyBytes_FromStringAndSize(NULL, size)
    cdef char* target = PyBytes_AS_STRING(joined)
    for row in range(rows):
        for column in columns:
            text = cell(column, row, &length)
            memcpy(target, text, length)
            target += length
    return joined


cdef inline const char* cell(column, Py_ssize_t row, Py_ssize_t* length) except NULL:
    return PyUnicode_AsUTF8AndSize((<list>column)[row] if isinstance(column, list) else column, length)
