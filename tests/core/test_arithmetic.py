import math

import numpy as np
import pytest

from raolab.core.arithmetic import evaluate, is_close, names_in, typed_number
from raolab.core.errors import InputError


def test_formulas_agree_with_numpy():
    for m, s in np.random.default_rng(0).uniform(0.1, 3, (20, 2)):
        found = evaluate(
            "log(s) + (1 + m^2) / (2 × s²) − 1/2 - -pair.d", {"m": m, "s": s, "pair.d": 3}
        )
        assert found == pytest.approx(np.log(s) + (1 + m**2) / (2 * s**2) + 2.5)
    assert evaluate("-2^2") == -4
    assert evaluate("2^3^2") == 512
    assert names_in("sqrt(pair.d) * pi + m") == {"pair.d", "m"}


@pytest.mark.parametrize(
    "formula",
    [
        *("__import__('os')", "(1).real", "[1]", "'a'", "x", "abs", "True", "1j", "lambda: 1"),
        *("9^9^9^9", "1/0", "log(-1)", "sqrt()", "max(1)", "", "2x", "1" * 400, "1e999", "\0"),
    ],
)
def test_anything_else_is_refused(formula):
    with pytest.raises(InputError):
        evaluate(formula)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("0,443", 0.443), (" −1.5 ", -1.5), ("44,3 %", 0.443), ("1e-3", 0.001), (".5", 0.5)),
        *(("1/4", 0.25), ("sqrt(2)", math.sqrt(2)), ("1,5", 1.5), ("08", 8), ("2.", 2)),
    ],
)
def test_answers_as_people_type_them(text, value):
    assert typed_number(text) == pytest.approx(value)


def test_a_comma_that_may_part_thousands_is_asked_about():
    with pytest.raises(InputError, match="decimal mark"):
        typed_number("1,307")


def test_the_edge_of_a_tolerance_counts():
    assert is_close(0.31, 0.3, 0.01, relative=False)
    assert not is_close(0.3101, 0.3, 0.01, relative=False)
    assert is_close(-101, -100, 0.01, relative=True)
    assert not is_close(1.02, 1, 0.01, relative=True)
