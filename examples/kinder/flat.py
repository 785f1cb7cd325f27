"""KinDER's kinematic 2D families, as flat scenes. Heights stand for its layers, which say what may pass over what."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tampr
from tampr import Body, Box, ContactGripper, Cylinder, Region, Robot
from world import Array, Move, Search, World, every, searching

# Each object's features, by its name.
Features = Mapping[str, float]
State = Mapping[str, Features]

JOINTS = {"base_x": "x", "base_y": "y", "base_yaw": "theta", "arm": "arm_joint"}
SIZES = ("base_radius", "arm_length", "gripper_width", "gripper_height")
# Loose bodies lie between these heights, where the arm is. The base reaches down to the floor.
BOTTOM, TOP = 0.05, 0.1
# The heights of a fixed body, by its `z_order`: one that only the base meets, and one that everything does.
LAYERS = {1: (0.0, 0.02), 100: (0.0, TOP)}
# How far inside its goal a body is asked to be, since an `in` may overhang by 1 mm.
INSET = 0.002

BUTTONS = """
(define (domain buttons)
  (:predicates (pressed ?button) (beside ?place - region ?button))
  (:action press :parameters (?place - region ?button - fixed)
    :precondition (and (beside ?place ?button) (or (robot-in ?place) (touches stick ?button)))
    :effect (pressed ?button)))
"""


@dataclass
class Goal:
    """A formula, and whatever it names besides the objects."""

    formula: str
    regions: list[Region] = field(default_factory=list)
    fixed: list[Body] = field(default_factory=list)
    poses: dict[str, Array] = field(default_factory=dict)
    domain: str | None = None
    facts: list[str] = field(default_factory=list)
    clearance: float | None = 0.0002


def middle(it: Features, height: float) -> list[float]:
    """KinDER gives a rectangle by its corner."""
    corner = tampr.pose([it["x"], it["y"], height], [0, 0, it["theta"]])
    return list((corner @ [it["width"] / 2, it["height"] / 2, 0, 1])[:3])


def prism(name: str, it: Features, bottom: float, top: float) -> Body:
    """A wall whose doorway runs past the room's edge has a negative height."""
    return Body(
        name, Box([it["width"], abs(it["height"]), top - bottom]), middle(it, (bottom + top) / 2), [0, 0, it["theta"]]
    )


def area(name: str, it: Features) -> Region:
    return Region(name, [it["width"] - 2 * INSET, it["height"] - 2 * INSET], middle(it, BOTTOM), it["theta"])


def motion(state: State) -> Goal:
    return Goal("(robot-in target)", [area("target", state["target_region"])])


def obstruction(state: State) -> Goal:
    """This world is seen from the side, and has no gravity. The block's lower edge must be within 25 mm of the surface."""
    surface, block = state["target_surface"], state["target_block"]
    x, y = middle(surface, 0)[0], surface["y"] + surface["height"] + 0.012 + block["height"] / 2
    play = (surface["width"] - block["width"]) / 2 - 2 * INSET
    shifts = {"centre": 0, "left_end": -play, "right_end": play}
    poses = {name: tampr.pose([x + shift, y, (BOTTOM + TOP) / 2]) for name, shift in shifts.items()}
    return Goal("(exists (?pose - pose) (at target_block ?pose))", poses=poses)


def retrieval(state: State) -> Goal:
    return Goal("(in target_block target)", [area("target", state["target_region"])])


def storage(state: State) -> Goal:
    wall = state["shelf"]
    niche = {key: wall[f"{key}1"] for key in ("x", "y", "theta", "width", "height")}
    end = niche["x"] + niche["width"]
    sides = {"left": {"width": niche["x"] - wall["x"]}, "right": {"x": end, "width": wall["x"] + wall["width"] - end}}
    fixed = [prism(name, {**wall, **side}, 0, TOP) for name, side in sides.items()]
    return Goal("(forall (?block - body) (in ?block shelf))", [area("shelf", niche)], fixed)


def buttons(state: State) -> Goal:
    """A button is pressed by whatever passes it, so it is drawn as its centre, a hair above the stick."""
    spots = {name: [it["x"], it["y"]] for name, it in state.items() if "radius" in it}
    side = np.sqrt(2) * (state["robot"]["base_radius"] + state["button0"]["radius"]) - 2 * INSET
    return Goal(
        every([f"(pressed {name})" for name in spots]),
        [Region(f"by_{name}", [side, side], [*spot, 0]) for name, spot in spots.items()],
        [Body(name, Cylinder(0.01, 0.002), [*spot, TOP + 0.0025]) for name, spot in spots.items()],
        domain=BUTTONS,
        facts=[f"(beside by_{name} {name})" for name in spots],
        clearance=None,
    )


GOALS: dict[str, Callable[[State], Goal]] = {
    "Motion2D": motion,
    "Obstruction2D": obstruction,
    "ClutteredRetrieval2D": retrieval,
    "ClutteredStorage2D": storage,
    "StickButton2D": buttons,
}


def flat_scene(family: str, state: State) -> tampr.Scene:
    goal, own = GOALS[family](state), state["robot"]
    width, height = state["right_wall"]["x"], state["top_wall"]["y"]
    robot = Robot(
        Path(__file__).with_name("flat.urdf.xacro"),
        arguments={key: str(own[key]) for key in SIZES},
        gripper=ContactGripper("tool", "+x"),
        base=[[0, width], [0, height]],
        start={joint: own[key] for joint, key in JOINTS.items()},
    )
    rectangles = {name: it for name, it in state.items() if "width" in it and "width1" not in it}
    solid = {name: it for name, it in rectangles.items() if it["static"] and it["z_order"] in LAYERS}
    return tampr.Scene(
        robot,
        goal.formula,
        fixed=[prism(name, it, *LAYERS[int(it["z_order"])]) for name, it in solid.items()] + goal.fixed,
        movable=[prism(name, it, BOTTOM, TOP) for name, it in rectangles.items() if not it["static"]],
        regions=[Region("plane", [width, height], [width / 2, height / 2, BOTTOM]), *goal.regions],
        poses=goal.poses,
        domain=goal.domain,
        facts=goal.facts,
        clearance=goal.clearance,
        tolerance=tampr.Tolerance(0, 0),
    )


class FlatWorld(World):
    families = GOALS.keys()

    def __init__(self, env: Any, family: str) -> None:
        super().__init__(env, family)
        self.vacuum = 0.0

    def state(self) -> State:
        state = self.inner.full_state
        return {it.name: dict(zip(state.type_features[it.type], map(float, state[it]), strict=True)) for it in state}

    def problem(self) -> Search:
        self.vacuum = 0.0
        return searching(flat_scene(self.family, self.state()))

    def config(self) -> Array:
        state = self.inner.full_state
        own = state.get_object_from_name("robot")
        return np.array([state.get(own, key) for key in JOINTS.values()], dtype=float)

    def make(self, move: Move) -> None:
        self.follow(move, [self.vacuum])
        if move.attach or move.release:
            self.vacuum = float(move.attach is not None)
            self.act(np.append(np.zeros(len(JOINTS)), self.vacuum))
