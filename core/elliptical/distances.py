"""Local measures of an estimate's error. They are not symmetric."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.model import Estimate, Model


def squared_distance(
    model: Model, reference: Estimate, estimate: Estimate, *, full: bool = True
) -> Floats:
    """d_F² (ours) or the published component-wise d², with constants taken at the reference.

    The two agree when β is known.
    """
    family, m = model.family, model.dimension
    information = family.information(reference.beta, m)
    logs = 2 * np.log(np.linalg.svdvals(reference.whitener @ estimate.factor))
    if full:
        logs = logs + (family.phi(estimate.beta, m) - family.phi(reference.beta, m))[..., None]
    total = information.traceless * (logs**2).sum(-1) + information.trace * logs.sum(-1) ** 2
    if model.loc is None:
        shift = np.vecdot(reference.whitener, (estimate.loc - reference.loc)[..., None, :])
        total = total + information.loc * np.vecdot(shift, shift)
    weight = information.free_shape if full else information.shape
    return np.asarray(total + weight * np.log(estimate.beta / reference.beta) ** 2)
