"""Plans generated shelf scenes, executes each plan in MuJoCo, and reports how often the goal holds at the end."""

import argparse
import sys

import tampr
import tomllib
import world
from execution import Execution


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=20, help="how many scenes (default: 20)")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first scene (default: 0)")
    parser.add_argument("--size", type=int, default=8, help="the items on the shelves (default: 8)")
    arguments = parser.parse_args()

    reached = clean = 0
    for seed in range(arguments.first, arguments.first + arguments.scenes):
        scene = tampr.generate("shelf", arguments.size, seed)
        tables, plan = tomllib.loads(scene.text or ""), tampr.Planner().plan(scene)
        execution = Execution.start(world.build(tables, scene.joints), scene.robot.start)
        execution.follow(plan, scene.robot)

        unmet = [f"{atom} is false" for atom in execution.unmet_goals(tables)]
        faults = unmet + [f"{name} fell over" for name in execution.toppled(tables)]
        faults += [f"{first} touched {second}" for first, second in sorted(execution.bumps)]
        reached, clean = reached + (not unmet), clean + (not faults)
        summary = f"{len(plan.steps)} steps, {plan.duration:.0f} s, slip {1e3 * execution.slip:.1f} mm"
        print(f"scene {seed}: {summary}: {'; '.join(faults) or 'done'}", flush=True)

    print(f"The goal holds in {reached} of {arguments.scenes}; in {clean}, nothing else was bumped or fell over.")
    return int(reached < arguments.scenes)


if __name__ == "__main__":
    sys.exit(main())
