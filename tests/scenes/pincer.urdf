<?xml version="1.0"?>
<!-- A gantry whose gripper has one fixed jaw, and one that swings against it. -->
<robot name="pincer">
  <link name="ground"/>
  <joint name="x" type="prismatic">
    <parent link="ground"/><child link="bridge"/>
    <axis xyz="1 0 0"/><limit lower="-0.5" upper="0.5"/>
  </joint>
  <link name="bridge"/>
  <joint name="y" type="prismatic">
    <parent link="bridge"/><child link="carriage"/>
    <origin xyz="0 0 0.3"/><axis xyz="0 1 0"/><limit lower="-0.4" upper="0.4"/>
  </joint>
  <link name="carriage"/>
  <joint name="z" type="prismatic">
    <parent link="carriage"/><child link="ram"/>
    <axis xyz="0 0 -1"/><limit lower="0" upper="0.3"/>
  </joint>
  <link name="ram"/>
  <joint name="turn" type="continuous">
    <parent link="ram"/><child link="palm"/><axis xyz="0 0 1"/>
  </joint>
  <link name="palm">
    <collision><origin xyz="0 0 0.015"/><geometry><box size="0.02 0.06 0.02"/></geometry></collision>
    <collision><origin xyz="0 -0.02 -0.04"/><geometry><box size="0.02 0.01 0.09"/></geometry></collision>
  </link>
  <joint name="finger_hinge" type="revolute">
    <parent link="palm"/><child link="jaw"/>
    <origin xyz="0 0.015 0"/><axis xyz="1 0 0"/><limit lower="-0.3" upper="0.6"/>
  </joint>
  <link name="jaw">
    <collision><origin xyz="0 0.005 -0.045"/><geometry><box size="0.02 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="tool_mount" type="fixed">
    <parent link="palm"/><child link="tool"/><origin xyz="0 0 -0.075"/>
  </joint>
  <link name="tool"/>
</robot>
