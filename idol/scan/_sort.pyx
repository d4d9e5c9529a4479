"""Radix-sorts rows by group, hash and tag. numpy has no fast sort that carries other columns along.

One pass cuts the rows into buckets that fit the processor's cache. Each is then ordered by the leading bits of
its hashes, which leaves an insertion sort almost nothing to do.
"""

from libc.stdint cimport UINT64_MAX, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memmove, memset

from idol.scan._native cimport Row, bit_length, prefetch

import numpy as np

from idol.scan.rows import COUNT_BITS, MAX_SINGLE_LINKS, OnDuplicate

cdef int ADD_VALUES = OnDuplicate.ADD_VALUES, BUNDLE = OnDuplicate.BUNDLE, KEEP_ALL = OnDuplicate.KEEP_ALL
cdef uint64_t COUNT_MASK = 2**COUNT_BITS - 1, MAX_SINGLES = MAX_SINGLE_LINKS

cdef enum:
    INSERTION_SORT_ROWS = 16
    # A row's place in a small bucket, and two digits of its key, fit in 32 bits.
    PLACE_BITS = 12
    DIGIT_BITS = 10
    SMALL_ROWS = 1 << PLACE_BITS
    # Buckets are cut to about this size.
    BUCKET_BITS = 11


# Output is written over the rows, always behind those that are still unsorted.
cdef struct Output:
    Row* end
    int on_duplicate


cdef struct Span:
    const Row* start
    const Row* stop


# The least and the greatest key of some rows.
cdef struct Bounds:
    uint64_t least
    uint64_t most


def sort_rows(array, const uint32_t[::1] ranks, int on_duplicate):
    """Sort in place, with groups in the order of `ranks`. Return the start of the array, which holds the result."""
    if len(array) == 0:
        return array
    cdef Row[::1] rows = array, spare = np.empty_like(array)
    cdef int64_t[::1] stops = np.zeros(ranks.shape[0] + 1, np.int64)
    cdef Py_ssize_t i, stretches, start = 0, count = rows.shape[0]
    cdef Output output = Output(&rows[0], on_duplicate)
    cdef Row[::1] heads
    if on_duplicate == KEEP_ALL and 3 * (stretches := count_stretches(&rows[0], count)) < count:
        heads = np.empty_like(array, shape=stretches + 1)
        with nogil:
            sort_stretches(&rows[0], &spare[0], &heads[0], count, stretches)
        return array
    with nogil:
        if is_one_group(&rows[0], count):
            sort_group(&rows[0], &spare[0], count, False, &output)
        else:
            for i in range(count):
                stops[ranks[rows[i].group] + 1] += 1
            for i in range(ranks.shape[0]):
                stops[i + 1] += stops[i]
            for i in range(count):
                spare[stops[ranks[rows[i].group]]] = rows[i]
                stops[ranks[rows[i].group]] += 1
            for i in range(ranks.shape[0]):
                sort_group(&spare[0] + start, &rows[0] + start, stops[i] - start, False, &output)
                start = stops[i]
    return array[:output.end - &rows[0]]


def merge_runs(list runs, int on_duplicate):
    """Merge sorted rows, all of one group, into a new array. No run may be empty.

    A bucket is a slice of each run, so it is gathered straight into the cache.
    """
    cdef Py_ssize_t i, count = sum(map(len, runs)), run_count = len(runs)
    cdef Row[::1] merged = np.empty(count, runs[0].dtype), bucket = np.empty(count, runs[0].dtype)
    cdef uint64_t[:, ::1] memory = np.empty((run_count, 2), np.uint64)
    cdef Span* spans = <Span*>&memory[0, 0]
    cdef const Row[::1] run
    cdef uint64_t least = UINT64_MAX, most = 0, number
    for i, run in enumerate(runs):
        spans[i] = Span(&run[0], &run[0] + run.shape[0])
        least, most = min(least, run[0].hash), max(most, run[run.shape[0] - 1].hash)
    cdef int shift = max(0, bit_length(most - least) - max(bit_length(count) - BUCKET_BITS + 1, 1))
    cdef Output output = Output(&merged[0], on_duplicate)
    cdef const Row* row
    with nogil:
        for number in range(((most - least) >> shift) + 1):
            count = 0
            for i in range(run_count):
                row = spans[i].start
                while row < spans[i].stop and (row.hash - least) >> shift == number:
                    prefetch(row + 32)
                    bucket[count] = row[0]
                    count, row = count + 1, row + 1
                spans[i].start = row
            sort_bucket(&bucket[0], output.end, count, False, least + (number << shift), shift, &output)
    return merged.base[:output.end - &merged[0]]


def lower_bound(const Row[::1] rows, const uint32_t[::1] ranks, uint32_t group, uint64_t hash):
    """Binary search: the index of the first row at or after this group and hash."""
    cdef Py_ssize_t middle, low = 0, high = rows.shape[0]
    while low < high:
        middle = (low + high) // 2
        if rows[middle].hash < hash if rows[middle].group == group else ranks[rows[middle].group] < ranks[group]:
            low = middle + 1
        else:
            high = middle
    return low


cdef void sort_stretches(Row* rows, Row* spare, Row* heads, Py_ssize_t count, Py_ssize_t stretches) noexcept nogil:
    """Most files keep a subject's triples together, so sort one row for each stretch of equal hashes."""
    cdef Py_ssize_t i, used = 0, done = 0
    cdef Output output = Output(heads, KEEP_ALL)
    for i in range(count):
        # The next row overwrites one that begins no stretch. That is cheaper than a branch.
        heads[used].hash, heads[used].value = rows[i].hash, i
        used += i == 0 or rows[i].hash != rows[i - 1].hash
    heads[stretches].value = count
    for i in range(stretches):
        heads[i].tag = heads[i + 1].value - heads[i].value
    sort_group(heads, spare, stretches, False, &output)
    memcpy(spare, rows, count * sizeof(Row))
    for i in range(stretches):
        prefetch(spare + heads[min(i + 8, stretches)].value)
        memcpy(rows + done, spare + heads[i].value, heads[i].tag * sizeof(Row))
        done += heads[i].tag


cdef Py_ssize_t count_stretches(const Row* rows, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i, stretches = 1
    for i in range(1, count):
        stretches += rows[i].hash != rows[i - 1].hash
    return stretches


cdef bint is_one_group(const Row* rows, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i = 1
    while i < count and rows[i].group == rows[0].group:
        i += 1
    return i == count


cdef inline uint64_t key_of(const Row* row, bint by_tag) noexcept nogil:
    return row.tag if by_tag else row.hash


cdef inline Bounds bounds_of(const Row* rows, Py_ssize_t count, bint by_tag) noexcept nogil:
    cdef Bounds bounds = Bounds(key_of(rows, by_tag), key_of(rows, by_tag))
    cdef Py_ssize_t i
    for i in range(count):
        bounds.least = min(bounds.least, key_of(&rows[i], by_tag))
        bounds.most = max(bounds.most, key_of(&rows[i], by_tag))
    return bounds


cdef void sort_group(Row* rows, Row* spare, Py_ssize_t count, bint by_tag, Output* output) noexcept nogil:
    """Sort by hash and tag, or only `by_tag`. `spare` has room for as many rows."""
    if count <= INSERTION_SORT_ROWS:
        emit(rows, count, output)
        return
    cdef Bounds bounds = bounds_of(rows, count, by_tag)
    if bounds.least == bounds.most:
        if by_tag or output.on_duplicate == KEEP_ALL:
            emit(rows, count, output)
        else:
            sort_group(rows, spare, count, True, output)
    elif count <= SMALL_ROWS:
        sort_small(rows, spare, count, by_tag, bounds.least, bit_length(bounds.most - bounds.least), output)
    else:
        sort_large(rows, spare, count, by_tag, bounds, output)


cdef void sort_large(Row* rows, Row* spare, Py_ssize_t count, bint by_tag, Bounds bounds, Output* output) noexcept nogil:
    """One MSD radix pass into `spare`, and then each bucket on its own."""
    cdef uint32_t stops[(1 << DIGIT_BITS) + 1]
    cdef int bits = min(<int>DIGIT_BITS, max(bit_length(count) - BUCKET_BITS + 1, 4))
    cdef int shift = max(0, bit_length(bounds.most - bounds.least) - bits)
    cdef Py_ssize_t i, bucket, start = 0, buckets = ((bounds.most - bounds.least) >> shift) + 1
    memset(stops, 0, (buckets + 1) * sizeof(uint32_t))
    for i in range(count):
        stops[((key_of(&rows[i], by_tag) - bounds.least) >> shift) + 1] += 1
    for i in range(buckets):
        stops[i + 1] += stops[i]
    for i in range(count):
        bucket = (key_of(&rows[i], by_tag) - bounds.least) >> shift
        start = stops[bucket]
        stops[bucket] = start + 1
        spare[start] = rows[i]
        # The processor cannot foresee the writes of so many buckets.
        prefetch(spare + start + 4)
    start = 0
    for i in range(buckets):
        sort_bucket(spare + start, rows + start, stops[i] - start, by_tag, bounds.least + (<uint64_t>i << shift), shift, output)
        start = stops[i]


cdef void sort_bucket(Row* rows, Row* spare, Py_ssize_t count, bint by_tag, uint64_t least, int width, Output* output) noexcept nogil:
    """Each key, less `least`, fits in `width` bits."""
    if INSERTION_SORT_ROWS < count <= SMALL_ROWS and width:
        sort_small(rows, spare, count, by_tag, least, width, output)
    else:
        sort_group(rows, spare, count, by_tag, output)


cdef void sort_small(Row* rows, Row* spare, Py_ssize_t count, bint by_tag, uint64_t least, int width, Output* output) noexcept nogil:
    """Copy the rows to `spare` in the order of their leading bits. Many that agree in those are sorted again."""
    cdef uint32_t order[SMALL_ROWS]
    order_by_leading_bits(rows, count, by_tag, least, width, order)
    cdef Py_ssize_t i, start, done = 0
    for i in range(count):
        spare[i] = rows[order[i] & SMALL_ROWS - 1]
    i = INSERTION_SORT_ROWS
    while i < count:
        start = i - INSERTION_SORT_ROWS
        i += 1
        if order[start] ^ order[i - 1] < SMALL_ROWS:
            while i < count and order[start] ^ order[i] < SMALL_ROWS:
                i += 1
            emit(spare + done, start - done, output)
            sort_group(spare + start, rows + start, i - start, by_tag, output)
            done = i
            i += INSERTION_SORT_ROWS
    emit(spare + done, count - done, output)


cdef void order_by_leading_bits(const Row* rows, Py_ssize_t count, bint by_tag, uint64_t least, int width, uint32_t* order) noexcept nogil:
    """Give each row's `leading bits << PLACE_BITS | place`, sorted by two LSD radix passes."""
    cdef uint32_t other[SMALL_ROWS]
    cdef uint16_t low[1 << DIGIT_BITS]
    cdef uint16_t high[1 << DIGIT_BITS]
    cdef int bits = min(<int>DIGIT_BITS, bit_length(count) - 1)
    cdef int shift = max(0, width - 2 * bits)
    cdef uint32_t key, digit, low_sum = 0, high_sum = 0, mask = (1 << bits) - 1
    cdef Py_ssize_t i
    memset(low, 0, sizeof(uint16_t) << bits)
    memset(high, 0, sizeof(uint16_t) << bits)
    for i in range(count):
        key = (key_of(&rows[i], by_tag) - least) >> shift
        order[i] = key << PLACE_BITS | i
        low[key & mask] += 1
        high[key >> bits] += 1
    for i in range(mask + 1):
        low[i], low_sum = low_sum, low_sum + low[i]
        high[i], high_sum = high_sum, high_sum + high[i]
    for i in range(count):
        digit = order[i] >> PLACE_BITS & mask
        other[low[digit]] = order[i]
        low[digit] += 1
    for i in range(count):
        digit = other[i] >> PLACE_BITS + bits
        order[high[digit]] = other[i]
        high[digit] += 1


cdef void emit(Row* rows, Py_ssize_t count, Output* output) noexcept nogil:
    """Insertion-sort nearly sorted rows, merge duplicates, and append them to the output."""
    cdef Py_ssize_t i, j
    cdef Row row
    cdef bint uses_tags = output.on_duplicate != KEEP_ALL, has_duplicates = False
    for i in range(1, count):
        if comes_before(&rows[i], &rows[i - 1], uses_tags):
            row, j = rows[i], i
            while j > 0 and comes_before(&row, &rows[j - 1], uses_tags):
                rows[j] = rows[j - 1]
                j -= 1
            rows[j] = row
            has_duplicates |= j > 0 and are_equal(&row, &rows[j - 1])
        else:
            has_duplicates |= are_equal(&rows[i], &rows[i - 1])
    if not (uses_tags and has_duplicates):
        if output.end != rows:
            memmove(output.end, rows, count * sizeof(Row))
        output.end += count
        return
    cdef Row* end = output.end
    i = 0
    while i < count:
        j = i + 1
        while j < count and are_equal(&rows[j], &rows[i]):
            j += 1
        end[0] = rows[i]
        end += 1 if j == i + 1 else merge_duplicates(end, rows + i, j - i, output.on_duplicate)
        i = j
    output.end = end


cdef inline bint comes_before(const Row* a, const Row* b, bint uses_tags) noexcept nogil:
    return (a.hash < b.hash) | uses_tags & (a.hash == b.hash) & (a.tag < b.tag)


cdef inline bint are_equal(const Row* a, const Row* b) noexcept nogil:
    return (a.hash == b.hash) & (a.tag == b.tag)


cdef inline Py_ssize_t merge_duplicates(Row* joined, Row* rows, Py_ssize_t count, int on_duplicate) noexcept nogil:
    """Merge equal rows into `joined`, which already holds the first. Return the resulting row count."""
    cdef Py_ssize_t i
    cdef uint64_t value, total = 0
    if on_duplicate == ADD_VALUES:
        for i in range(1, count):
            joined.value += rows[i].value
    elif on_duplicate == BUNDLE and joined.value:
        for i in range(count):
            value = rows[i].value
            total += value & ~COUNT_MASK | 2 if value & 1 else value
        if total & COUNT_MASK <= 2 * MAX_SINGLES:
            memmove(joined, rows, count * sizeof(Row))
            return count
        joined.value = total
    return 1
