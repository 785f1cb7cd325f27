"""Furniture from a URDF."""

import pickle

import pytest
import tampr
from tampr import Body, Cylinder, Furniture, Region, Robot, Scene

CHEST = """<robot name="chest">
<link name="case"><collision><origin xyz="0 0 -0.1"/><geometry><box size="0.6 0.6 0.1"/></geometry></collision></link>
<link name="drawer">
  <collision><origin xyz="0 0 -0.02"/><geometry><box size="0.5 0.5 0.04"/></geometry></collision>
  <collision><origin xyz="-0.27 0 0.06"/><geometry><box size="0.04 0.2 0.2"/></geometry></collision>
</link>
<joint name="rail" type="prismatic">
  <parent link="case"/><child link="drawer"/><axis xyz="-1 0 0"/><limit lower="0" upper="0.3"/>
</joint>
</robot>"""


@pytest.fixture
def urdf(tmp_path):
    (tmp_path / "chest.urdf").write_text(CHEST)
    return tmp_path / "chest.urdf"


def chest_scene(urdf, **keywords):
    return Scene(
        Robot(builtin="arm"),
        "(and (in can inside) (closed chest/rail))",
        furniture=[Furniture("chest", urdf, [0.7, 0, 0.2], scale=0.5, **keywords)],
        regions=[Region("inside", [0.2, 0.2], frame="chest/rail")],
        movable=[Body("can", Cylinder(0.02, 0.06), [0.65, 0, 0.23])],
    )


def test_closes_a_drawer_with_what_rides_in_it(urdf):
    scene = chest_scene(urdf, start={"rail": 0.1})
    plan = tampr.Planner(seed=1).plan(scene)
    assert [step.attach for step in plan.steps if step.attach] == ["chest/rail"]
    pickle.loads(pickle.dumps(scene)).check(plan)


def test_refuses_a_start_past_the_scaled_range(urdf):
    with pytest.raises(tampr.InputError, match=r"in `chest`, `rail` is given 0\.2, which is outside"):
        chest_scene(urdf, start={"rail": 0.2})
