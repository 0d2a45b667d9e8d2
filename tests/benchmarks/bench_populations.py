"""DistributionClassifier against a random forest and pyRiemann, on identical grouped folds.

The tables are populations/*.csv.gz in the data folder. Each has a row a measurement, the columns
population, label and group, and a column for each channel.
"""

import time

import numpy as np
import pandas as pd
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline

from raolab.core import DistributionClassifier
from raolab.core.populations.feature_baselines import features
from raolab.core.populations.samples import Samples
from raolab.core.steps import finish
from support.peak import peak_bytes
from support.results import Result


def blend(X, y, groups, new):
    return DistributionClassifier().fit(X, y, groups).predict_proba(new)


def forest(X, y, _groups, new):
    known, new = (finish(features(Samples.of(each))) for each in (X, new))
    return RandomForestClassifier(200, random_state=0).fit(known, y).predict_proba(new)


def pyriemann(X, y, _groups, new):
    """Its tangent space with logistic regression. Shrinkage keeps constant channels usable."""
    known, new = (
        np.concatenate([Covariances("oas").transform(rows.T[None]) for rows in each])
        for each in (X, new)
    )
    model = make_pipeline(TangentSpace(), LogisticRegression(max_iter=1000))
    return model.fit(known, y).predict_proba(new)


def held_out(method, X, y, groups):
    """The accuracy in per cent, the calibration error in five bins, and the CPU time."""
    chances, began = np.zeros((len(y), y.max() + 1)), time.process_time()
    for train, test in StratifiedGroupKFold(
        min(5, len(set(groups))), shuffle=True, random_state=0
    ).split(y, y, groups):
        known, new = ([X[at] for at in each] for each in (train, test))
        chances[np.ix_(test, np.unique(y[train]))] = method(known, y[train], groups[train], new)
    right, confidence = chances.argmax(axis=1) == y, chances.max(axis=1)
    gaps = np.bincount(np.minimum(5 * confidence, 4).astype(int), confidence - right)
    return 100 * right.mean(), np.abs(gaps).sum() / len(y), time.process_time() - began


def read(path):
    table = pd.read_csv(path)
    grouped = table.groupby("population")
    channels = table.drop(columns=["population", "label", "group"]).to_numpy(float)
    labels, groups = (pd.factorize(grouped[x].first(), sort=True)[0] for x in ("label", "group"))
    return [channels[rows] for rows in grouped.indices.values()], labels, groups


def real_tables(paths):
    found = []
    for path in paths:
        name, table = path.name.partition(".")[0], read(path)
        ours, trees, tangent = (held_out(each, *table) for each in (blend, forest, pyriemann))
        found.append([ours, trees, tangent])
        yield Result(f"{name}: accuracy", ours[0], "%")
        yield Result(
            f"{name}: lead over the forest's {trees[0]:.1f} %", ours[0] - trees[0], "points", -1.5
        )
        yield Result(f"{name}: pyRiemann's", tangent[0], "%")
        yield Result(f"{name}: time over the forest's", ours[2] / trees[2], "×", at_most=0.5)
    ours, trees, tangent = np.mean(found, axis=0)
    yield Result("mean accuracy", ours[0], "%", 84)
    yield Result("mean lead over the forest", ours[0] - trees[0], "points", 3)
    yield Result("mean lead over pyRiemann", ours[0] - tangent[0], "points", 15)
    yield Result(f"mean calibration error (the forest's is {trees[1]:.2f})", ours[1], at_most=0.05)


def without_signal(rng):
    """Ten tables of each kind, with two classes."""
    y, groups, by_size, by_group = np.arange(300) % 2, np.arange(300) // 10, [], []
    for sizes in [(20, 30), (10, 200)] * 5:
        X = [rng.exponential(size=(sizes[label], 3)) for label in y]
        by_size.append(held_out(blend, X, y, np.arange(300))[0])
        X = rng.normal(size=(300, 30, 3)) + rng.normal(size=(30, 1, 3))[groups]
        by_group.append(held_out(blend, X, rng.permutation(y[:30])[groups], groups)[0])
    yield Result("classes that differ only in n (chance is 50)", np.mean(by_size), "%", at_most=53)
    yield Result("labels drawn for each group (chance is 50)", np.mean(by_group), "%", at_most=55)


def growth(rng):
    seconds = []
    for count in (10_000, 100_000):
        y = np.arange(count) % 5
        X = rng.gamma(2 + y[:, None, None], size=(count, 30, 3))
        began = time.process_time()
        blend(X, y, None, X)
        seconds.append(time.process_time() - began)
        yield Result(f"fit and predict {count:,} populations of 30 × 3", seconds[-1], "s")
    yield Result("time for ten times as many", seconds[1] / seconds[0], "×", at_most=11)
    yield Result("peak memory", peak_bytes() / 1e9, "GB", at_most=2)


def run(data):
    if paths := sorted(data.glob("populations/*.csv.gz")) if data else []:
        yield from real_tables(paths)
    else:
        print("  Skipped: the real tables, which need --data with a folder populations")
    rng = np.random.default_rng(0)
    yield from without_signal(rng)
    yield from growth(rng)
