"""The `bench` command: time each stage on this machine."""

from typing import Annotated

import numpy as np

from edgescene.cli import options
from edgescene.model.model import inspected_model
from edgescene.util.escape import for_terminal


def bench(
    model_file: options.ModelFile = None,
    normalize: options.Normalize = None,
    threads: Annotated[int, options.threads("For the network.")] = 1,
) -> None:
    """Time each stage on this machine, as Markdown to paste into a report."""
    from edgescene.device.bench import machine, stage_times

    model = inspected_model(model_file, threads, normalize=normalize)
    times = stage_times(model)
    for name, value in machine(model, threads).items():
        print(f"- {name}: {for_terminal(value)}")
    print(f"\n| {'640x480 YUV420':32} | Median ms |      5% to 95% |")
    print(f"|{'-' * 34}|{'-' * 10}:|{'-' * 15}:|")
    for name, milliseconds in times.items():
        low, median, high = np.percentile(milliseconds, [5, 50, 95])
        print(f"| {name:32} | {median:9.2f} | {f'{low:.2f} to {high:.2f}':>14} |")
