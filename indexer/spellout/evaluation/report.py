"""The report: one HTML file that loads nothing and runs nothing."""

from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from spellout.arrays import interval
from spellout.atomic import replacing
from spellout.errors import InputError
from spellout.evaluation.advice import RULE
from spellout.evaluation.results import METHODS, SPELLOUT, Results, rate
from spellout.extras import install_command

NO_PLOTS = f"The report has no plots; for those, run `{install_command('evaluate')}`."
# Distinct for colour-blind readers too. Rarer meanings share the last.
_COLOURS = ("#0d7568", "#d9822b", "#4a6fd1", "#c2508f", "#7a5c1e")
_OTHERS = "#a9b0ad"


class _Key(NamedTuple):
    colour: str
    meaning: str
    contexts: int


def can_plot() -> bool:
    return bool(find_spec("matplotlib") and find_spec("sklearn"))


def check_writable(path: Path) -> None:
    """Refuses a wrong path before the long work, and one that would replace anything but a web page."""
    if path.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report cannot be written to {path}; give --report a file that ends in .html.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist; make it, or give --report another.")


def write_report(results: Results, source: str, path: Path) -> None:
    """`source` names the documents."""
    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["rate"], pages.globals["interval"] = rate, interval
    legend = _legend(results)
    page = pages.get_template("report.html").render(
        results=results,
        own=results.rows[SPELLOUT],
        best=[
            max(scores.f1 or 0 for scores in column) for column in zip(*results.rows.values(), strict=True)
        ],
        source=source,
        rule=RULE,
        methods=METHODS,
        legend=legend,
        plots=_plots(results, legend) if can_plot() else {},
        notes=results.notes if can_plot() else [*results.notes, NO_PLOTS],
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _legend(results: Results) -> list[_Key]:
    counts = Counter(results.context_map.meanings if results.context_map else ())
    colours = (*_COLOURS, *[_OTHERS] * len(counts))
    return [_Key(colour, *counted) for colour, counted in zip(colours, counts.most_common(), strict=False)]


def _plots(results: Results, legend: list[_Key]) -> dict[str, str]:
    from spellout.evaluation import plots

    drawn = {
        "precision_recall": plots.precision_recall(results),
        "calibration": plots.calibration(results.calibration),
    }
    if shown := results.context_map:
        colour_of = {key.meaning: key.colour for key in legend}
        drawn["contexts"] = plots.contexts(shown.vectors, [colour_of[meaning] for meaning in shown.meanings])
    return drawn
