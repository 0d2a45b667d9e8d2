"""Values computed from the generators alone, by quadrature in 32 digits."""

import json
from pathlib import Path

import numpy as np
import pytest

from raolab.core.elliptical.directions import CIG, FULL, move
from raolab.core.elliptical.distributions import LAWS
from raolab.core.elliptical.families import FAMILIES
from raolab.core.elliptical.model import Estimate, Model, squared_distance
from raolab.core.elliptical.scores import Scores

CASES = json.loads(Path(__file__).with_name("elliptical-values.json").read_text("utf-8"))["cases"]


def law_of(family, given):
    return LAWS[family.key](given["mu"], given["Sigma"], given["beta"])


def log_density(family, given):
    return {"log_p": law_of(family, given).logpdf(given["x"]).item()}


def constants(family, given):
    found = family.information(np.asarray(float(given["beta"])), given["m"])
    return {
        "log_c": family.log_normaliser(given["beta"], given["m"]),
        "I_mu": found.loc,
        "I_1": found.traceless,
        "I_2": found.trace,
        "I_s": found.scale,
        "I_b": found.shape,
        "C": found.coupling,
        "J": found.free_shape,
        "lambda": found.slowest_rate,
    }


def phi_difference(family, given):
    after, before = (family.phi(given[key], given["m"]) for key in ("beta_to", "beta_from"))
    return {"phi_to_minus_phi_from": after - before}


def distance(family, given):
    reference = Estimate.of(law_of(family, given["reference"]))

    def moved(*keys, full=False):
        other = law_of(family, given["reference"] | {key: given["estimate"][key] for key in keys})
        return squared_distance(Model(family, 3), reference, Estimate.of(other), full=full)

    return {f"d2_{key}": moved(key) for key in given["estimate"]} | {
        "d2_componentwise": moved(*given["estimate"]),
        "d2_full": moved(*given["estimate"], full=True),
    }


def online_step(family, given):
    model = Model(family, 3, beta=given["beta"] if given["mode"] == "known_beta" else None)
    start, gradient = Estimate.of(law_of(family, given)), CIG if given["mode"] == "cig" else FULL
    direction = gradient(Scores(model, start, np.array([given["x"]])))
    end = move(model, start, direction, given["eta"])
    return {"mu": end.loc, "Sigma": end.scatter, "beta": end.beta}


def mixture(family, given):
    """Components are a leading axis."""
    laws = map(LAWS[family.key], given["mu"], given["Sigma"], given["beta"])
    components = Estimate.stack([Estimate.of(law) for law in laws])
    logs = Scores(Model(family, 3), components, np.array([given["x"]])).log_density[:, 0]
    parts = given["w"] * np.exp(logs)
    return {"log_f": np.log(parts.sum()), "responsibilities": parts / parts.sum()}


def moments(family, given):
    return {
        "covariance_factor": family.covariance_factor(given["beta"], given["m"]),
        "kurtosis": family.kurtosis(given["beta"], given["m"]),
    }


KINDS = (log_density, constants, phi_difference, distance, online_step, mixture, moments)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_value(case):
    compute = {kind.__name__: kind for kind in KINDS}[case["kind"]]
    found = compute(FAMILIES[case["inputs"]["family"].replace("_", "-")], case["inputs"])
    for key, value in case["values"].items():
        np.testing.assert_allclose(found[key], value, rtol=1e-9, atol=1e-12, err_msg=key)
