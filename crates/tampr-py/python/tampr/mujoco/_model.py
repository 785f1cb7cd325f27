"""A scene's MJCF, made ready for what changes as a plan runs: what is welded to what, and what can be touched."""

from __future__ import annotations

import mujoco
import numpy as np

from tampr.mujoco._senses import UNSEEN_GROUP, placement, pose_of

# A body's `contype` and `conaffinity`, by what it can touch. The MJCF gives robots the bits above the first two.
FIXED, MOVABLE, ONLY_ROBOTS, NOTHING = (1, 1), (1, 3), (0, 2**31 - 4), (0, 0)


def compile_model(mjcf: str, welds: int, conditional: list[str]) -> mujoco.MjModel:
    """The model's last equalities are so many spare welds."""
    spec = mujoco.MjSpec.from_string(mjcf)
    for _ in range(welds):
        weld = spec.add_equality(type=mujoco.mjtEq.mjEQ_WELD, objtype=mujoco.mjtObj.mjOBJ_BODY, active=False)
        weld.name1, weld.name2 = spec.bodies[1].name, "world"
    # MuJoCo prepares for collisions only the geoms that can have any.
    for geom in (geom for name in conditional for geom in spec.body(name).geoms):
        geom.contype, geom.conaffinity = FIXED
    return spec.compile()


def weld(model: mujoco.MjModel, data: mujoco.MjData, spare: int, bodies: tuple[int, int] | None) -> None:
    """Has one of the spare welds join two bodies as they now are, or nothing."""
    index = model.neq - 1 - spare
    data.eq_active[index] = bodies is not None
    if bodies is not None:
        model.eq_obj1id[index], model.eq_obj2id[index] = bodies
        relative = np.linalg.inv(pose_of(data, bodies[0])) @ pose_of(data, bodies[1])
        model.eq_data[index, :11] = [0, 0, 0, *placement(relative), 1]


def let_touch(model: mujoco.MjModel, body: int, bits: tuple[int, int]) -> None:
    """A body that can touch nothing is hidden too."""
    geoms = model.geom_bodyid == body
    model.geom_contype[geoms], model.geom_conaffinity[geoms] = bits
    model.body_contype[body], model.body_conaffinity[body] = bits
    model.geom_group[geoms], model.geom_rgba[geoms, 3] = (UNSEEN_GROUP, 0) if bits == NOTHING else (0, 1)
