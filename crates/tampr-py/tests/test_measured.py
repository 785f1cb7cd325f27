"""Scenes from perception, and planning again part of the way through."""

import pickle

import numpy as np
import pytest
import tampr
from tampr import Body, Box, Cylinder, PointCloud, Region, Robot, Scene

QUARTER = tampr.pose([0.5, -0.2, 0.06], [0, 0, np.pi / 2])


def cell(*, fixed=(), tolerance=tampr.Tolerance(), **pose):  # noqa: B008
    return Scene(
        Robot(builtin="arm"),
        "(in can tray)",
        fixed=[Body("table", Box([0.7, 1.2, 0.04]), [0.55, 0, -0.02]), *fixed],
        regions=[Region("tray", [0.15, 0.15], [-0.05, 0.3, 0.02], relative_to="table")],
        movable=[Body("can", Cylinder(0.03, 0.12), **(pose or {"matrix": QUARTER}))],
        tolerance=tolerance,
    )


@pytest.mark.parametrize(
    "pose",
    [
        {"position": [0.5, -0.2, 0.06], "xyzw": [0, 0, 0.707, 0.707]},
        {"position": [0.5, -0.2, 0.06], "wxyz": np.array([0.707, 0, 0, 0.707])},
        {"matrix": QUARTER},
        {"position": [-0.05, -0.2, 0.08], "rpy": [0, 0, np.pi / 2], "relative_to": "table"},
    ],
)
def test_every_way_to_give_a_pose_agrees(pose):
    np.testing.assert_allclose(cell(**pose).pose("can"), QUARTER, atol=1e-9)


def test_poses_that_make_no_sense_are_refused():
    np.testing.assert_allclose(tampr.pose([0.5, -0.2, 0.06], xyzw=[0, 0, 0.707, 0.707]), QUARTER, atol=1e-9)
    with pytest.raises(tampr.InputError, match="one of `rpy`, `xyzw` and `wxyz`"):
        cell(rpy=[0, 0, 1], xyzw=[0, 0, 0, 1])
    with pytest.raises(tampr.InputError, match="length 1"):
        tampr.pose(wxyz=[0, 0, 0, 0])
    with pytest.raises(tampr.InputError, match="relative_to"):
        cell().changed(fixed=[Body("lamp", Box([0.1] * 3), relative_to="table")])


def test_small_errors_are_absorbed_unless_there_is_no_tolerance():
    scene = cell(position=[0.5, -0.2, 0.057])
    [adjustment] = tampr.Planner().plan(scene).adjustments
    assert scene.adjustments == [adjustment]
    assert (adjustment.message, adjustment.position) == (
        "`can` was set down, by 3.0 mm",
        pytest.approx([0.5, -0.2, 0.06]),
    )
    with pytest.raises(tampr.InputError, match=r"3.0 mm along \+z"):
        cell(position=[0.5, -0.2, 0.057], tolerance=tampr.Tolerance(0, 0))


@pytest.mark.parametrize(("dtype", "metre"), [("float32", 1), ("uint16", 1000)])
def test_a_depth_image_is_an_obstacle_but_for_what_is_known(dtype, metre):
    depth = np.ones((48, 64))
    depth[20:28, 28:36] = 0.7
    cloud = PointCloud.from_depth((depth * metre).round(3).astype(dtype), fx=100, fy=80, cx=31.5, cy=23.5)
    np.testing.assert_allclose(cloud.points[0], [-0.315, -23.5 / 80, 1], atol=1e-6)
    scene = cell()
    scanned = pickle.loads(pickle.dumps(scene.changed(fixed=[Body("scan", cloud, [0.55, 0, 1], xyzw=[1, 0, 0, 0])])))
    scanned.check(tampr.Planner().plan(scanned))
    with pytest.raises(tampr.InputError, match=r"shape \(rows, columns\)"):
        PointCloud.from_depth(np.ones(5), fx=1, fy=1, cx=0, cy=0)


def test_a_plan_is_resumed_from_a_moving_arm():
    scene, planner = cell(), tampr.Planner()
    plan = planner.plan(scene)
    assert scene.after(plan, 1).holding == ["can"]
    moving = pickle.loads(pickle.dumps(scene.at(plan, 0.5)))
    assert np.abs(moving.velocities).max() > 0.1
    assert planner.replan(moving).duration == pytest.approx(plan.duration - 0.5)
    now = moving.changed(poses={"can": tampr.pose([0.6, -0.3, 0.06])})
    new = planner.replan(now)
    now.check(new)
    assert [step.action for step in new.steps] == ["(stop)", "(pick can)", "(place can tray)"]
