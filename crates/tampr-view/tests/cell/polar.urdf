<?xml version="1.0"?>
<!-- A hand that points down. Its tool point is `reach` from the z axis at the angle `swing`, and `lift` above the floor. -->
<robot name="polar">
  <link name="foot"/>
  <link name="boom"/>
  <link name="carriage"/>
  <link name="hand">
    <collision><origin xyz="0 0 0.07"/><geometry><box size="0.03 0.11 0.02"/></geometry></collision>
  </link>
  <link name="left">
    <collision><origin xyz="0 0.005 0.024"/><geometry><box size="0.02 0.01 0.068"/></geometry></collision>
  </link>
  <link name="right">
    <collision><origin xyz="0 -0.005 0.024"/><geometry><box size="0.02 0.01 0.068"/></geometry></collision>
  </link>
  <link name="crank">
    <visual><origin xyz="0 0 0.01"/><geometry><box size="0.01 0.01 0.02"/></geometry></visual>
    <collision><geometry><sphere radius="0.005"/></geometry></collision>
  </link>
  <joint name="swing" type="revolute">
    <parent link="foot"/><child link="boom"/><axis xyz="0 0 1"/><limit lower="-3" upper="3" velocity="1" effort="1"/>
  </joint>
  <joint name="reach" type="prismatic">
    <parent link="boom"/><child link="carriage"/><axis xyz="1 0 0"/><limit lower="0" upper="1" velocity="1" effort="1"/>
  </joint>
  <joint name="lift" type="prismatic">
    <parent link="carriage"/><child link="hand"/><axis xyz="0 0 1"/><limit lower="0" upper="1" velocity="1" effort="1"/>
  </joint>
  <joint name="finger" type="prismatic">
    <parent link="hand"/><child link="left"/><axis xyz="0 1 0"/><limit lower="0" upper="0.04" velocity="1" effort="1"/>
  </joint>
  <joint name="other_finger" type="prismatic">
    <parent link="hand"/><child link="right"/><axis xyz="0 1 0"/><limit lower="-0.04" upper="0" velocity="1" effort="1"/>
    <mimic joint="finger" multiplier="-1"/>
  </joint>
  <joint name="crank" type="revolute">
    <parent link="hand"/><child link="crank"/><origin xyz="0 0 0.09"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="1" velocity="1" effort="1"/>
    <mimic joint="finger" multiplier="20" offset="0.1"/>
  </joint>
</robot>
