"""What the report says of a history: where a rate stepped."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..findings.history import LEAST_STEP, Step, Timeline, steps_in
from ..findings.ranking import timing_and_doubts
from ..grouping import grouped
from ..results.series import Series
from ..text import rate_text, units
from . import charts, tables
from .answers import MOST_OF_A_KIND, Answer
from .headlines import Headline, KeyFigure
from .tables import Figure, Table

_ABOUT_STEPS = (
    f"A measured rate has stepped if two runs in a row differ from the earlier ones by over "
    f"{units.percent(LEAST_STEP - 1)}, and by more than the usual noise. Throttled and contended "
    "runs do not count. For a model, every change is a step."
)
_ABOUT_THE_REST = "The other answers use each case's latest run."


def _has_recovered(series: Series, step: Step) -> bool:
    """From a loss, by its latest run."""
    last = series.rows[-1]
    slack = 1 if last.modelled else LEAST_STEP
    return step.ratio.value < 1 and last is not step.after and slack * last.rate >= step.before.rate


@dataclass
class Trends:
    timeline: Timeline
    lines: list[Series]  # each of two runs or more

    @cached_property
    def _steps(self) -> list[tuple[Series, Step]]:
        """Losses that last come first, then other losses; and of each, the greatest."""
        found = [(series, step) for series in self.lines for step in steps_in(series)]
        return sorted(
            found, key=lambda it: (it[1].ratio.value > 1, _has_recovered(*it), -it[1].size)
        )

    @cached_property
    def _remarks(self) -> dict[tuple[int, float], str]:
        return {(id(series), step.position): step.change for series, step in self._steps}

    def _moved(self, series: Series, step: Step) -> str:
        verb = "rose" if step.ratio.value > 1 else "fell"
        name = self.timeline.name(step.after)
        return f"{series.label} {verb} by {step.change[1:]} at {name}"

    def _timing(self, step: Step) -> str:
        alone = "" if step.is_confirmed else "; no later run confirms it yet"
        return timing_and_doubts([step.before, step.after]) + alone

    def _sentence(self, series: Series, step: Step) -> str:
        return (
            f"The rate of {self._moved(series, step)}, from {rate_text.of(step.before)} to "
            f"{rate_text.of(step.after)} ({series.panel}; {self._timing(step)})."
        )

    def _headline(self, runs: int) -> Headline:
        if not self._steps:
            best = max(self.lines, key=lambda series: series.rows[-1].rate)
            figures = [
                KeyFigure(
                    rate_text.of(row), f"{best.label} at {self.timeline.name(row)} ({row.timing})"
                )
                for row in best.ends
            ]
            return Headline(
                f"No rate stepped over {runs} runs", figures, f"The figures are for {best.panel}."
            )
        series, step = self._steps[0]
        figures = [
            KeyFigure(rate_text.of(step.before), f"before, at {self.timeline.name(step.before)}"),
            KeyFigure(rate_text.of(step.after), f"after ({self._timing(step)})"),
        ]
        if (last := series.rows[-1]) is not step.after:
            figures.append(KeyFigure(rate_text.of(last), f"now, at {self.timeline.name(last)}"))
        since = ", and has recovered since" * _has_recovered(series, step)
        line = f"The rate of {self._moved(series, step)}{since}"
        return Headline(line, figures, f"The figures are for {series.panel}.")

    def _chart(self, members: list[Series]) -> charts.Chart:
        lines: list[charts.Line] = []
        for series in members:
            marks = [
                charts.rate_mark(
                    x, row, self.timeline.name(row), self._remarks.get((id(series), x), "")
                )
                for x, row in zip(series.positions, series.rows, strict=True)
            ]
            lines.append({"label": series.label, "series": series.label, "marks": marks})
        x: charts.Axis = {"title": "Date, in UTC", "unit": "date", "scale": "places"}
        if self.timeline.axis == "label":
            x = {"title": "Label", "unit": "name", "scale": "places", "names": self.timeline.names}
        title, job = members[0].panel, members[0].first.job
        return {
            "section": "Trend",
            "title": title,
            "job": job,
            "x": x,
            "y": charts.rate_axis(),
            "lines": lines,
        }

    def all_charts(self) -> Iterator[charts.Chart]:
        return map(self._chart, grouped(self.lines, lambda series: series.panel).values())

    def answer(self) -> Answer:
        runs = max(len(series.rows) for series in self.lines)
        paragraphs = [self._sentence(*it) for it in self._steps[:MOST_OF_A_KIND]]
        if more := len(self._steps) - len(paragraphs):
            paragraphs.append(f"The table of steps has {more} more.")
        shown = (
            self._steps[0][0] if self._steps else max(self.lines, key=lambda it: it.rows[-1].rate)
        )
        return Answer(
            f"The trend over {runs} runs, by {self.timeline.axis}",
            paragraphs or ["No rate stepped."],
            [_ABOUT_STEPS, _ABOUT_THE_REST],
            self._chart([series for series in self.lines if series.panel == shown.panel]),
            headline=self._headline(runs),
        )

    def table(self) -> Table:
        return Table(
            "Steps",
            "Each step is compared with the median of the few runs before it.",
            ("Series", "Cipher", "Case", "Run", "Change", "Before", "After", "Timing"),
            (
                (
                    series.label,
                    step.after.job,
                    step.after.load_text,
                    Figure(self.timeline.name(step.after), step.position),
                    Figure(step.change, step.ratio.value),
                    tables.rate(step.before),
                    tables.rate(step.after),
                    self._timing(step),
                )
                for series, step in self._steps
            ),
        )
