"""The picture that proves a finding: each population's statistic, beside the classes' own rows."""

from collections.abc import Sequence

import numpy as np

from raolab.core.families import family
from raolab.core.populations.explanation import Explanation, Finding
from raolab.core.populations.pooling import correlation_ellipse, histograms, pooled
from raolab.core.prose import shortened
from raolab.viz.scene.blocks import Axis, Camera, Plot, Span
from raolab.viz.scene.chart import category_axis, row_chart
from raolab.viz.scene.figure import Panel
from raolab.viz.scene.layers import Area, Box, Dots, Layer, Lines

_MAX_ROWS = 16
# A class has a row of height 1.
_JITTER, _FLOOR, _TALLEST = 0.27, 0.04, 0.85
_ROWS_DRAWN = 700
_TITLES = {
    "level": "All the measurements",
    "spread": "Measurements, less their own mean",
    "shape": "Measurements, standardised",
    "correlation": "Measurements, standardised",
    "shares": "The mean shares",
}


class Evidence:
    """A finding's two plots, with a row for each class and the highest at the top."""

    def __init__(self, explanation: Explanation, finding: Finding, names: Sequence[str]) -> None:
        self.explanation, self.finding, self.names = explanation, finding, names
        labels, values = explanation.labels, finding.values
        medians = {int(k): explanation.median(finding, (k,)) for k in np.unique(labels)}
        order = sorted((k for k in medians if np.isfinite(medians[k])), key=medians.__getitem__)
        self.is_cut = len(order) > _MAX_ROWS
        self.rows = order[: _MAX_ROWS // 2] + order[-_MAX_ROWS // 2 :] if self.is_cut else order
        self.medians = [medians[label] for label in self.rows]
        shown = np.isin(labels, self.rows) & np.isfinite(values)
        heights = np.zeros(len(names))
        heights[self.rows] = np.arange(len(self.rows)) + 0.5
        jitter = np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(labels))
        self.members, self.statistics = explanation.members[shown], values[shown]
        self.places = np.column_stack([values, heights[labels] + jitter])[shown]
        self.pools = {
            label: pooled(
                explanation.populations, explanation.members[labels == label], finding.aspect
            )
            for label in self.rows
        }
        self.panel = self._panel()

    def legend(self) -> list[Span]:
        spans = [Span("a population", "muted", swatch="dot"), Span("median", "ink", swatch="line")]
        if self.finding.aspect.kind == "shape":
            spans.append(Span("a normal shape", "ink", swatch="dashes"))
        if self.finding.aspect.kind == "correlation":
            ends = self.rows[-1], self.rows[0]
            spans += [
                Span(f"{shortened(self.names[k], 24)}, at 2 σ", k, swatch="ring") for k in ends
            ]
        if self.is_cut:
            spans.append(Span(f"The {_MAX_ROWS // 2} highest and lowest are shown."))
        return spans

    def strip(self, statistic: str) -> Plot:
        """The plot of each population's statistic. The caller adds the dots."""
        low, high = self.statistics.min(), self.statistics.max()
        if self.finding.aspect.kind == "spread" and high > 10 * low > 0:
            axis, ends = Axis(statistic, "log"), (low / 1.2, high * 1.2)
        else:
            room = 0.04 * (high - low) or 1.0
            axis, ends = Axis(statistic), (low - room, high + room)
        ticks = np.array([[[x, y + 0.12], [x, y + 0.88]] for y, x in enumerate(self.medians)])
        words, layers = f"Each population's {statistic}, by class", [Lines(ticks, "ink", width=2)]
        return row_chart("statistics", words, self._row_names, ends, layers, axis)

    @property
    def _row_names(self) -> list[str]:
        return [shortened(self.names[label], 28) for label in self.rows]

    def _panel(self) -> Panel:
        populations, aspect = self.explanation.populations, self.finding.aspect
        bands = [populations.bands[band] for band in aspect.channels]
        known = populations.samples or aspect.kind == "shares"
        title = _TITLES[aspect.kind] if known else "Normal laws of these μ and σ"
        plot = self._clouds(*bands) if aspect.kind == "correlation" else self._ridges(bands[0])
        return Panel(title, plot)

    def _ridges(self, band: str) -> Plot:
        aspect = self.finding.aspect
        shares = self.explanation.populations.shares.get(aspect.channels[0])
        categories = shares.names if shares else ()
        edges, densities = histograms([self.pools[k][:, 0] for k in self.rows], len(categories))
        bell = family("normal").outline(np.array([0.0, 1]), 4) if aspect.kind == "shape" else None
        peaks = np.maximum(densities.max(axis=1), 0 if bell is None else bell[:, 1].max())
        # Shares are compared by height. Elsewhere, one narrow class must not flatten the others.
        peaks = np.full_like(peaks, peaks.max()) if categories else peaks
        layers = list[Layer]()
        for y, (label, density) in enumerate(zip(self.rows, densities, strict=True)):
            size, floor = np.array([1, _TALLEST / (peaks[y] or 1)]), np.array([0, y + _FLOOR])
            steps = floor + size * np.column_stack(
                [edges.repeat(2), np.r_[0, density.repeat(2), 0]]
            )
            layers += [Area([steps], label, alpha=0.4), Lines([steps], label, width=1.2)]
            if bell is not None:
                layers.append(Lines([floor + size * bell], "ink", alpha=0.7, dash=(3, 3)))
        axis = Axis(f"{band}, in standard deviations" if bell is not None else band)
        if categories:
            axis = category_axis(band, categories, self.finding.statistic.part)
        words = f"The histogram of {band} in each class"
        return row_chart("pooled", words, self._row_names, (edges[0], edges[-1]), layers, axis)

    def _clouds(self, first: str, second: str) -> Plot:
        layers, ends = list[Layer](), [self.rows[0], self.rows[-1]]
        layers += [Dots(self.pools[k][:_ROWS_DRAWN], k, radius=1.8, alpha=0.45) for k in ends]
        for label in ends:
            ring = correlation_ellipse(self.pools[label], 2)
            layers += [Lines([ring], "panel", width=5), Lines([ring], label, width=2.5)]
        return Plot(
            "clouds",
            f"Standardised rows of {first} and {second}, in the highest and the lowest class",
            Box(-3, 3, -3, 3),
            layers,
            x=Axis(first),
            y=Axis(second),
            camera=Camera("clouds", "", locked=True),
        )
