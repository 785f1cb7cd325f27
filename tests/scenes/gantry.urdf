<?xml version="1.0"?>
<robot name="gantry">
  <link name="ground"/>
  <joint name="x" type="prismatic">
    <parent link="ground"/><child link="bridge"/>
    <axis xyz="1 0 0"/><limit lower="-0.5" upper="0.5"/>
  </joint>
  <link name="bridge">
    <collision><geometry><mesh filename="package://scenes/bridge.obj" scale="0.01 0.01 0.01"/></geometry></collision>
  </link>
  <joint name="y" type="prismatic">
    <parent link="bridge"/><child link="carriage"/>
    <origin xyz="0.06 0 0.52"/><axis xyz="0 1 0"/><limit lower="-0.35" upper="0.35"/>
  </joint>
  <link name="carriage">
    <collision><geometry><box size="0.06 0.06 0.06"/></geometry></collision>
  </link>
  <joint name="z" type="prismatic">
    <parent link="carriage"/><child link="ram"/>
    <axis xyz="0 0 -1"/><limit lower="0" upper="0.3"/>
  </joint>
  <link name="ram">
    <collision><geometry><cylinder radius="0.012" length="0.5"/></geometry></collision>
  </link>
  <joint name="turn" type="continuous">
    <parent link="ram"/><child link="cup"/>
    <origin xyz="0 0 -0.26"/><axis xyz="0 0 1"/>
  </joint>
  <link name="cup"/>
</robot>
