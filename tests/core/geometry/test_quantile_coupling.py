import numpy as np
import pytest
from scipy.stats import norm

from raolab.core.geometry.quantile_coupling import matched_quantiles


def test_matched_values_have_the_same_share_below_them():
    points = np.array([[-2, 0.7], [1.5, 1.6]])
    for point, values in zip(points, matched_quantiles(points, 5), strict=True):
        assert norm.cdf(values, *point) == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9])
