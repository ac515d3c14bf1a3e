"""Distances between two lists of sparse vectors, and the cheapest way to pair the lists."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY

import numpy as np


def squared_distances(
    const long long[::1] starts not None,
    const long long[::1] keys not None,
    const double[::1] values not None,
    Py_ssize_t first_count,
):
    """From each of the first vectors to each of the rest.

    Vector i has the `values` from `starts[i]` to `starts[i + 1]`, at ascending `keys`.
    """
    cdef Py_ssize_t count = starts.shape[0] - 1
    cdef Py_ssize_t row, column, left, right
    cdef double total, gap
    cdef bint in_left, in_right
    steps = np.diff(starts, prepend=0, append=keys.shape[0])
    if not 0 <= first_count <= count or keys.shape[0] != values.shape[0] or steps.min() < 0:
        raise ValueError("These arrays do not describe sparse vectors.")
    result = np.empty((first_count, count - first_count))
    cdef double[:, ::1] distances = result
    for row in range(first_count):
        PyErr_CheckSignals()
        for column in range(first_count, count):
            left, right, total = starts[row], starts[column], 0
            while left < starts[row + 1] and right < starts[column + 1]:
                in_left, in_right = keys[left] <= keys[right], keys[right] <= keys[left]
                gap = in_left * values[left] - in_right * values[right]
                total += gap * gap
                left += in_left
                right += in_right
            for left in range(left, starts[row + 1]):
                total += values[left] * values[left]
            for right in range(right, starts[column + 1]):
                total += values[right] * values[right]
            distances[row, column - first_count] = total
    return result


def cheapest_assignment(const double[:, ::1] cost not None):
    """A different column for each row, at the least total cost: the Hungarian method.

    SciPy has it too, but takes longer to import than PhyloNet takes for a whole comparison.
    """
    cdef Py_ssize_t rows = cost.shape[0], columns = cost.shape[1]
    if rows > columns:
        raise ValueError("There are more rows than columns.")
    if not np.all(np.abs(cost) < 1e150):
        raise ValueError("The costs must be far from overflow.")
    # The extra column is where the path of each new row starts.
    cdef Py_ssize_t[::1] row_of = np.full(columns + 1, -1, dtype=np.intp)
    cdef Py_ssize_t[::1] came_from = np.zeros(columns + 1, dtype=np.intp)
    cdef unsigned char[::1] reached = np.zeros(columns + 1, dtype=np.uint8)
    cdef double[::1] row_price = np.zeros(rows)
    cdef double[::1] column_price = np.zeros(columns + 1)
    cdef double[::1] slack = np.zeros(columns + 1)
    cdef Py_ssize_t new_row, row, column, current, nearest
    cdef double step, reduced
    for new_row in range(rows):
        PyErr_CheckSignals()
        row_of[columns] = new_row
        current = columns
        slack[:] = INFINITY
        reached[:] = False
        while row_of[current] >= 0:
            reached[current] = True
            row = row_of[current]
            step, nearest = INFINITY, 0
            for column in range(columns):
                if reached[column]:
                    continue
                reduced = cost[row, column] - row_price[row] - column_price[column]
                if reduced < slack[column]:
                    slack[column], came_from[column] = reduced, current
                # Ties abound, and a free column ends the path at once.
                if slack[column] < step or (slack[column] == step and row_of[column] < 0):
                    step, nearest = slack[column], column
            for column in range(columns + 1):
                if reached[column]:
                    row_price[row_of[column]] += step
                    column_price[column] -= step
                else:
                    slack[column] -= step
            current = nearest
        while current != columns:
            row_of[current] = row_of[came_from[current]]
            current = came_from[current]
    return np.argsort(row_of[:columns])[columns - rows:].tolist()
