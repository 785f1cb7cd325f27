"""Compares `tampr check` with an independent checker, on plans and on damaged copies of them.

usage: agreement.py TAMPR CHECKER_FOLDER SCENE...

CHECKER_FOLDER holds `check_plan.py`, and `check_cell.py` for plans that move the fingers.
Exit status 0: every verdict agreed, and every rule was broken at least once.
"""

from __future__ import annotations

import copy
import importlib
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Plan = dict[str, Any]

# Each rule of the format, by a pattern in the independent checkers' complaints.
RULES = {
    "status": "the status",
    "joints": "the joints differ",
    "waypoint size": "not a list of|inhomogeneous shape",
    "continuity": "does not start",
    "joint limits": "joint limits",
    "collision": "collide",
    "one body at a time": "already holding",
    "nothing on top": "rests? on",
    "parallel grasp": "fingers are not centred",
    "contact distance": "from the surface",
    "contact angle": "squarely",
    "release what is held": "not being held",
    "upright": "tilted",
    "support": "rests neither",
    "goal": "goal does not hold",
}


def bare(plan: Plan) -> Plan:
    """The plan without what only describes its steps. A damaged step would contradict that before it broke any rule."""
    keys = ("path", "fingers", "attach", "release")
    return plan | {
        "steps": [{"action": "(step)"} | {key: it[key] for key in keys if key in it} for it in plan["steps"]]
    }


def nudged(plan: Plan, step: int, joint: int, change: float) -> Plan:
    """The plan with one joint moved at the end of a step, where the next step begins too."""
    plan = copy.deepcopy(plan)
    plan["steps"][step]["path"][-1][joint] += change
    for following in plan["steps"][step + 1 : step + 2]:
        following["path"][0][joint] += change
    return plan


def changed(plan: Plan, step: int, **fields: Any) -> Plan:
    plan = copy.deepcopy(plan)
    plan["steps"][step].update(fields)
    return plan


def swivelled(plan: Plan, robot: Any) -> Plan:
    """The plan with a mobile base turned 9 degrees about the tool point at the first grasp."""
    turned = nudged(plan, 0, 2, 0.16)
    before, after = (robot.move_to(dict(zip(p["joints"], p["steps"][0]["path"][-1]))) for p in (plan, turned))
    x, y, _ = map(float, before.translation - after.translation)
    return nudged(nudged(turned, 0, 0, x), 0, 1, y)


def variants(plan: Plan, robot: Any, rng: random.Random) -> Iterator[Plan]:
    """The plan, and copies that are damaged early on, where a checker gets to quickly. Some stay valid."""
    steps, joints = plan["steps"], plan["joints"]
    pick, place = steps[0]["path"], steps[1]["path"]
    yield plan
    yield plan | {"status": "timeout"}
    yield plan | {"joints": [*joints[1:], "other"]}
    yield plan | {"steps": steps[:2]}
    yield changed(plan, 0, path=[pick[0][1:], *pick[1:]])
    yield changed(plan, 0, path=pick[1:])
    yield changed(plan, 0, path=[pick[0], [100.0, *pick[0][1:]], *pick])
    yield changed(plan, 0, path=pick[:-1])
    yield changed(plan, 0, attach=None)
    yield changed(plan, 1, path=[place[0], place[-1]])
    yield changed(plan, 1, path=place[:-1])
    yield changed(plan, 1, attach=steps[0]["attach"])
    for later in steps[2:6:2]:
        yield changed(plan, 0, attach=later.get("attach"))
    for size in (0.002, 0.01, 0.04, 0.2):
        for step in (0, 1):
            yield nudged(plan, step, rng.randrange(len(joints)), rng.choice((-size, size)))
    # The last joint of an arm turns the tool in place.
    yield nudged(plan, 0, len(joints) - 1, 0.16)
    yield nudged(plan, 1, len(joints) - 1, 0.03)
    if robot.base:
        yield swivelled(plan, robot)


def main() -> int:
    tampr, folder, *scenes = sys.argv[1:]
    sys.path.insert(0, folder)
    checker, cell_checker = map(importlib.import_module, ["check_plan", "check_cell"])
    rng = random.Random(0)
    seen: Counter[str] = Counter()
    disagreements = 0
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "plan.json")
        for scene in scenes:
            subprocess.run([tampr, "plan", scene, "--output", file], check=True, capture_output=True)
            robot = checker.World(Path(scene)).robot
            for number, plan in enumerate(variants(bare(json.loads(file.read_text())), robot, rng)):
                file.write_text(json.dumps(plan))
                ours = subprocess.run([tampr, "check", scene, file], check=False, capture_output=True, text=True)
                try:
                    if any("fingers" in step for step in plan["steps"]):
                        cell_checker.check(Path(scene), plan, is_timed=False)
                    else:
                        checker.check(Path(scene), plan)
                    theirs = "valid"
                except checker.Invalid as why:
                    theirs = str(why)
                seen[next((rule for rule, words in RULES.items() if re.search(words, theirs)), theirs)] += 1
                # Both must also stop at the same step.
                place = theirs.split(" (")[0] if theirs.startswith("step") else ""
                if ours.returncode != (theirs != "valid") or place not in ours.stdout:
                    disagreements += 1
                    print(f"{scene}, variant {number}: {ours.stdout}{ours.stderr}  but the other says: {theirs}")
    unbroken = sorted(RULES.keys() - seen.keys())
    print(f"{seen.total() - disagreements} of {seen.total()} verdicts agree: {dict(seen)}; never broken: {unbroken}")
    return int(bool(disagreements or unbroken))


if __name__ == "__main__":
    sys.exit(main())
