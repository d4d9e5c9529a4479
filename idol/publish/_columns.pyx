"""Format values a column at a time, with a cache: terms and small numbers repeat often."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.list cimport PyList_GET_ITEM
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int64_t, uint64_t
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


def interleaved(columns):
    """Join columns row by row, as UTF-8.

    A column is one text for every row, a list of texts, a TermColumn, or an array of counts.
    """
    cdef list readers = [Column(values) for values in columns]
    cdef Column column
    (rows,) = {(<Column>each).rows for each in readers} - {-1}
    cdef Py_ssize_t row, size = 0
    for column in readers:
        size += column.size(rows)
    cdef bytes joined = PyBytes_FromStringAndSize(NULL, size)
    cdef char* target = PyBytes_AS_STRING(joined)
    cdef Py_ssize_t place, width = len(readers)
    for row in range(<Py_ssize_t>rows):
        for place in range(width):
            target = (<Column>PyList_GET_ITEM(readers, place)).write(row, target)
    return joined


cdef struct Text:
    const char* start
    Py_ssize_t length


@cython.final
cdef class Column:
    # -1 if any number will do.
    cdef Py_ssize_t rows
    # Keeps the texts alive. None for counts.
    cdef object terms
    cdef Text* texts
    # The counts, or each row's place in `texts`. Without any, a row's text is the one at `row * step`.
    cdef const int64_t[:] numbers
    cdef bint has_numbers, step

    def __cinit__(self, column):
        cdef Py_ssize_t place
        if isinstance(column, str):
            self.terms, self.rows = [column], -1
        elif isinstance(column, list):
            self.terms, self.rows, self.step = column, len(column), 1
        else:
            self.terms, self.numbers = column if isinstance(column, tuple) else (None, column)
            self.rows, self.has_numbers = self.numbers.shape[0], True
        if self.terms is not None:
            self.texts = <Text*>PyMem_Malloc(len(self.terms) * sizeof(Text))
            if self.texts == NULL:
                raise MemoryError()
            for place, term in enumerate(<list>self.terms):
                self.texts[place].start = PyUnicode_AsUTF8AndSize(term, &self.texts[place].length)

    def __dealloc__(self):
        PyMem_Free(self.texts)

    cdef Py_ssize_t size(self, Py_ssize_t rows) noexcept:
        if self.rows == -1:
            return rows * self.texts[0].length
        cdef Py_ssize_t row, size = 0
        for row in range(rows):
            size += digits(self.numbers[row]) if self.texts == NULL else self.text(row).length
        return size

    cdef inline char* write(self, Py_ssize_t row, char* target) noexcept:
        cdef Text text
        if self.texts != NULL:
            text = self.text(row)[0]
            if text.length == 1:
                target[0] = text.start[0]
            else:
                memcpy(target, text.start, text.length)
            return target + text.length
        cdef uint64_t count = self.numbers[row]
        cdef int place, length = digits(count)
        for place in reversed(range(length)):
            target[place], count = c'0' + count % 10, count // 10
        return target + length

    cdef inline Text* text(self, Py_ssize_t row) noexcept:
        return &self.texts[self.numbers[row] if self.has_numbers else row * self.step]


cdef inline int digits(uint64_t count) noexcept:
    cdef int length = 1
    while count >= 10:
        count, length = count // 10, length + 1
    return length
