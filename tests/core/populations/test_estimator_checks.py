"""scikit-learn's own checks. None is excluded."""

import numpy as np
from sklearn.utils.estimator_checks import parametrize_with_checks

from raolab.core import PopulationClassifier
from raolab.core.populations.rules import RULES


class OnAnyColumns(PopulationClassifier):
    """The checks draw any number of columns, of either sign, so each becomes a valid band.

    That happens after scikit-learn's validation, which sees the checks' data as they are.
    """

    def _populations(self, table):
        bands = np.stack([table, 2 + np.sin(table), np.full(table.shape, 60)], axis=-1)
        width = len(self.columns.split(","))
        return super()._populations(bands[..., :width].reshape(len(table), -1))


@parametrize_with_checks([*map(OnAnyColumns, RULES), OnAnyColumns(columns="mean,sd,n")])
def test_scikit_learn_accepts_the_classifier(estimator, check):
    check(estimator)
