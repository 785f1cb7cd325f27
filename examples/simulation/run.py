"""Plans generated scenes of one kind, executes each plan in MuJoCo, and reports how often the goal holds at the end."""

import argparse
import sys
from itertools import islice

import tampr
import tampr.mujoco
import tomllib
from judge import Judge
from kinds import KINDS


def attempt(scene: tampr.Scene) -> tuple[bool, bool, str]:
    """Whether the goal holds, whether nothing else went wrong either, and an account in words."""
    try:
        plan = tampr.Planner().plan(scene)
    except tampr.NoPlan as error:
        return False, False, f"no plan: {error}"
    outcome = tampr.mujoco.execute(plan)
    judge = Judge(tomllib.loads(scene.text or ""), outcome.world.data)
    unmet = [f"{atom} is false" for atom in judge.unmet_goals()]
    faults = unmet + [f"{name} fell over" for name in judge.toppled()]
    faults += [f"{first} touched {second}" for first, second in outcome.bumps]
    return not unmet, not faults, f"{len(plan.steps)} steps, {plan.duration:.0f} s: {'; '.join(faults) or 'done'}"


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--scenes", type=int, default=20, help="how many scenes (default: 20)")
    parser.add_argument("--first", type=int, default=0, help="the first seed to try (default: 0)")
    parser.add_argument("--size", type=int, help="as for `tampr generate` (default: a small one)")
    arguments = parser.parse_args(words)
    kind = KINDS[arguments.kind]
    size = kind.size if arguments.size is None else arguments.size

    reached = clean = 0
    for seed, scene in islice(kind.scenes(size, arguments.first), arguments.scenes):
        is_reached, is_clean, account = attempt(scene)
        reached, clean = reached + is_reached, clean + is_clean
        print(f"scene {seed}: {account}", flush=True)

    print(f"The goal holds in {reached} of {arguments.scenes}; in {clean}, nothing else was bumped or fell over.")
    return int(reached < arguments.scenes)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
