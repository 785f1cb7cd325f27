"""Plans work in MuJoCo, and the example can tell when they do not."""

import importlib
import runpy

import mujoco
import numpy as np
import pytest
import tampr
import tampr.mujoco
import tomllib


@pytest.fixture
def run(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "examples/simulation")
    return importlib.import_module("run")


def one_scene(run, kind):
    size = {"stacking": 2, "bridges": 3}.get(kind, 1)
    return run.main([kind, "--scenes", "1", "--size", str(size)])


def judge_at_start(run, family, size):
    scene = tampr.generate(family, size, 0)
    return run.Judge(tomllib.loads(scene.text), tampr.mujoco.World(scene).data)


def test_the_shelf_script_reaches_its_goal(run, root, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["shelf.py", "--scenes", "1", "--size", "1"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(root / "examples/simulation/shelf.py"), run_name="__main__")
    assert "in 1 of 1; in 1, nothing else" in capsys.readouterr().out


@pytest.mark.parametrize("kind", ["doors", "drawers", "turning", "pushing", "stacking", "bridges"])
def test_the_goal_holds_at_the_end(run, capsys, kind):
    assert one_scene(run, kind) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith("The goal holds in 1 of 1;")


def judged(run, scene, outcome):
    """What the example's judge finds false, which must be what tampr does."""
    unmet = run.Judge(tomllib.loads(scene.text), outcome.world.data).unmet_goals()
    assert unmet == outcome.unmet
    return unmet


@pytest.mark.parametrize(("family", "atom"), [("shelf", "(in shelf1-target tray)"), ("turning", "(up item1 +z)")])
def test_weak_fingers_fail(run, family, atom):
    plan = tampr.Planner().plan(scene := tampr.generate(family, 1, 0))
    outcome = tampr.mujoco.execute(plan, grip_force=0.2)
    assert atom in judged(run, scene, outcome) and outcome.missed and not outcome


def test_a_jammed_drawer_slips_from_the_fingers(run):
    _, scene = next(run.KINDS["drawers"].scenes(1, 0))
    world = tampr.mujoco.World(scene)
    world.model.dof_frictionloss[world.model.dof_frictionloss > 0] = 500
    assert "(in item1 cabinet2-floor)" in judged(run, scene, world.run(tampr.Planner().plan(scene)))


def test_a_region_moves_with_its_drawer(run):
    judge = judge_at_start(run, "cabinets", 1)
    assert judge.is_in("item1", "cabinet1-floor")
    for value, is_closed, is_in in [(0.0015, True, True), (0.0025, False, True), (0.35, False, False)]:
        judge.data.joint("body:cabinet1-drawer").qpos = value
        mujoco.mj_forward(judge.data.model, judge.data)
        assert (judge.is_closed("cabinet1-drawer"), judge.is_in("item1", "cabinet1-floor")) == (is_closed, is_in)


def test_a_block_is_only_on_the_one_just_below(run):
    judge = judge_at_start(run, "stacking", 3)
    mujoco.mj_step(judge.data.model, judge.data, 200)
    names = ["block1", "block2", "block3"]
    stacked = {(body, below) for body in names for below in names if judge.is_on(body, below)}
    assert stacked == {("block1", "block3"), ("block2", "block1")}


def test_a_pier_must_be_within_two_millimetres_of_its_pose(run):
    judge = judge_at_start(run, "bridges", 3)
    foot, quaternion = importlib.import_module("judge").pose_of(judge.tables["left1-foot"]), np.empty(4)
    mujoco.mju_mat2Quat(quaternion, foot[:3, :3].flatten())
    for error, is_at in [(0.0015, True), (0.0025, False)]:
        judge.data.joint("body:left1").qpos = [foot[0, 3] + error, *foot[1:3, 3], *quaternion]
        mujoco.mj_forward(judge.data.model, judge.data)
        assert judge.is_at("left1", "left1-foot") == is_at
