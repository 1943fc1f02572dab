"""Writes a report as HTML, as Markdown, or for a terminal."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import resources

import jinja2

from ..text import output
from . import charts
from .answers import Answer
from .headlines import Headline
from .provenance import Provenance
from .tables import Table


@dataclass
class Report:
    answers: list[Answer]
    tables: list[Table]
    more_charts: Callable[[], Iterable[charts.Chart]]  # made only for a page that can show them

    @property
    def lead(self) -> Answer | None:
        """The answer that the page opens with."""
        return next((answer for answer in self.answers if answer.headline), None)

    @property
    def in_page_order(self) -> list[Answer]:
        lead = self.lead
        return sorted(self.answers, key=lambda it: (not it.is_warning, it is not lead))


def _template(name: str) -> str:
    return resources.files(__package__).joinpath(f"templates/{name}").read_text(encoding="utf-8")


def _in_sentences(headline: Headline) -> list[str]:
    figures = [f"{value} {caption}." for value, caption in headline.figures]
    return [headline.line.removesuffix(".") + ".", *figures]


def html(report: Report, provenance: Provenance) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template), autoescape=True, trim_blocks=True
    )
    environment.filters["glued"] = output.glued
    shown = [answer.chart for answer in report.answers if answer.chart]
    yield from environment.get_template("report.html").generate(
        lead=report.lead,
        answers=report.in_page_order,
        provenance=provenance,
        tables=report.tables,
        charts=charts.other_than(shown, report.more_charts()),
    )


def _bullets(texts: Iterable[str]) -> Iterator[str]:
    return (f"- {output.markdown_text(text)}\n" for text in texts)


def _markdown_headline(headline: Headline) -> Iterator[str]:
    line, *figures = _in_sentences(headline)
    yield f"\n**{output.markdown_text(line)}**\n" + "\n" * bool(figures)
    yield from _bullets(figures)
    yield f"\n{output.markdown_text(headline.remark)}\n" * bool(headline.remark)


def markdown(report: Report, provenance: Provenance) -> Iterator[str]:
    yield "# aesbench report\n"
    lead = report.lead
    if lead and lead.headline:
        yield from _markdown_headline(lead.headline)
    for answer in report.in_page_order:
        yield f"\n### {output.markdown_text(answer.title)}\n"
        if answer.headline and answer.is_told_by_headline and answer is not lead:
            yield from _markdown_headline(answer.headline)
        yield "\n"
        yield from _bullets([*answer.picks, *answer.paragraphs])
        yield from (f"\n{output.markdown_text(text)}\n" for text in answer.small_print)
    yield "\n### When, where and how\n\n"
    yield from _bullets(f"{name}: {text}" for name, text in provenance.facts)
    for table in report.tables:
        yield f"\n## {output.markdown_text(table.title)}\n\n{output.markdown_text(table.about)}\n\n"
        yield from output.markdown_table(table.header, table.rows)


def _advice(answer: Answer) -> list[str]:
    if answer.headline and answer.is_told_by_headline:
        line, *figures = _in_sentences(answer.headline)
        return [answer.headline.remark, *figures, line]
    return list(answer.picks)


def plain(report: Report) -> Iterator[str]:
    """A terminal shows the end of what is printed, so the answers that say what to do come last."""
    for at, answer in enumerate(sorted(report.answers, key=lambda it: bool(_advice(it)))):
        yield "\n" * (at > 0) + output.wrapped(answer.title)
        yield from (output.wrapped(text, first="- ", later="  ") for text in answer.paragraphs)
        yield from map(output.wrapped, answer.small_print)
        yield from (output.wrapped(text, first="- ", later="  ") for text in _advice(answer))
