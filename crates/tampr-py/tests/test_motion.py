"""Kinematics, collisions and paths, against geometry worked out by hand."""

import pickle

import numpy as np
import pytest
import tampr

# The mobile base is a cylinder of this radius, with a nose that points along x.
RADIUS = 0.23


@pytest.fixture(scope="module")
def base():
    return tampr.Robot(builtin="mobile-base", base=[[-3, 3], [-3, 3]]).prepare()


@pytest.fixture(scope="module")
def workspace(base):
    return base.among([tampr.Body("pillar", tampr.Cylinder(0.5, 1), [0, 0, 0.5])], clearance=0.1)


def test_a_pose_is_a_homogeneous_matrix(base):
    expected = [[0, -1, 0, 1], [1, 0, 0, 2.295], [0, 0, 1, 0.18], [0, 0, 0, 1]]
    assert np.allclose(base.link_pose("coupling", [1, 2, np.pi / 2]), expected)
    assert np.allclose(tampr.pose([1, 2.295, 0.18], [0, 0, np.pi / 2]), expected)
    for pose in (expected, np.asfortranarray(expected), np.float32(expected)):
        assert np.allclose(base.inverse_kinematics("coupling", pose), [1, 2, np.pi / 2], atol=1e-3)
    assert base.inverse_kinematics("coupling", tampr.pose([0, 0, 5])) is None


def test_clearance_is_the_distance_between_circles(workspace):
    points = np.random.default_rng(0).uniform(-1.2, 1.2, (500, 2))
    facing_away = np.column_stack([points, np.arctan2(points[:, 1], points[:, 0])])
    expected = np.linalg.norm(points, axis=1) > 0.5 + RADIUS + 0.1
    for copy in (workspace, pickle.loads(pickle.dumps(workspace))):
        assert np.array_equal(copy.are_clear(facing_away), expected)
    # The rows of this array are not contiguous.
    assert [workspace.contact(config) is None for config in np.asfortranarray(facing_away)] == expected.tolist()


def test_a_path_goes_round(workspace):
    start, goal = [-2, 0, 0], [2, 0, 0]
    assert workspace.contact_between(start, goal)[:2] == ("chassis", "pillar")
    path = tampr.Planner().path(workspace, start, [goal])
    assert path[[0, -1]].tolist() == [start, goal]
    assert np.linalg.norm(np.linspace(path[:-1], path[1:], 200)[..., :2], axis=-1).min() > 0.5 + RADIUS + 0.1
    with pytest.raises(tampr.NoPath, match="at the goal") as caught:
        tampr.Planner().path(workspace, start, [[0, 0, 0]])
    assert caught.value.contact.other == "pillar"


def test_meshes_and_clouds_come_from_arrays_and_files(base, tmp_path):
    corners = np.array([[1, -1, 0], [1, 1, 0], [1, 0, 1], [2, 0, 0]])
    faces = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])
    lines = [f"v {x} {y} {z}" for x, y, z in corners] + [f"f {a} {b} {c}" for a, b, c in faces + 1]
    (tmp_path / "wedge.obj").write_text("\n".join(lines))
    cloud = tampr.PointCloud(np.array([[1.005, 5], [0, 5], [0.18, 5]]).T)
    for shape in (tampr.Mesh(corners[faces]), tampr.Mesh.load(tmp_path / "wedge.obj"), cloud):
        workspace = pickle.loads(pickle.dumps(base.among([tampr.Body("thing", shape)])))
        # The nose ends 0.29 m from the centre.
        assert workspace.are_clear([[0.70, 0, 0], [0.72, 0, 0]]).tolist() == [True, False]


def test_bad_queries_are_named(base, workspace):
    for query, message in [
        (lambda: workspace.contact([0, 0]), "2 values for 3 joints"),
        (lambda: workspace.are_clear([[0, 0, np.inf]]), "must be finite"),
        (lambda: base.link_pose("nose", base.start), "no link `nose`"),
        (lambda: base.inverse_kinematics("coupling", [0, 0, 1]), "4 by 4"),
        (lambda: base.inverse_kinematics("coupling", np.diag([1, 1, -1, 1])), "rotation"),
        (lambda: base.time([]).sample([0]), "no points"),
        (lambda: tampr.Planner().path(workspace, [2, 2, 0], []), "no goal"),
        (lambda: tampr.Mesh([[0, 0, 0]]), r"shape \(n, 3, 3\)"),
    ]:
        with pytest.raises(tampr.InputError, match=message):
            query()


def test_a_motion_flows_round_the_pillar_and_survives_pickling(base, workspace):
    path, trajectory = tampr.Planner().motion(workspace, [-2, 0, 0], [[2, 0, 0]])
    positions, _ = trajectory.sample(np.linspace(0, trajectory.duration, 500))
    assert np.hypot(positions[:, 0], positions[:, 1]).min() > 0.5 + RADIUS + 0.099
    assert trajectory.duration == pytest.approx(workspace.time(path).duration)
    assert trajectory.duration < base.time(path).duration
    assert trajectory.accelerations.shape == trajectory.positions.shape
    assert pickle.loads(pickle.dumps(trajectory)) == trajectory


def test_a_straight_move_keeps_to_its_line_or_says_what_stops_it(base, workspace):
    goal = tampr.pose([2, 2, 0.18])
    path = workspace.straight("coupling", [-2, 2, 0], goal, free="orientation")
    assert np.allclose([base.link_pose("coupling", config)[1, 3] for config in path], 2, atol=1e-4)
    with pytest.raises(tampr.NoPath) as failure:
        workspace.through("coupling", [-2, 2, 0], [goal, tampr.pose([-2, -2, 0.18])], free="+z")
    assert failure.value.contact.other == "pillar"


def test_speeds_strokes_and_paths_alone():
    def plan(approach, **settings):
        scene = tampr.Scene(
            tampr.Robot(builtin="arm", tool_speed=0.3),
            "(holding can)",
            movable=[tampr.Body("can", tampr.Cylinder(0.02, 0.1), [0.5, 0, 0.3])],
            approaches={"can": approach},
        )
        return tampr.Planner(**settings).plan(scene)

    slow = tampr.Stroke(direction=[0, 0, -1], length=0.1, speed=0.01)
    assert plan(slow).duration > 10 > plan(tampr.Stroke()).duration
    assert plan(slow, paths_only=True).steps[0].trajectory.duration == 0
