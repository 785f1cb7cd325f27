"""Random scenes for the benchmark of hedging, as the text of scene files."""

from __future__ import annotations

import math
import random

NOISE = {"position_noise": 0.01, "yaw_noise": math.radians(3), "grasp_failure_rate": 0.1, "miss_rate": 0.1}


def table(kind: str, **keys: object) -> str:
    return f"[[{kind}]]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())


def clutter(seed: int, errors: random.Random | None = None) -> str:
    """Six cartons stand close together on a bench under two noisy cameras. Two of them belong in a tray.

    With `errors`, each pose is as wrong as one detection is.
    """
    rng, places = random.Random(seed), list[tuple[float, float]]()
    while len(places) < 6:
        place = (rng.uniform(0.36, 0.68), rng.uniform(-0.17, 0.17))
        places += [place] * all(math.dist(place, other) > 0.095 for other in places)
    text = "goal = '(and (in item0 tray) (in item1 tray))'\n[robot]\nbuiltin = 'arm'\n[uncertainty]\n"
    text += "".join(f"{key} = {value}\n" for key, value in NOISE.items())
    for side in (-1, 1):
        text += table(
            "uncertainty.camera",
            position=[1.1, 0.5 * side, 1.2],
            rpy=[0, 1, math.pi + 0.6 * side],
            field_of_view=[1.8, 1.6],
        )
    text += table("fixed", name="'bench'", box=[2, 2, 0.04], position=[0.2, 0, -0.02])
    text += table("region", name="'mat'", size=[0.5, 0.56], position=[0.52, 0, 0])
    text += table("region", name="'tray'", size=[0.3, 0.3], position=[0.35, -0.5, 0])
    text += table("region", name="'counter'", size=[0.3, 0.3], position=[0.35, 0.5, 0])
    for index, (x, y) in enumerate(places):
        size = [rng.uniform(0.035, 0.05), rng.uniform(0.05, 0.07), rng.uniform(0.08, 0.14)]
        pose, noises = [x, y, rng.uniform(-3, 3)], [NOISE["position_noise"]] * 2 + [NOISE["yaw_noise"]]
        pose = [errors.gauss(value, noise) for value, noise in zip(pose, noises, strict=True)] if errors else pose
        text += table(
            "movable", name=f"'item{index}'", box=size, position=[*pose[:2], size[2] / 2], rpy=[0, 0, pose[2]]
        )
    return text


def parts(*boxes: tuple[list[float], list[float]]) -> str:
    return "[" + ", ".join(f"{{ box = {size}, position = {position} }}" for size, position in boxes) + "]"


def cabinet(name: str, x: float, side: int, kind: str) -> str:
    """A drawer, a cupboard, or an open shelf with a box at its front. It stands at one side of an aisle along x."""
    level, height = 0.55, 0.18 if kind == "drawer" else 0.45
    heading = [0, 0, side * math.pi / 2]

    def at(depth: float, across: float, z: float) -> list[float]:
        return [x - side * across, side * (1.2 + depth), z]

    walls = [([0.4, 0.02, height], [0.2, edge, level + height / 2]) for edge in (-0.26, 0.26)]
    back, top = (
        ([0.02, 0.54, height], [0.41, 0, level + height / 2]),
        ([0.42, 0.54, 0.02], [0.21, 0, level + height + 0.01]),
    )
    carcass = parts(([0.42, 0.54, level], [0.21, 0, level / 2]), back, top, *walls)
    text = table("fixed", name=f"'{name}-carcass'", parts=carcass, position=at(0, 0, 0), rpy=heading)
    if kind == "drawer":
        tray = parts(
            ([0.39, 0.49, 0.01], [0.195, 0, 0.005]),
            ([0.02, 0.49, 0.17], [-0.01, 0, 0.085]),
            ([0.08, 0.02, 0.06], [-0.06, 0, 0.09]),
        )
        joint = "{ kind = 'slide', axis = [-1, 0, 0], range = [0, 0.35] }"
        text += table(
            "jointed", name=f"'{name}-drawer'", parts=tray, position=at(0, 0, level + 0.005), rpy=heading, joint=joint
        )
        return text + table(
            "region", name=f"'{name}'", frame=f"'{name}-drawer'", size=[0.14, 0.3], position=[0.19, 0, 0.01]
        )
    if kind == "cupboard":
        leaf = parts(
            ([0.02, 0.54, height], [-0.01, -0.27, height / 2]), ([0.08, 0.02, 0.16], [-0.06, -0.47, height / 2])
        )
        joint = "{ kind = 'hinge', axis = [0, 0, -1], range = [0, 2] }"
        text += table(
            "jointed", name=f"'{name}-door'", parts=leaf, position=at(-0.005, 0.27, level), rpy=heading, joint=joint
        )
        return text + table("region", name=f"'{name}'", size=[0.14, 0.26], position=at(0.12, 0, level), rpy=heading)
    text += table(
        "movable", name=f"'{name}-box'", box=[0.05, 0.2, 0.24], position=at(0.05, 0, level + 0.12), rpy=heading
    )
    text += table(
        "region", name=f"'{name}-top'", size=[0.42, 0.54], position=at(0.21, 0, level + height + 0.02), rpy=heading
    )
    return text + table("region", name=f"'{name}'", size=[0.08, 0.08], position=at(0.15, 0, level), rpy=heading)


def kitchen(seed: int, kinds: tuple[str, ...] = ("drawer", "cupboard")) -> str:
    """A can is in one of eight drawers and cupboards along an aisle, with random odds. It belongs on a table."""
    rng = random.Random(seed)
    names = [f"place{index}" for index in range(8)]
    odds = ", ".join(f"{name} = {rng.uniform(1, 3)}" for name in names)
    text = "goal = '(in can table)'\n[robot]\nbuiltin = 'mobile-manipulator'\nbase = { x = [-1, 7], y = [-1.2, 1.2] }\n"
    text += f"start = {{ base_x = {rng.uniform(0, 6)}, base_y = 0, base_yaw = {rng.uniform(-3, 3)} }}\n"
    text += f"[uncertainty]\nmiss_rate = 0.1\nparticles = 160\nhidden.can = {{ {odds} }}\n"
    text += table(
        "uncertainty.camera", link="'hand'", position=[0.04, 0, 0.03], rpy=[0, -math.pi / 2, 0], range=[0.1, 1.2]
    )
    text += table("fixed", name="'stand'", box=[0.6, 1.2, 0.6], position=[-1.2, 0, 0.3])
    text += table("region", name="'table'", size=[0.6, 1.2], position=[-1.2, 0, 0.6])
    text += table("movable", name="'can'", cylinder="{ radius = 0.028, length = 0.1 }", position=[-1.2, 0, 0.65])
    for index, name in enumerate(names):
        x = 0.6 + 1.6 * (index // 2) + rng.uniform(-0.2, 0.2)
        text += cabinet(name, x, (-1, 1)[index % 2], rng.choice(kinds))
    return text


def pantry(seed: int) -> str:
    """The same, but a third of the places are behind a box on an open shelf."""
    return kitchen(seed, ("drawer", "cupboard", "shelf"))
