"""Which columns of a table of summaries hold which statistic."""

from raolab.core.io.survey import Survey, words

_MEAN = {"mean", "avg", "average", "mu", "μ", "mittelwert", "moyenne", "media"}
SD_WORDS = {"sd", "std", "stdev", "stddev", "stdevp", "deviation", "sigma", "σ", "stabw"}
_SIZE = {"n", "count", "cnt", "size", "num", "rows", "nobs", "anzahl"}
_FILLER = {"standard", "dev", "samp", "pop", "of"}


def summary_columns(
    survey: Survey, means: tuple[str, ...] = ()
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """Columns of means, standard deviations and sizes: paired by name, or else by place."""

    def called(vocabulary: set[str]) -> list[str]:
        return [name for name in survey.samples if vocabulary & set(words(name))]

    def stem(name: str) -> set[str]:
        return set(words(name)) - _MEAN - SD_WORDS - _SIZE - _FILLER

    def partners(names: list[str]) -> tuple[str, ...]:
        found = [next((n for n in names if stem(n) == stem(mean)), "") for mean in means]
        return tuple(found) if all(found) else tuple(names) if len(names) == len(means) else ()

    sds = called(SD_WORDS)
    sizes = [name for name in called(_SIZE) if survey.whole(name) or not stem(name)]
    sizes = [name for name in sizes if name not in sds and name not in called(_MEAN)]
    if sds:
        rest = [name for name in survey.samples if name not in (*sds, *sizes, *survey.names)]
        found = [name for name in called(_MEAN) if name not in sds] or rest
        paired = [name for name in found if stem(name) in map(stem, sds)]
        means = means or tuple(paired or found)
        return means, partners(sds), partners(sizes) or tuple(sizes[:1])
    counts = [n for n in survey.samples if survey.whole(n) and (survey.known(n) >= 1).all()]
    sizes = sizes or [name for name in counts if name not in survey.names][:1]
    rest = [name for name in survey.measures if name not in sizes]
    if len(rest) % 2 or (means and means != tuple(rest[::2])):
        return means or tuple(rest[:1]), (), tuple(sizes[:1])
    return tuple(rest[::2]), tuple(rest[1::2]), tuple(sizes[:1])
