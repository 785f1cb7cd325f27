<?xml version="1.0"?>
<!-- Two arms with suction cups, on a torso that rises. -->
<robot name="twin">
  <link name="base"><collision><origin xyz="0 0 0.16"/><geometry><box size="0.3 0.3 0.3"/></geometry></collision></link>
  <link name="torso"><collision><origin xyz="-0.05 0 0"/><geometry><box size="0.1 0.4 0.1"/></geometry></collision></link>
  <joint name="lift" type="prismatic">
    <parent link="base"/><child link="torso"/><origin xyz="0 0 0.8"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="0.6" velocity="0.3" effort="0"/>
  </joint>
  <link name="left_swing"><collision><origin xyz="0 0 0"/><geometry><box size="0.08 0.08 0.08"/></geometry></collision></link>
  <joint name="left_swing" type="revolute">
    <parent link="torso"/><child link="left_swing"/><origin xyz="0.1 0.25 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.6" upper="2.6" velocity="2" effort="0"/>
  </joint>
  <link name="left_shoulder"><collision><origin xyz="0.22 0 0"/><geometry><box size="0.26 0.05 0.05"/></geometry></collision></link>
  <joint name="left_shoulder" type="revolute">
    <parent link="left_swing"/><child link="left_shoulder"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" velocity="2" effort="0"/>
  </joint>
  <link name="left_elbow"><collision><origin xyz="0.17 0 0"/><geometry><box size="0.26 0.045 0.045"/></geometry></collision></link>
  <joint name="left_elbow" type="revolute">
    <parent link="left_shoulder"/><child link="left_elbow"/><origin xyz="0.4 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" velocity="2" effort="0"/>
  </joint>
  <link name="left_roll"/>
  <joint name="left_roll" type="revolute">
    <parent link="left_elbow"/><child link="left_roll"/><origin xyz="0.33 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3" upper="3" velocity="2" effort="0"/>
  </joint>
  <link name="left_pitch"/>
  <joint name="left_pitch" type="revolute">
    <parent link="left_roll"/><child link="left_pitch"/><origin xyz="0.02 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" velocity="2" effort="0"/>
  </joint>
  <link name="left_turn"><collision><origin xyz="0.04 0 0"/><geometry><box size="0.08 0.03 0.03"/></geometry></collision></link>
  <joint name="left_turn" type="revolute">
    <parent link="left_pitch"/><child link="left_turn"/><origin xyz="0.04 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3.2" upper="3.2" velocity="2" effort="0"/>
  </joint>
  <link name="right_swing"><collision><origin xyz="0 0 0"/><geometry><box size="0.08 0.08 0.08"/></geometry></collision></link>
  <joint name="right_swing" type="revolute">
    <parent link="torso"/><child link="right_swing"/><origin xyz="0.1 -0.25 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.6" upper="2.6" velocity="2" effort="0"/>
  </joint>
  <link name="right_shoulder"><collision><origin xyz="0.22 0 0"/><geometry><box size="0.26 0.05 0.05"/></geometry></collision></link>
  <joint name="right_shoulder" type="revolute">
    <parent link="right_swing"/><child link="right_shoulder"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" velocity="2" effort="0"/>
  </joint>
  <link name="right_elbow"><collision><origin xyz="0.17 0 0"/><geometry><box size="0.26 0.045 0.045"/></geometry></collision></link>
  <joint name="right_elbow" type="revolute">
    <parent link="right_shoulder"/><child link="right_elbow"/><origin xyz="0.4 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" velocity="2" effort="0"/>
  </joint>
  <link name="right_roll"/>
  <joint name="right_roll" type="revolute">
    <parent link="right_elbow"/><child link="right_roll"/><origin xyz="0.33 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3" upper="3" velocity="2" effort="0"/>
  </joint>
  <link name="right_pitch"/>
  <joint name="right_pitch" type="revolute">
    <parent link="right_roll"/><child link="right_pitch"/><origin xyz="0.02 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" velocity="2" effort="0"/>
  </joint>
  <link name="right_turn"><collision><origin xyz="0.04 0 0"/><geometry><box size="0.08 0.03 0.03"/></geometry></collision></link>
  <joint name="right_turn" type="revolute">
    <parent link="right_pitch"/><child link="right_turn"/><origin xyz="0.04 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3.2" upper="3.2" velocity="2" effort="0"/>
  </joint>
</robot>
