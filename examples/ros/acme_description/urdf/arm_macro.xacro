<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find acme_description)/urdf/common.xacro"/>

  <!-- A joint, and the link that it carries: a tube that runs from `low` to `high` along its z axis. -->
  <xacro:macro name="segment" params="name parent height axis radius low high mass prefix:=^ config:=^">
    <xacro:property name="limits" value="${config['joints'][name]}"/>
    <xacro:property name="across" value="${mass * (3 * radius**2 + (high - low)**2) / 12}"/>
    <joint name="${prefix}${name}_joint" type="revolute">
      <parent link="${prefix}${parent}_link"/>
      <child link="${prefix}${name}_link"/>
      <origin xyz="0 0 ${height}"/>
      <axis xyz="${axis}"/>
      <limit lower="${-limits['range']}" upper="${limits['range']}" velocity="${limits['velocity']}" effort="${limits['effort']}"/>
    </joint>
    <link name="${prefix}${name}_link">
      <xacro:solid xyz="0 0 ${(low + high) / 2}"><cylinder radius="${radius}" length="${high - low}"/></xacro:solid>
      <xacro:if value="${axis == '0 1 0'}">
        <xacro:solid xyz="0 0 0" material="acme_grey"><sphere radius="${radius + 0.01}"/></xacro:solid>
      </xacro:if>
      <inertial>
        <origin xyz="0 0 ${(low + high) / 2}"/>
        <mass value="${mass}"/>
        <inertia ixx="${across}" iyy="${across}" izz="${mass * radius**2 / 2}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
    </link>
  </xacro:macro>

  <xacro:macro name="acme_arm" params="prefix parent parameters *origin">
    <xacro:property name="config" value="${xacro.load_yaml(parameters)}"/>
    <xacro:property name="upper_arm" value="${config['lengths']['upper_arm']}"/>
    <xacro:property name="half_forearm" value="${config['lengths']['forearm'] / 2}"/>

    <joint name="${prefix}base_joint" type="fixed">
      <parent link="${parent}"/>
      <child link="${prefix}base_link"/>
      <xacro:insert_block name="origin"/>
    </joint>
    <link name="${prefix}base_link">
      <xacro:solid xyz="0 0 0" material="acme_grey">
        <mesh filename="package://acme_description/meshes/base.obj" scale="0.001 0.001 0.001"/>
      </xacro:solid>
    </link>

    <xacro:segment name="shoulder_pan" parent="base" height="0.28" axis="0 0 1" radius="0.06" low="-0.17" high="0" mass="3.5"/>
    <xacro:segment name="shoulder_lift" parent="shoulder_pan" height="0" axis="0 1 0" radius="0.055" low="0" high="${upper_arm}" mass="5"/>
    <xacro:segment name="elbow" parent="shoulder_lift" height="${upper_arm}" axis="0 1 0" radius="0.048" low="0" high="${half_forearm}" mass="2"/>
    <xacro:segment name="wrist_1" parent="elbow" height="${half_forearm}" axis="0 0 1" radius="0.04" low="0" high="${half_forearm}" mass="1.2"/>
    <xacro:segment name="wrist_2" parent="wrist_1" height="${half_forearm}" axis="0 1 0" radius="0.036" low="0" high="0.09" mass="0.8"/>
    <xacro:segment name="wrist_3" parent="wrist_2" height="0.09" axis="0 0 1" radius="0.03" low="0" high="0.02" mass="0.2"/>

    <joint name="${prefix}flange_joint" type="fixed">
      <parent link="${prefix}wrist_3_link"/>
      <child link="${prefix}flange"/>
      <origin xyz="0 0 0.02"/>
    </joint>
    <link name="${prefix}flange"/>
  </xacro:macro>
</robot>
