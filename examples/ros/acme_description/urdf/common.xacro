<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <material name="acme_orange"><color rgba="0.95 0.5 0.1 1"/></material>
  <material name="acme_grey"><color rgba="0.3 0.32 0.35 1"/></material>

  <!-- One shape, to be seen and to collide. -->
  <xacro:macro name="solid" params="xyz material:=acme_orange *shape">
    <visual>
      <origin xyz="${xyz}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
      <material name="${material}"/>
    </visual>
    <collision>
      <origin xyz="${xyz}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
    </collision>
  </xacro:macro>
</robot>
