<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="finger" params="side sign prefix:=^">
    <joint name="${prefix}${side}_finger_joint" type="prismatic">
      <parent link="${prefix}hand"/>
      <child link="${prefix}${side}_finger"/>
      <origin xyz="0 0 0.05"/>
      <axis xyz="0 ${sign} 0"/>
      <limit lower="0" upper="0.04" velocity="0.1" effort="70"/>
      <xacro:unless value="${side == 'left'}"><mimic joint="${prefix}left_finger_joint"/></xacro:unless>
    </joint>
    <link name="${prefix}${side}_finger">
      <xacro:solid xyz="0 ${sign * 0.005} 0.03" material="acme_grey"><box size="0.02 0.01 0.06"/></xacro:solid>
    </link>
  </xacro:macro>

  <xacro:macro name="acme_gripper" params="prefix parent">
    <joint name="${prefix}hand_joint" type="fixed">
      <parent link="${parent}"/>
      <child link="${prefix}hand"/>
    </joint>
    <link name="${prefix}hand">
      <xacro:solid xyz="0 0 0.025"><box size="0.05 0.12 0.05"/></xacro:solid>
    </link>
    <xacro:finger side="left" sign="1"/>
    <xacro:finger side="right" sign="-1"/>
    <joint name="${prefix}tcp_joint" type="fixed">
      <parent link="${prefix}hand"/>
      <child link="${prefix}tcp"/>
      <origin xyz="0 0 0.095"/>
    </joint>
    <link name="${prefix}tcp"/>
  </xacro:macro>
</robot>
