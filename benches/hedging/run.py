"""Measures hedging on scenes and seeds that it did not learn from: `python benches/hedging/run.py clutter --mujoco`."""

from __future__ import annotations

import argparse
import contextlib
import random
import statistics
import time
from typing import TYPE_CHECKING

import tampr
from tampr.acting import Executive, Observation, Outcomes, Simulation, Uncertainty

import scenes

if TYPE_CHECKING:
    from tampr.acting import World

OBSERVATION_TIME = 0.05
# Scenes and episodes with lower seeds are for learning.
UNSEEN = 1000


class Timed:
    """Counts the seconds that a world's robot moves and observes for."""

    def __init__(self, world: World) -> None:
        self.world, self.seconds, self.cpu = world, 0.0, 0.0

    def observe(self) -> Observation:
        self.seconds += OBSERVATION_TIME
        self.cpu -= time.process_time()
        observation = self.world.observe()
        self.cpu += time.process_time()
        return observation

    def execute(self, step: tampr.Step) -> None:
        self.seconds += step.trajectory.duration
        self.cpu -= time.process_time()
        try:
            self.world.execute(step)
        finally:
            self.cpu += time.process_time()


def as_measured(seed: int) -> tampr.Scene:
    """The cartons as a camera would have them. Poses that put one deep inside another are measured again."""
    errors = random.Random(-seed)
    while True:
        with contextlib.suppress(tampr.InputError):
            return tampr.Scene.parse(scenes.clutter(seed, errors))


def play(
    scene: tampr.Scene, given: tampr.Scene, seed: int, hedging: Outcomes | None, physics: bool
) -> tuple[str, float, float]:
    """What went wrong if anything did, the robot's seconds, and the executive's CPU seconds for each step."""
    if physics:
        from tampr.mujoco import NoisyWorld

    world = NoisyWorld(scene, Uncertainty(**scenes.NOISE), seed=seed) if physics else Simulation(scene, seed=seed)
    timed, began = Timed(world), time.process_time()
    episode = Executive(given, seed=seed, hedging=hedging, step_limit=100).run(timed)
    cpu = (time.process_time() - began - timed.cpu) / max(len(episode.turns), 1)
    if isinstance(world, Simulation):
        failure = "" if world.is_success else f"missed: {episode.reason}"
    else:
        outcome = world.outcome()
        failure = f"missed: {episode.reason}" if not outcome else f"bumped: {outcome.bumps}" if outcome.bumps else ""
    return failure, timed.seconds, cpu


def report(name: str, results: list[tuple[str, float, float]]) -> None:
    missed, bumped = (sum(it[0].startswith(kind) for it in results) for kind in ("missed", "bumped"))
    seconds = [seconds for failure, seconds, _ in results if not failure]
    print(
        f"{name}: of {len(results)}, {missed} missed the goal and {bumped} reached it with a bump; the others took "
        f"{statistics.mean(seconds):.1f} ± {statistics.stdev(seconds) / len(seconds) ** 0.5:.1f} s; "
        f"{1e3 * statistics.mean(it[2] for it in results):.1f} ms of CPU for each step",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=["clutter", "kitchen", "pantry"])
    parser.add_argument("--episodes", type=int, default=100, help="each has a scene of its own")
    parser.add_argument("--first-seed", type=int, default=UNSEEN)
    parser.add_argument("--training", type=int, default=200, help="episodes to learn from, in 20 scenes")
    parser.add_argument("--mujoco", action="store_true", help="for `clutter`")
    parser.add_argument("--executives", nargs="+", default=["hedging", "careful", "likeliest"])
    options = parser.parse_args()

    def scene(seed: int) -> tampr.Scene:
        return tampr.Scene.parse(getattr(scenes, options.family)(seed))

    began = time.process_time()
    learned = Outcomes.learn([scene(seed) for seed in range(20)], episodes=options.training)
    print(f"learned in {time.process_time() - began:.1f} s: {learned}", flush=True)
    # With collisions at no cost and observations at a great one, it takes the plan for its best estimate as it comes.
    models = {"hedging": learned, "careful": None, "likeliest": learned.priced(collision_cost=0, observation_time=1e3)}
    for name in options.executives:
        results = []
        for seed in range(options.first_seed, options.first_seed + options.episodes):
            given = as_measured(seed) if options.family == "clutter" else scene(seed)
            results.append(play(scene(seed), given, seed, models[name], options.mujoco))
            if results[-1][0]:
                print(f"    {name}, seed {seed}: {results[-1][0]}", flush=True)
            if len(results) % 100 == 0 or len(results) == options.episodes:
                report(name, results)


if __name__ == "__main__":
    main()
