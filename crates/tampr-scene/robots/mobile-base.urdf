<?xml version="1.0"?>
<!-- A floor robot, 0.46 m across, with a coupling on its nose. -->
<robot name="mobile-base">
  <link name="chassis">
    <collision><origin xyz="0 0 0.16"/><geometry><cylinder radius="0.23" length="0.28"/></geometry></collision>
    <collision><origin xyz="0.25 0 0.18" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.025" length="0.08"/></geometry></collision>
  </link>
  <joint name="coupling_mount" type="fixed">
    <parent link="chassis"/><child link="coupling"/>
    <origin xyz="0.295 0 0.18"/>
  </joint>
  <link name="coupling"/>
</robot>
