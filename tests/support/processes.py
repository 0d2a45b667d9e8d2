"""Populations of simulated rows, whose law, sizes and correlation between bands are known."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import ndtr, softmax

from raolab.core import PopulationClassifier, exp_map
from raolab.core.populations.clustering import cluster
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.samples import Samples
from raolab.core.populations.study import ModelOptions, Study

#: Each turns standard normal rows into rows of its own law.
LAWS = {
    "normal": lambda z: z,
    "exponential": lambda z: -np.log(ndtr(-z)),
    "log-normal": np.exp,
    "t₃": lambda z: np.interp(z, _NORMAL, _T3),
    "counts": lambda z: np.searchsorted(stats.poisson.cdf(range(30), 2), ndtr(z)).astype(float),
}
_NORMAL = np.linspace(-7, 7, 2801)
_T3 = stats.t.ppf(ndtr(_NORMAL), 3)


def correlated(rng, count, bands, correlation):
    shared, own = rng.normal(size=(count, 1)), rng.normal(size=(count, bands))
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own


def populations(
    rng, labels, *, law="normal", n=30, bands=1, correlation=0.0, shift=0.0, scale=1.0, rows=True
):
    """A population for each label, of a size drawn from `n`.

    `shift` and `scale` move its rows, and may hold a value for each population. Without `rows`
    it is a summary.
    """
    labels = np.asarray(labels)
    sizes = rng.choice(np.atleast_1d(n), len(labels))
    shift, scale = (np.broadcast_to(each, labels.shape).repeat(sizes) for each in (shift, scale))
    values = LAWS[law](correlated(rng, sizes.sum(), bands, correlation))
    parts = np.split(values * scale[:, None] + shift[:, None], np.cumsum(sizes)[:-1])
    points = np.array([[part.mean(axis=0), part.std(axis=0)] for part in parts]).swapaxes(1, 2)
    sizes = np.tile(sizes[:, None].astype(float), bands)
    return PopulationSet(
        keys=pd.DataFrame({"batch": np.arange(len(labels)).astype(str)}),
        bands=tuple(f"x{band}" for band in range(bands)),
        points=points,
        classes=tuple(f"class {k}" for k in range(labels.max() + 1)),
        labels=labels,
        sizes=sizes,
        effective_sizes=sizes,
        samples=Samples.of(parts) if rows else None,
    )


def classes_in_bands(rng, counts, *, bands=10, correlation=0.9, gap=0.8):
    """Points and labels of classes whose centres are `gap` dispersions apart in every band."""
    labels = np.repeat(np.arange(len(counts)), counts)
    across, up = (correlated(rng, len(labels), bands, correlation) for _ in range(2))
    return exp_map((0, 1), 0.2 * np.stack([across + gap * labels[:, None], up], axis=-1)), labels


def cluster_count(rng, count, processes=1, gap=0.0, *, sized=True, **options):
    """How many clusters are found among processes whose rows lie `gap` apart."""
    shift = gap * (np.arange(count) % processes)
    drawn = populations(rng, np.full(count, UNLABELLED), shift=shift, **options)
    varies = (drawn.points[..., 1] > 0).all(axis=1)
    sizes = drawn.sizes[varies] if sized else None
    return len(cluster(drawn.points[varies], sizes=sizes).weights)


def overconfidence(rng, rule, counts, tested=2000, **options):
    """Mean confidence less accuracy on new populations: of the rule alone, and as calibrated."""
    points, labels = classes_in_bands(rng, counts, **options)
    new, truth = classes_in_bands(rng, np.array(counts) * tested // sum(counts), **options)
    model = PopulationClassifier(rule, priors="frequency")
    model.fit(points.reshape(len(points), -1), labels)
    own = softmax(model.model_.scores(new) + np.log(model.class_prior_), axis=1)
    both = own, model.predict_proba(new.reshape(len(new), -1))
    return [p.max(axis=1).mean() - (p.argmax(axis=1) == truth).mean() for p in both]


def alarm_rates(rng, each, scale=1.0, *, drift=0.0, sd_drift=0.0, **options):
    """The shares flagged at 1 % in two classes of five bands: of those fitted to, and of new ones.

    The new ones' rows are multiplied by `scale`. From batch to batch, the true mean has the
    standard deviation `drift`, and the true ln σ has `sd_drift`.
    """

    def batches(count, scale):
        labels = np.arange(count) % 2
        shift = 50 * labels + (rng.normal(0, drift, count) if drift else 0)
        scale = scale * (rng.lognormal(0, sd_drift, count) if sd_drift else 1)
        return populations(rng, labels, shift=shift, scale=scale, bands=5, **options)

    study = Study.fit(batches(2 * each, 1.0), ModelOptions("riemannian"))
    both = study.predict(), study.predict(batches(400, scale))
    return [(predicted.odd_p_values < 0.01).mean() for predicted in both]
