"""Statistics of populations, each of which is one point of the half-plane in every band.

The Data page, `raolab classify` and `fit_table` take the same steps. `core.io` reads a `Table`, and
a `Recipe` groups its rows into a `PopulationSet`. `Study.fit` then gives the model and its
`Predictions`.

Three sets of statistics describe a population, and they differ on purpose. Those of `aspects` can
be put into words. The blend's are robust coordinates that are fitted to the training set. Those of
`feature_baselines` need no fit, so that the baselines stay independent of our methods.
"""
