"""Which columns of a table of summaries hold which statistic."""

from raolab.core.io.kinds import words
from raolab.core.io.survey import Survey

_MEAN = {"mean", "avg", "average", "mu", "μ", "mittelwert", "moyenne", "media"}
_SD = {"sd", "std", "stdev", "stddev", "stdevp", "deviation", "sigma", "σ", "stabw"}
# A standard error, or a deviation in per cent of the mean, is another quantity.
_NOT_SD = {"error", "err", "rel", "relative", "pct", "percent"}
_SIZE = {"n", "count", "cnt", "size", "num", "rows", "nobs", "anzahl"}
_FILLER = {"standard", "dev", "samp", "pop", "of"}


def summary_columns(
    survey: Survey, means: tuple[str, ...] = ()
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """Columns of means, standard deviations and sizes, known by their names."""

    def called(vocabulary: set[str]) -> list[str]:
        return [name for name in survey.samples if vocabulary & set(words(name))]

    def stem(name: str) -> set[str]:
        return set(words(name)) - _MEAN - _SD - _SIZE - _FILLER

    def partners(names: list[str]) -> tuple[str, ...]:
        found = [next((n for n in names if stem(n) == stem(mean)), "") for mean in means]
        return tuple(found) if all(found) else tuple(names) if len(names) == len(means) else ()

    stems = [stem(name) for name in called(_MEAN)]
    sds = [name for name in called(_SD) if not _NOT_SD & stem(name).difference(*stems)]
    sizes = [name for name in called(_SIZE) if survey.whole(name) or not stem(name)]
    sizes = [name for name in sizes if name not in sds and name not in called(_MEAN)]
    rest = [name for name in survey.samples if name not in (*sds, *sizes, *survey.names)]
    found = [name for name in called(_MEAN) if name not in sds] or rest
    paired = [name for name in found if stem(name) in map(stem, sds)]
    means = means or tuple(paired or found)
    return means, partners(sds), partners(sizes) or tuple(sizes[:1])
