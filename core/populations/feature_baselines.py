"""Ordinary classifiers from scikit-learn, on the features that an analyst would try first.

They stand beside the rules in cross-validation. scikit-learn loads only when one is fitted.
"""

import numpy as np

from raolab.core.arrays import Floats, Indices, row_blocks
from raolab.core.errors import check_choice
from raolab.core.populations.samples import PaddedMoments, Samples
from raolab.core.steps import Steps

#: What each is called in prose.
BASELINES = {"lda": "LDA", "knn": "5 nearest neighbours", "forest": "Random forest"}
QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
TREES, NEIGHBOURS = 200, 5

# The number of pairs grows as the square, so only the first channels are correlated.
_MAX_CORRELATED = 32
# Shrinking LDA's covariance costs the cube of the number of features, so more than this
# many give way to their principal components.
_MAX_SHRUNK = 1000
# It stands for ln 0, the ln sd of a population whose values are all equal.
_NO_SPREAD = float(np.log(np.finfo(np.float64).tiny))


def features(data: Samples | Floats) -> Steps[Floats]:
    """A row for each population, which depends on no other. NaN marks what cannot be known.

    From rows these are each channel's mean, ln sd and `QUANTILES`, the correlations between
    channels, and the shares of any categories. Points (populations, bands, 2) give the first two.
    """
    if not isinstance(data, Samples):
        return np.concatenate([data[..., 0], _log_sd(data[..., 1])], axis=1)
    order, found, done = np.argsort(data.lengths, kind="stable"), [], 0
    # Populations are padded to one length, so each batch takes only those of about that length.
    edges = np.flatnonzero(np.diff(np.frexp(data.lengths[order])[1])) + 1
    for alike in np.split(order, edges):
        for batch in data.take(alike).batches():
            found.append(_describe(batch))
            done += len(batch)
            yield done / len(data)
    return np.concatenate(found)[np.argsort(order)]


def _log_sd(sds: Floats) -> Floats:
    return np.log(sds, out=np.full(sds.shape, _NO_SPREAD), where=sds != 0)


def _describe(batch: Samples) -> Floats:
    values = batch.padded()
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = _of_numbers(PaddedMoments(values[:, batch.numeric]))
        for at, names in batch.categories.items():
            known = np.isfinite(values[:, at]).sum(axis=1)
            columns += [(values[:, at] == code).sum(axis=1) / known for code in range(len(names))]
    return np.column_stack(columns)


def _of_numbers(found: PaddedMoments) -> list[Floats]:
    least, *quantiles, greatest = np.moveaxis(found.quantiles(np.r_[0, QUANTILES, 1]), 2, 0)
    # Equal values have no spread, whatever the rounding of their mean leaves.
    varies, means = greatest > least, np.where(found.counts > 0, found.means, np.nan)
    centred = np.where(varies[..., None], found.deviations, 0)
    norms = np.sqrt(np.vecdot(centred, centred))
    unit = (centred / np.where(varies, norms, 1)[..., None])[:, :_MAX_CORRELATED]
    first, second = np.triu_indices(unit.shape[1], 1)
    correlations = (unit @ unit.mT)[:, first, second]
    return [means, _log_sd(norms / np.sqrt(found.counts)), correlations, *quantiles]


def baseline_posteriors(
    name: str, known: Floats, labels: Indices, priors: Floats, new: Floats
) -> Steps[Floats]:
    """Fit a baseline to `known` features, whose labels count from 0, and classify `new` ones.

    Bayes' rule takes its probabilities from the classes' shares in `labels` to the `priors`.
    """
    check_choice("baseline", name, BASELINES)
    known, new = _standardised(known, new)
    fit = {"lda": _lda, "knn": _neighbours, "forest": _forest}[name]
    chances = (yield from fit(known, labels, new)) * priors / np.bincount(labels)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def _standardised(known: Floats, new: Floats) -> tuple[Floats, Floats]:
    """Both in the units of `known`. A missing feature gets the mean, and ln 0 the least ln sd."""
    from sklearn.preprocessing import StandardScaler

    usable = np.isfinite(known) & (known != _NO_SPREAD)
    least = np.where(usable.any(axis=0), known.min(axis=0, where=usable, initial=np.inf), 0)
    known, new = (np.where(each == _NO_SPREAD, least - 1, each) for each in (known, new))
    seen = np.isfinite(known).any(axis=0)
    scaler = StandardScaler().fit(known[:, seen])
    # The trees work in single precision, which a gross outlier must not overflow.
    known, new = (
        np.nan_to_num(scaler.transform(each[:, seen])).clip(-1e12, 1e12) for each in (known, new)
    )
    return known, new


def _lda(known: Floats, labels: Indices, new: Floats) -> Steps[Floats]:
    """LDA with Ledoit–Wolf shrinkage, since the features may outnumber the populations."""
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    if known.shape[1] > _MAX_SHRUNK:
        components = PCA(min(_MAX_SHRUNK, len(known)), random_state=0).fit(known)
        known, new = components.transform(known), components.transform(new)
    counts = np.bincount(labels)
    # scikit-learn wants two of each class. A copy adds no spread, and moves no mean.
    rows = np.r_[np.arange(len(labels)), np.flatnonzero(counts[labels] == 1)]
    model = LinearDiscriminantAnalysis("lsqr", "auto", priors=counts / counts.sum())
    model.fit(known[rows], labels[rows])
    yield 0.5
    return np.asarray(model.predict_proba(new))


def _neighbours(known: Floats, labels: Indices, new: Floats) -> Steps[Floats]:
    from sklearn.neighbors import KNeighborsClassifier

    model, found = KNeighborsClassifier(min(NEIGHBOURS, len(labels))).fit(known, labels), []
    for block in row_blocks(len(new), new.shape[1]):
        found.append(model.predict_proba(new[block]))
        yield block.stop / len(new)
    return np.concatenate(found)


def _forest(known: Floats, labels: Indices, new: Floats) -> Steps[Floats]:
    """`RandomForestClassifier(TREES, random_state=0)`, a tree at a time.

    Each votes and is then let go, so that the work can stop and takes little memory. On a small
    table that class would spend most of its time on cloning and checking its trees.
    """
    from sklearn import config_context
    from sklearn.tree import DecisionTreeClassifier

    known, new, count = known.astype(np.float32), new.astype(np.float32), len(labels)
    seeds, random = np.random.RandomState(0).randint(2**31 - 1, size=TREES), np.random.RandomState()
    tree = DecisionTreeClassifier(max_features="sqrt", random_state=random)
    votes = np.zeros((len(new), labels.max() + 1))
    for grown, seed in enumerate(seeds, 1):
        random.seed(seed)
        drawn = np.bincount(random.randint(count, size=count), minlength=count)
        random.seed(seed)
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree.fit(known, labels, drawn, check_input=False)
            votes += tree.predict_proba(new, check_input=False)
        yield grown / TREES
    return votes / TREES
