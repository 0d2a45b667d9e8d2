"""Cells that stand for something else: codes for a missing value, and results past a limit."""

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask

#: A result that is known only to lie below or above a number, as "<0.05" is.
PAST_LIMIT = r"^([<>]=?|[≤≥])\s*[-−]?[\d.,]*\d"
#: A result that is said in words to lie below a detection limit, which may follow in brackets.
NOT_DETECTED = (
    r"(?i)^(<\s*[a-z.]{2,6}|(<\s*)?(n\.?d\.?|n\.n\.|b[dq]l|[bl]?lo[dq]|m?dl|not detected|"
    r"non-?detect|trace))\s*(\(.*\))?$"
)

_NINES = [float("9" * n + tail) for n in range(2, 11) for tail in ("", ".9", ".99", ".999")]
_OTHERS = [888, 8888, 7777, 998, 9998, 6999, 32767, 32768, 65535, 2**31 - 1]
_FILL_VALUES = [1e20, 1e30, 1e31, 1e35, 1e36, 9.96921e36, 9.9e37, 1e38, 3.4e38, 3.4028235e38]
_EITHER_SIGN = np.array([*_NINES, *_OTHERS, *_FILL_VALUES])
_CODES = np.sort([*_EITHER_SIGN, *-_EITHER_SIGN, -9, -9.9, -9.99, -9.999, -999.25])


def _look_like_codes(values: Floats) -> Mask:
    """A value that was stored in single precision is still its code."""
    nearest = _CODES[np.searchsorted((_CODES[1:] + _CODES[:-1]) / 2, values)]
    return np.asarray(np.abs(values - nearest) <= 1e-6 * np.abs(nearest))


def missing_codes(values: Floats) -> Indices:
    """The rows that hold a customary code, such as −999, far from all other values."""
    sample = values[:: max(len(values) // 5000, 1)]
    usual = sample[(np.abs(sample) < 1e150) & ~_look_like_codes(sample)]
    low, middle, high = np.quantile(usual, [0.01, 0.5, 0.99]) if len(usual) else (0.0, 0.0, 0.0)
    width = high - low if high > low and len(usual) >= 5 else np.inf
    # Where nothing else is negative, a negative code stands out however wide the values are.
    below = max(min(low - width, 2 * low), -98.0 if low >= 0 else -np.inf)
    rows = np.flatnonzero((values < below) | (values > max(high + 1.5 * width, 2 * high)))
    coded = _look_like_codes(far := values[rows])
    others, found = far[~coded], []
    for code, count in zip(*np.unique(far[coded], return_counts=True), strict=True):
        alone = not (np.abs(others - code) < abs(code - middle) / 2).any()
        # One 99 may well be measured, and many prices end in nines.
        genuine = code > 0 and ((code < 100 and count == 1) or _end_in_nine(usual))
        if alone and not genuine:
            found.append(code)
    return rows[np.isin(far, found)]


def _end_in_nine(values: Floats) -> bool:
    some = np.unique(values)[-50:]
    return 2 * sum(f"{value:.6g}".endswith("9") for value in some) > len(some)
