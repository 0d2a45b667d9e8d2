"""The Mixtures page: five estimators race on one stream."""
