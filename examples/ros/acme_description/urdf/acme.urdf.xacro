<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="acme">
  <xacro:arg name="model" default="a5"/>
  <xacro:arg name="prefix" default=""/>
  <xacro:arg name="gripper" default="false"/>

  <xacro:include filename="$(find acme_description)/urdf/arm_macro.xacro"/>
  <link name="world"/>
  <xacro:acme_arm prefix="$(arg prefix)" parent="world" parameters="$(find acme_description)/config/$(arg model).yaml">
    <origin xyz="0 0 0.001"/>
  </xacro:acme_arm>

  <xacro:if value="$(arg gripper)">
    <xacro:include filename="$(find acme_description)/urdf/gripper_macro.xacro"/>
    <xacro:acme_gripper prefix="$(arg prefix)" parent="$(arg prefix)flange"/>
  </xacro:if>
</robot>
