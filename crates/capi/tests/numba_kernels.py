"""Numba's functions give NumPy's results when faro compiles them."""

import numba
import numba_faro
import numpy as np

compiler = numba_faro.install()


@numba.njit
def escape_counts(points: np.ndarray, limit: int) -> np.ndarray:
    counts = np.zeros(points.size, np.int32)
    for index, point in enumerate(points):
        z = 0j
        while abs(z) < 2 and counts[index] < limit:
            z = z * z + point
            counts[index] += 1
    return counts


@numba.njit
def sorted_norms(rows: np.ndarray) -> np.ndarray:
    if rows.shape[1] == 0:
        raise ValueError("no columns")
    return np.sort(np.sqrt((rows * rows).sum(axis=1)))


points = np.linspace(-2 - 1j, 1 + 1j, 50)
assert (escape_counts(points, 30) == escape_counts.py_func(points, 30)).all()
rows = np.random.default_rng(1).random((40, 33), np.float32)
assert np.allclose(sorted_norms(rows), sorted_norms.py_func(rows))
with np.testing.assert_raises_regex(ValueError, "no columns"):
    sorted_norms(np.zeros((1, 0), np.float32))
assert compiler.compiled >= 2 and not compiler.declined, compiler.declined
