<?xml version="1.0"?>
<!-- KinDER's flat robot: a disc, with a vacuum plate on a telescopic arm. -->
<robot name="flat" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="radius" value="$(arg base_radius)"/>
  <xacro:property name="thickness" value="$(arg gripper_width)"/>
  <!-- The vacuum takes all that is within two thicknesses of the plate's middle, so the plate is drawn nearly that far. -->
  <xacro:property name="face" value="${2 * thickness - 0.003}"/>

  <xacro:macro name="bar" params="back front width">
    <collision>
      <origin xyz="${(back + front) / 2} 0 0"/>
      <geometry><box size="${front - back} ${width} 0.03"/></geometry>
    </collision>
  </xacro:macro>
  <xacro:macro name="slide" params="name child least">
    <joint name="${name}" type="prismatic">
      <parent link="base"/><child link="${child}"/>
      <origin xyz="0 0 0.075"/><axis xyz="1 0 0"/>
      <limit lower="${least}" upper="$(arg arm_length)" velocity="1" effort="0"/>
      <xacro:if value="${name != 'arm'}"><mimic joint="arm" multiplier="0.5"/></xacro:if>
    </joint>
  </xacro:macro>

  <link name="base">
    <collision>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="${radius}" length="0.08"/></geometry>
    </collision>
  </link>
  <link name="sleeve"><xacro:bar back="${-radius}" front="0" width="${thickness / 2}"/></link>
  <link name="plate">
    <xacro:bar back="${-1.999 * radius}" front="0" width="${thickness / 2}"/>
    <xacro:bar back="${-thickness / 2}" front="${face}" width="$(arg gripper_height)"/>
  </link>
  <link name="tool"/>
  <xacro:slide name="arm" child="plate" least="${radius}"/>
  <xacro:slide name="sleeve_slide" child="sleeve" least="0"/>
  <joint name="face" type="fixed"><parent link="plate"/><child link="tool"/><origin xyz="${face} 0 0"/></joint>
</robot>
