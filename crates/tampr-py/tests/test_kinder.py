"""The KinDER example's conversions, on states of our own. KinDER itself is 2 GB, so it is run only where it is installed."""

import importlib
import importlib.util
import subprocess
import sys

import mujoco
import numpy as np
import pytest
import tampr


@pytest.fixture
def example(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "examples/kinder")
    return importlib.import_module


def rectangle(x, y, width, height, *, theta=0.0, static=1.0, z_order=100):
    return {"x": x, "y": y, "theta": theta, "width": width, "height": height, "static": static, "z_order": z_order}


def room(**more):
    sizes = {"base_radius": 0.1, "arm_length": 0.2, "gripper_width": 0.01, "gripper_height": 0.07}
    return {
        "robot": {"x": 0.5, "y": 0.6, "theta": 0.3, "arm_joint": 0.1, **sizes},
        "left_wall": rectangle(-0.1, 0, 0.1, 2),
        "right_wall": rectangle(2, 0, 0.1, 2),
        "bottom_wall": rectangle(0, -0.1, 2, 0.1),
        "top_wall": rectangle(0, 2, 2, 0.1),
        **more,
    }


def solved(scene, seed=0):
    plan = tampr.Planner(seed=seed, paths_only=True).plan(scene)
    scene.check(plan)
    return plan


def test_a_block_ends_just_above_its_surface_once_that_is_cleared(example):
    state = room(
        target_surface=rectangle(1.2, 0, 0.18, 0.1, z_order=101),
        table=rectangle(0, 0.1, 2, -0.1),
        target_block=rectangle(0.3, 0.101, 0.15, 0.1, static=0),
        obstruction0=rectangle(1.25, 0.101, 0.1, 0.15, static=0),
    )
    scene = example("flat").flat_scene("Obstruction2D", state)
    plan = solved(scene)
    assert [step.attach for step in plan.steps if step.attach] == ["obstruction0", "target_block"]
    x, y = scene.after(plan, len(plan.steps)).pose("target_block")[:2, 3]
    assert 1.2 < x - 0.075 < x + 0.075 < 1.38 and 0.1 < y - 0.05 < 0.125


@pytest.mark.parametrize("seed", range(5))
def test_a_stick_is_taken_by_its_end_to_pass_over_a_far_button(example, seed):
    buttons = [(1.5, 0.3), (1.0, 1.2), (0.4, 1.9)]
    state = room(
        table=rectangle(0, 1, 2, 1, z_order=1),
        stick=rectangle(1.2, 0.7, 0.05, 0.9, static=0, z_order=2),
        **{f"button{number}": {"x": x, "y": y, "radius": 0.05} for number, (x, y) in enumerate(buttons)},
    )
    scene = example("flat").flat_scene("StickButton2D", state)
    plan = solved(scene, seed)
    assert [step.attach for step in plan.steps if step.attach] == ["stick"]
    touch = [step.action for step in plan.steps].index("(hold-to stick button2)")
    seen = np.linalg.inv(scene.after(plan, touch + 1).pose("stick")) @ [*buttons[2], 0, 1]
    assert np.all(np.abs(seen[:2]) < [0.025 + 0.05, 0.45 + 0.05])


def test_strides_keep_every_waypoint_and_every_limit(example):
    path, limits = np.array([[0, 0], [0.25, 0.1], [0.25, 0.1], [0.2, -0.9]]), np.array([0.1, 0.4])
    points = np.array([path[0], *example("world").strides(path, limits)])
    assert len(points) == 7 and np.all(np.abs(np.diff(points, axis=0)) <= limits)
    assert np.allclose(points[[0, 3, 6]], path[[0, 1, 3]])


def test_a_rod_may_stick_out_of_a_slot_so_long_as_its_origin_is_inside(example):
    model = mujoco.MjModel.from_xml_string("""
        <mujoco><worldbody>
          <geom type="plane" size="1 1 1"/>
          <body name="rack" pos="1 0 0.1">
            <geom type="box" size="0.05 0.15 0.01"/><site name="slot" type="box" pos="0 0 0.1" size="0.05 0.15 0.09"/>
          </body>
          <body name="rod" pos="0 0 0.015" euler="0 0 30"><freejoint/><geom type="box" size="0.015 0.15 0.015"/></body>
        </worldbody></mujoco>""")
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    geoms = example("geoms").Geoms(model, data)
    region = geoms.region("slot", geoms.site("slot"), "rod", geoms.bounds(["world", "rack"]))
    assert np.allclose(region.position, [1, 0, 0.11])
    assert np.all(np.array(region.size) / 2 - [0.015, 0.15] < [0.05, 0.15]) and region.size[1] > 0.55
    assert np.allclose(geoms.body("rod").shape[0].shape.size, [0.03, 0.3, 0.03])


@pytest.mark.skipif(not importlib.util.find_spec("pybullet_helpers"), reason="KinDER is not installed")
@pytest.mark.parametrize("name", ["Obstruction2D-o1", "Obstruction3D-o1", "FrankaPickPlace3D-o1"])
def test_the_environment_signals_success(root, name):
    line = [sys.executable, root / "examples/kinder/run.py", name, "--seeds", "2"]
    assert subprocess.run(line, capture_output=True, text=True, check=True).stdout.endswith("2 of 2 solved\n")
