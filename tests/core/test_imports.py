"""What the first figures need loads no large library."""

import subprocess
import sys

import pytest

LIGHT = """
from raolab.core import RiemannianGaussian, cluster
from raolab.core.geometry import charts, coordinates, normal, paths, regions
from raolab.core.populations import population_set, rules
from raolab.core.simulations import centre_descent

points = RiemannianGaussian((0, 1), 0.3).rvs((40, 1), 0)
cluster(points)
for rule in rules.RULES:
    rules.fit_rule(rule, points, (points[:, 0, 0] > 0).astype(int)).scores(points)
"""


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (LIGHT, {"pandas", "pyarrow", "sklearn", "PIL", "scipy.stats"}),
        ("import raolab.core.io.options", {"numpy"}),
        # The command sets the number of BLAS threads, which NumPy reads as it loads.
        ("from raolab.viz.cli import make_parser; make_parser([])", {"numpy"}),
    ],
    ids=["half-plane", "options", "command"],
)
def test_large_libraries_stay_unloaded(code, unwanted):
    check = f"{code}\nimport sys; assert not (loaded := {unwanted} & set(sys.modules)), loaded"
    subprocess.run([sys.executable, "-c", check], check=True)
