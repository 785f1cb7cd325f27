"""MJCF files are read as MuJoCo reads them."""

from pathlib import Path

import mujoco
import numpy as np
import tampr

ARM = """<mujoco><compiler eulerseq="zyx"/>
<default><geom size="0.02"/><default class="bent"><joint axis="1 2 0" pos="0.1 0 0.05" ref="20"/></default></default>
<worldbody><body name="base" pos="0.1 0.2 0.3" euler="10 20 30"><geom/>
  <frame pos="0 0 0.2" axisangle="1 1 0 40"><body name="upper" xyaxes="0 1 0 0 0 1" childclass="bent">
    <joint name="a"/><joint name="b" type="slide" ref="0.1" range="-1 1"/><geom/>
    <body name="lower" pos="0.4 0 0" zaxis="1 0 1"><joint name="c" axis="0 0 1"/><geom/>
      <site name="tip" pos="0.3 0 0" quat="1 2 3 4"/></body></body></frame></body></worldbody></mujoco>"""


def test_kinematics_agree_with_mujoco(tmp_path: Path) -> None:
    (tmp_path / "arm.xml").write_text(ARM)
    robot = tampr.Robot(tmp_path / "arm.xml").prepare()
    model = mujoco.MjModel.from_xml_string(ARM)
    data = mujoco.MjData(model)
    for values in np.random.default_rng(0).uniform(-1, 1, (5, 3)):
        data.qpos[:] = values
        mujoco.mj_kinematics(model, data)
        pose, tip = robot.link_pose("tip", values), data.site("tip")
        assert np.allclose(pose[:3, 3], tip.xpos)
        assert np.allclose(pose[:3, :3].ravel(), tip.xmat)


def test_a_scene_takes_its_surroundings_from_the_file(root: Path) -> None:
    file = root / "tests/scenes/cell.xml"
    gripper = tampr.ContactGripper("palm", approach="-z")
    robot = tampr.Robot(file, gripper=gripper, start={"x": 0.2, "y": 0, "z": -0.2}, locked={"left": 0.03})
    scene = tampr.Scene(robot, "(not (in cube tray))", mjcf=file)
    assert list(scene.joints) == ["x", "y", "z"]
