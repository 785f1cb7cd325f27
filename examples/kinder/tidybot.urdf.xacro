<?xml version="1.0"?>
<!-- A TidyBot: the arm in the URDF that `arm` names, on a chassis. KinDER keeps the two in files of their own. -->
<robot name="tidybot" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(arg arm)"/>
  <link name="chassis">
    <collision><origin xyz="0 0 0.1835"/><geometry><box size="0.548 0.508 0.363"/></geometry></collision>
  </link>
  <joint name="mount" type="fixed"><parent link="chassis"/><child link="world"/><origin xyz="0.1199 0 0.3948"/></joint>
</robot>
