"""Solves problems of the KinDER benchmark, whose environments judge each plan themselves.

python examples/kinder/run.py Obstruction3D-o4 --first-seed 0 --seeds 10
"""

from __future__ import annotations

import argparse
import importlib
import os
import statistics
import time
from dataclasses import dataclass

import tampr
from world import Refused, Solved, World

# The module and the class that state each of KinDER's categories, or a family that differs from its category.
WORLDS = {
    "Kinematic2D": ("flat", "FlatWorld"),
    "Kinematic3D": ("kinematic", "KinematicWorld"),
    "Dynamic3D": ("dynamic", "DynamicWorld"),
    "VegaMotion3D": ("vega", "VegaMotion"),
    "VegaPickPlace3D": ("vega", "VegaPickPlace"),
}


@dataclass
class Result:
    """What came of one seed. Times are seconds of this thread's CPU, summed over its plans."""

    failure: str | None = "the plan ended with no signal of success"
    plans: int = 0
    stating: float = 0.0
    planning: float = 0.0


def open_world(name: str) -> World:
    """Raises `LookupError` if KinDER has no such environment, or this example cannot state it."""
    os.environ.setdefault("DISABLE_AUTO_DYNAMIC3D_SCENES_DOWNLOAD", "1")
    import kinder

    kinder.register_all_environments()
    full_name = f"kinder/{name.removeprefix('kinder/').removesuffix('-v0')}-v0"
    for family, about in kinder.get_env_classes().items():
        if full_name in about["variants"]:
            if place := WORLDS.get(family) or WORLDS.get(about["category"]):
                kind: type[World] = getattr(importlib.import_module(place[0]), place[1])
                if family in kind.families:
                    return kind(kinder.make(full_name), family)
            raise LookupError(f"this example cannot state {family}")
    raise LookupError(f"KinDER has no environment `{full_name}`, or what that needs is not installed")


def solve(world: World, seed: int, time_limit: float) -> Result:
    result = Result()
    world.reset(seed)
    try:
        for attempt in range(world.attempts):
            began = time.thread_time()
            search = world.problem()
            stated = time.thread_time()
            result.stating += stated - began
            try:
                moves = search(
                    tampr.Planner(seed=attempt, time_limit=time_limit, paths_only=world.paths_only, persist=True)
                )
            finally:
                result.planning += time.thread_time() - stated
            result.plans += 1
            try:
                for move in moves:
                    world.make(move)
            except Refused as refusal:
                result.failure = str(refusal)
    except Solved:
        result.failure = None
    except (Refused, tampr.Error) as error:
        result.failure = str(error)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("environment", metavar="ENV_ID", help="such as kinder/Table3D-o2-v0, or just Table3D-o2")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--time-limit", type=float, default=10.0, help="for each search, in seconds")
    options = parser.parse_args()
    if options.first_seed < 0 or options.seeds < 1:
        parser.error("--first-seed must be at least 0, and --seeds at least 1")
    try:
        world = open_world(options.environment)
    except (LookupError, ImportError) as error:
        parser.error(str(error))

    # PyBullet leaves its last warning with no end of line.
    print()
    results = []
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        results.append(result := solve(world, seed, options.time_limit))
        work = f"{result.plans} planned in {1e3 * result.planning:.1f} ms, {world.actions} actions"
        print(f"seed {seed}: {work}, {result.failure or 'solved'}", flush=True)
    stating, planning = (statistics.median(getattr(it, key) for it in results) for key in ("stating", "planning"))
    print(f"medians: {1e3 * planning:.1f} ms to plan, {1e3 * stating:.1f} ms to build the scene")
    print(f"{sum(result.failure is None for result in results)} of {len(results)} solved")


if __name__ == "__main__":
    main()
