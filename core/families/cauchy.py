"""Cauchy's distributions (median, half the distance between the quartiles)."""

from raolab.core.families.student_t import HeavyTailed


class Cauchy(HeavyTailed):
    name, title, order = "cauchy", "Cauchy", 4
    df, width = 1.0, 2.0


FAMILY = Cauchy
