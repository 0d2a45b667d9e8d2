from itertools import pairwise

import numpy as np
import pytest
from scipy import optimize, stats

from raolab.core import MGGD, StudentT
from raolab.core.elliptical import states
from raolab.core.elliptical.directions import CIG, FULL, PLAIN, UNGUARDED
from raolab.core.elliptical.families import FAMILIES
from raolab.core.elliptical.model import Estimate, Model, squared_distance
from raolab.core.elliptical.offline import fixed_point, fixed_point_step, moments, offline_cig
from raolab.core.elliptical.online import Batching, Online, plain_sg
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import last

LOC, SCATTER = [1.0, -2.0, 0.5], np.array([[2, 0.5, -0.25], [0.5, 1, 0.25], [-0.25, 0.25, 1.5]])
HEAVY, LIGHT, STUDENT = MGGD(LOC, SCATTER, 0.5), MGGD(LOC, SCATTER, 2), StudentT(LOC, SCATTER, 3)
FITS = {
    "moments": moments,
    "fixed point": lambda model, x: last(fixed_point(model, x)),
    "offline": lambda model, x: last(offline_cig(model, x)),
    "online": lambda model, x: last(Online(model).run(x)),
    "online cig": lambda model, x: last(Online(model, CIG).run(x)),
}
each_law = pytest.mark.parametrize("law", [HEAVY, LIGHT, STUDENT], ids=["heavy", "light", "t"])
each_fit = pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
each_offline = pytest.mark.parametrize("method", [fixed_point, offline_cig])


def model_of(law, **known):
    return Model(FAMILIES[law.family], law.dimension, **known)


def error(law, estimate):
    return squared_distance(model_of(law), Estimate.of(law), estimate)


@each_offline
def test_offline_fits_agree_with_scipy_in_one_dimension(method):
    x = StudentT(3, 4, 2.5).rvs(1001, 0)
    df, loc, scale = stats.t.fit(x[:, 0])
    found = last(method(Model(FAMILIES["student-t"], 1), x)).estimate
    np.testing.assert_allclose(
        [found.beta, found.loc.item(), found.scatter.item()], [df, loc, scale**2], rtol=2e-3
    )


@each_offline
@pytest.mark.parametrize("beta", [0.7, 5])
def test_a_general_optimiser_cannot_improve_an_mggd_fit(method, beta):
    x = MGGD(LOC[:2], SCATTER[:2, :2], beta).rvs(500, 1)
    model = Model(FAMILIES["mggd"], 2)
    state = last(method(model, x))
    law = model.law(state.estimate)

    def cost(p):
        factor = law.factor @ [[np.exp(p[2]), 0], [p[3], np.exp(p[4])]]
        return -MGGD(law.loc + p[:2], factor @ factor.T, law.beta * np.exp(p[5])).logpdf(x).mean()

    assert state.ending == states.CONVERGED
    assert cost(np.zeros(6)) - optimize.minimize(cost, np.zeros(6)).fun < 1e-7


@each_law
@pytest.mark.parametrize("gradient", [FULL, CIG])
def test_armijo_steps_never_raise_the_cost(law, gradient):
    x, model, far = law.rvs(300, 2), model_of(law), MGGD([30, 0, 0], 0.01 * np.eye(3), 1)
    run = offline_cig(model, x, Estimate.of(far), gradient=gradient, budget=25)
    costs = [-model.law(state.estimate).logpdf(x).mean() for state in run]
    assert len(costs) > 3
    assert all(after <= before + 1e-12 for before, after in pairwise(costs))


@pytest.mark.parametrize("far", [1e6, 1e9])
@pytest.mark.parametrize("from_a_gaussian", [False, True])
def test_a_gross_outlier_does_not_strand_an_offline_fit(far, from_a_gaussian):
    law = MGGD(np.zeros(3), np.eye(3), 1)
    x, model = law.rvs(200, 0), model_of(law)
    x[5] = far, far / 2, 0
    found = last(offline_cig(model, x, Estimate.of(law) if from_a_gaussian else None))
    rival = last(fixed_point(model, x))
    ours, theirs = (model.law(state.estimate).logpdf(x).mean() for state in (found, rival))
    assert found.ending == rival.ending == states.ON_BOUND
    assert ours == pytest.approx(theirs, abs=0.01)
    assert np.abs(found.estimate.loc[2]) < 0.5


def test_moments_are_matched():
    x = HEAVY.rvs(2000, 3)
    law = model_of(HEAVY).law(moments(model_of(HEAVY), x).estimate)
    np.testing.assert_allclose(law.covariance, np.cov(x.T, bias=True))
    kurtosis = np.mean(MGGD(x.mean(0), law.covariance, 1).squared_radii(x) ** 2)
    assert FAMILIES["mggd"].kurtosis(law.beta, 3) == pytest.approx(kurtosis)
    assert moments(model_of(STUDENT, beta=2.0), x).ending == states.NO_MOMENTS


@each_law
@pytest.mark.parametrize("known", [True, False])
def test_one_online_pass_is_efficient(law, known):
    runs, n, model = 150, 4000, model_of(law, beta=law.beta if known else None)
    state = last(Online(model).run(law.rvs((runs, n), 4)))
    scaled = n * error(law, state.estimate)
    assert not state.failed.any()
    assert abs(scaled.mean() - model.unknowns) < 4 * np.sqrt(2 * model.unknowns / runs)
    assert stats.kstest(scaled, stats.chi2(model.unknowns).cdf).pvalue > 0.001


def test_the_plain_gradient_is_the_euclidean_one_and_its_baseline_learns():
    x, model, start = STUDENT.rvs(20_000, 5), model_of(STUDENT), StudentT([0, 0, 0], SCATTER, 3)
    slope = optimize.approx_fprime(start.loc, lambda p: StudentT(p, SCATTER, 3).logpdf(x).mean())
    estimate = Estimate.of(start)
    found = estimate.factor @ PLAIN(Scores(model, estimate, x)).loc
    np.testing.assert_allclose(found, slope, atol=1e-6)
    assert error(STUDENT, last(plain_sg(model).run(x)).estimate) < 0.05


@each_law
@each_fit
def test_runs_in_one_array_equal_runs_alone(law, fit):
    x, model = law.rvs((3, 400), 6), model_of(law)
    together = fit(model, x)
    for run in range(3):
        alone = fit(model, x[run])
        assert squared_distance(model, alone.estimate, together.estimate[run]) < 1e-14
        assert together.codes[run] == alone.codes


@each_law
def test_weights_act_as_repeats_and_components_share_the_samples(law):
    x, model, start = law.rvs(300, 7), model_of(law), Estimate.of(law)
    counts = np.random.default_rng(7).integers(0, 4, (2, 300))
    both = fixed_point_step(Scores(model, start.broadcast_to((2,)), x, counts / 7))
    for component, repeats in enumerate(counts):
        alone = fixed_point_step(Scores(model, start, np.repeat(x, repeats, axis=0)))
        assert squared_distance(model, alone, both[component]) < 1e-20


@each_law
@each_fit
@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e6, 0), (1, 1e6), ([1e-9, 1, 1e6], 0)])
def test_units_do_not_matter(law, fit, scale, shift):
    x, model = law.rvs(400, 8), model_of(law)
    plain, other = fit(model, x).estimate, fit(model, as_samples(x * scale + shift)).estimate
    back = Estimate((other.loc - shift) / scale, other.whitener * scale, other.beta)
    assert squared_distance(model, plain, back) < 1e-10


@each_fit
def test_float32_far_from_zero(fit):
    x, model = (9999 + 0.3 * LIGHT.rvs(1000, 9)).astype(np.float32), model_of(LIGHT)
    single, double = (fit(model, as_samples(each)).estimate for each in (x, x.astype(float)))
    assert squared_distance(model, double, single) < 1e-20


@pytest.mark.parametrize("name", ["fixed point", "offline", "online"])
def test_a_student_t_with_no_mean(name):
    law = StudentT(0, 1, 0.7)
    found = FITS[name](model_of(law), as_samples(law.rvs(20_000, 10))).estimate
    assert found.beta == pytest.approx(0.7, abs=0.03)
    assert found.scatter.item() == pytest.approx(1, abs=0.1)


@each_law
@pytest.mark.parametrize("row", [0, 50, 5000])
@pytest.mark.parametrize("value", [1e9, 1e99])
def test_an_online_fit_recovers_from_a_gross_outlier(law, row, value):
    x = law.rvs(50_000, 11)
    x[row, 1] = value
    state = last(Online(model_of(law)).run(x))
    assert state.ending == states.ALL_SEEN
    assert error(law, state.estimate) < 0.01


def test_divergence_freezes_only_its_own_run():
    x, start = LIGHT.rvs((40, 200), 12), Estimate.of(MGGD([0, 0, 0], np.eye(3), 2))
    model = model_of(LIGHT, beta=2.0)
    x[0, 150] = 1e9
    method = Online(model, gain=0.1, safeguards=UNGUARDED, batching=Batching(1, 0))
    run = list(method.run(x, start))
    assert run[-1].failed[0]
    assert not run[-1].failed.all()
    assert all(state.estimate.is_sound().all() for state in run)
    for before, after in pairwise(run):
        assert (after.estimate.loc[after.failed] == before.estimate.loc[after.failed]).all()
    assert not last(Online(model).run(x, start)).failed.any()


@each_offline
def test_endings_are_named(method):
    x = STUDENT.rvs(1000, 13)
    assert last(method(model_of(STUDENT), x, budget=1)).ending == states.BUDGET_USED
    box = np.random.default_rng(13).random((1000, 3))
    assert last(method(model_of(STUDENT), box)).ending == states.ON_BOUND
    x[:300] = LOC
    assert last(method(model_of(STUDENT), x)).ending == states.COLLAPSED
    x[:, 2] = x[:, 1]
    assert last(method(model_of(HEAVY), x[300:])).ending == states.COLLAPSED


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 2, 3], [4, 5, 6]], "at least 4 rows"),
        ([[1, 7], [2, 7], [4, 7]], "Column 2 is constant"),
        ([[7], [7], [7]], "Column 1 is constant"),
        ([[1, 5, 1], [2, 3, 2], [4, 9, 4], [8, 1, 8]], "Columns 1, 3 repeat"),
        ([[1, 2], [np.nan, 1], [0, 0]], "Row 2 of column 1"),
        ([1, 2, 3], "table"),
    ],
)
def test_samples_without_a_scatter_are_refused(rows, cause):
    with pytest.raises(ValueError, match=cause):
        as_samples(rows)


def test_an_outlier_or_a_late_change_is_no_reason_to_refuse():
    x = HEAVY.rvs(3000, 14)
    x[:2500, 0], x[7] = 1, 1e12
    assert as_samples(x).shape == x.shape


def test_a_location_of_infinite_information_is_refused():
    with pytest.raises(ValueError, match="cannot be estimated"):
        Model(FAMILIES["mggd"], 1, beta=0.25)
    model = Model(FAMILIES["mggd"], 1, np.zeros(1), 0.2)
    assert last(fixed_point(model, MGGD(0, 1, 0.2).rvs(500, 15))).ending == states.CONVERGED
