"""Accuracy against time."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

# Their names would otherwise run into a neighbour's.
_TO_THE_LEFT = {"builtin+gist", "lbp", "lbp-uniform", "sift-scspm"}


def accuracy_against_time(path: Path, points: dict[str, tuple[float, float, float]]) -> None:
    """Each point is milliseconds, our accuracy and the published one."""
    figure = Figure((8, 5), layout="constrained")
    axes = figure.add_subplot(xlabel="Milliseconds a picture", ylabel="Accuracy on 15-scene, %")
    for name, (time, ours, theirs) in points.items():
        axes.plot([time, time], [ours, theirs], color="#d5dce2", zorder=0)
        offset, side = ((-6, -2), "right") if name in _TO_THE_LEFT else ((6, -2), "left")
        axes.annotate(name, (time, ours), offset, textcoords="offset points", fontsize=8, ha=side)
    times, ours, theirs = zip(*points.values(), strict=True) if points else ([], [], [])
    axes.scatter(times, ours, color="#1f6fb2", label="edgescene")
    axes.scatter(times, theirs, color="grey", marker="_", label="published accuracy")
    axes.set(xscale="log", xlim=(min(times, default=1) / 2.2, max(times, default=1) * 2.2))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", frameon=False)
    with rc_context({"svg.hashsalt": "edgescene", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
