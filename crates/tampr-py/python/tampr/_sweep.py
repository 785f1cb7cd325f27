"""Sweeps of planners over scenes and seeds."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tampr._executors import spread
from tampr._native.sweep import Ledger, measure

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from tampr._records import Run
    from tampr._types import File


def sweep(
    scenes: File,
    *,
    planners: Sequence[str] = ("default",),
    seeds: int = 3,
    time_limit: float = 10.0,
    experience: File | None = None,
    executor: Executor | None = None,
    output: File | None = None,
) -> list[Run]:
    """Runs each planner on each scene in a folder, with the seeds from 0 to `seeds - 1`, and checks every plan.

    With the file of an `experience`, the default planner also runs with that, as the planner `experienced`.
    `output` is a file of results, as `tampr bench scenes` writes it. Each run is added as it finishes, and those that
    it holds already are returned but not made again. The runs are sorted by planner, scene and seed.
    """
    with TemporaryDirectory() as scratch:
        names = planners.split(",") if isinstance(planners, str) else planners
        ledger = Ledger(scenes, names, seeds, time_limit, experience, output or os.path.join(scratch, "results.csv"))
        try:
            with closing(spread(measure, map(ledger.arguments, range(len(ledger))), executor)) as measurements:
                for index, measurement in measurements:
                    ledger.record(index, measurement)
        finally:
            runs = ledger.close()
    return sorted(runs)
