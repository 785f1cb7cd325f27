"""Hulls, mounts, robots that are used again, and meshes that interlock."""

import pickle

import numpy as np
import pytest
import tampr
from tampr import Body, Box, ContactGripper, Mesh, Region, Robot, Scene, Sphere

TABLE = Body("table", Box([1.6, 1.6, 0.04]), [0.3, 0, -0.02])
SLIDER = """
<robot name="slider">
  <link name="rail"/>
  <link name="fork"><collision><geometry><mesh filename="fork.obj"/></geometry></collision></link>
  <joint name="x" type="prismatic">
    <parent link="rail"/><child link="fork"/><axis xyz="1 0 0"/><limit lower="-1" upper="1" velocity="1" effort="1"/>
  </joint>
</robot>"""


@pytest.fixture
def slider(tmp_path):
    """Two plates that face each other, 0.2 m apart."""
    corners = "".join(f"v {x} {y} {z}\n" for y in (-0.1, 0.1) for x, z in [(-0.1, -0.1), (0.1, -0.1), (0, 0.1)])
    (tmp_path / "fork.obj").write_text(corners + "f 1 2 3\nf 4 5 6\n")
    (tmp_path / "slider.urdf").write_text(SLIDER)
    return tmp_path / "slider.urdf"


def touches(robot, body):
    return robot.prepare().among([body]).contact([0.0]) is not None


def test_a_hull_fills_a_links_hollow_and_grows_by_its_margin(slider):
    between, beside = Body("bead", Sphere(0.01)), Body("bead", Sphere(0.01), [0, 0.114, 0])
    assert not touches(Robot(slider), between) and touches(Robot(slider, hull_margin=0), between)
    assert [touches(Robot(slider, hull_margin=margin), beside) for margin in (0.003, 0.005)] == [False, True]
    # Shapes that were fitted before must not outlive a change to them.
    assert touches(Robot(like=Robot(slider).prepare(), hull_margin=0), between)


def test_a_coarsened_hull_holds_every_point_and_little_more(slider):
    points = np.random.default_rng(0).normal(size=(3000, 3))
    points *= 0.3 / np.linalg.norm(points, axis=1, keepdims=True)
    hull, robot = pickle.loads(pickle.dumps(Mesh.hull(points))), Robot(slider).prepare()
    tip = np.array([0, 0.1, 0.1])
    outward = points[(points[:, 1] < -0.15) & (points[:, 2] < -0.15)]
    assert len(outward) > 50
    for point in outward:
        assert robot.among([Body("ball", hull, tip - 0.9999 * point)]).contact([0.0])
        assert not robot.among([Body("ball", hull, tip - 1.02 * point)]).contact([0.0])


@pytest.mark.parametrize(
    ("points", "margin", "cause"),
    [
        (np.empty((0, 3)), 0, "no hull"),
        ([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]], 0, "no hull"),
        (np.zeros((400, 3)), 0, "no hull"),
        ([[np.nan, 0, 0]], 0, "points"),
        (np.eye(3), -1, "margin"),
    ],
)
def test_a_bad_hull_is_refused(points, margin, cause):
    with pytest.raises(tampr.InputError, match=cause):
        Mesh.hull(points, margin)


def test_a_robot_like_a_prepared_one_keeps_its_gripper_and_takes_a_new_start(slider):
    first = Robot(slider, gripper=ContactGripper("fork", "+x", [0.1, 0, -0.1]), start={"x": 0.0}).prepare()
    scene = Scene(Robot(like=first, start={"x": 0.4}), "(robot-at home)", postures={"home": {"x": 0.0}})
    assert tampr.Planner().plan(pickle.loads(pickle.dumps(scene))).steps[0].path.tolist()[0] == [0.4]
    with pytest.raises(tampr.InputError, match="`like` must come from"):
        Robot(like=scene.robot).prepare()


def test_a_robot_may_be_set_into_its_mount_alone():
    def scene(**keywords):
        plinth = Body("plinth", Box([0.3, 0.3, 0.04]), [0, 0, 0.02], **keywords)
        can = Body("can", tampr.Cylinder(0.03, 0.1), [0.5, 0, 0.05])
        return Scene(Robot(builtin="arm"), "(holding can)", fixed=[TABLE, plinth], movable=[can])

    with pytest.raises(tampr.InputError, match="make that a `mount`"):
        scene()
    sunk = scene(mount=True)
    sunk.check(tampr.Planner().plan(sunk))
    assert not sunk.adjustments
    with pytest.raises(tampr.InputError, match="only a fixed body may have `mount`"):
        Scene(Robot(builtin="arm"), "(holding can)", movable=[Body("can", Sphere(0.02), [0.5, 0, 0], mount=True)])


def test_triangles_interlock_where_their_rectangles_would_not_fit():
    wedge = Mesh.hull([[x, y, z] for x, y in [(0, 0), (0.12, 0), (0, 0.12)] for z in (0, 0.03)])
    scene = Scene(
        Robot(builtin="arm", gripper=ContactGripper("tool", "+z", [0, 0, 0.03])),
        "(forall (?wedge - body) (in ?wedge tray))",
        fixed=[TABLE],
        movable=[Body(f"wedge{it}", wedge, [0.3 + 0.15 * it, -0.3, 0]) for it in range(2)],
        regions=[Region("tray", [0.165, 0.13], [0.5, 0.2, 0])],
    )
    plan = tampr.Planner(paths_only=True).plan(scene)
    scene.check(plan)
    assert [step.release for step in plan.steps if step.release] in (["wedge0", "wedge1"], ["wedge1", "wedge0"])
