"""The report's plots, as SVG to stand inside HTML. No text of the user's passes through here."""

import io
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from spellout.arrays import Floats, interval
from spellout.evaluation.cases import Bin
from spellout.evaluation.results import SPELLOUT, Results

INK, FAINT, LINE, ACCENT, RIVAL = "#1b2321", "#5d6966", "#e4e3db", "#0d7568", "#c2711d"
_STYLE = {
    "svg.fonttype": "none",
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": LINE,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "legend.frameon": False,
}
_POINTS = {"Doc2Vec": "^", "most defined": "s", "synonyms": "D"}


def precision_recall(results: Results) -> str:
    def draw(axes: Axes) -> None:
        for name, curve in results.curves.items():
            colour, shown = ACCENT if name == SPELLOUT else RIVAL, results.rows[name].overall
            points = [(cutoff.scores.recall or 0, cutoff.scores.precision or 0) for cutoff in curve]
            axes.plot(*np.reshape(points, (-1, 2)).T, color=colour, linewidth=2, label=name)
            if shown.answered:
                axes.plot(
                    shown.recall or 0, shown.precision or 0, "o", color=colour, markersize=8, mec="white"
                )
        for name, marker in _POINTS.items():
            if name in results.rows and (shown := results.rows[name].overall).answered:
                axes.plot(shown.recall or 0, shown.precision or 0, marker, color=FAINT, label=name)
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(None, 1.01))
        # Outside the axes, where its markers cannot be taken for results.
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, fontsize=9)

    return _svg("precision-recall", draw)


def calibration(bins: Sequence[Bin]) -> str:
    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], linestyle="--", linewidth=1, color=FAINT)
        for confidence, answered, right in bins:
            axes.plot([confidence] * 2, interval(right, answered), color=ACCENT, alpha=0.3, linewidth=3)
            axes.plot(confidence, right / answered, "o", color=ACCENT)
            axes.text(confidence, 1.05, f"{answered:,}", ha="center", color=FAINT, fontsize=8)
        axes.set(xlabel="Confidence", ylabel="Share that is right", xlim=(0, 1.02), ylim=(-0.03, 1.03))

    return _svg("calibration", draw)


def contexts(vectors: Floats, colours: Sequence[str]) -> str:
    def draw(axes: Axes) -> None:
        analysis = PCA(2, svd_solver="full")
        across, up = analysis.fit_transform(vectors).T
        axes.scatter(across, up, c=colours, s=46, alpha=0.85, edgecolors="white")
        first, second = analysis.explained_variance_ratio_
        axes.set(
            xlabel=f"First component ({first:.0%} of variance)",
            ylabel=f"Second component ({second:.0%})",
            xticklabels=[],
            yticklabels=[],
        )

    return _svg("contexts", draw, width=7.2)


def _svg(name: str, draw: Callable[[Axes], None], width: float = 5.0) -> str:
    # The salt keeps the ids that a plot refers to apart from the other plots', and the same in every run.
    with style.context(["default", _STYLE | {"svg.hashsalt": name}]):
        figure = Figure(figsize=(width, 4.1), layout="constrained")
        draw(figure.subplots())
        written = io.StringIO()
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(written, format="svg", transparent=True, metadata=metadata)
    return "<svg" + written.getvalue().partition("<svg")[2]
