<robot name="gimbal">
  <!-- Three slides, a yaw and a pitch. Tests give the tip its shapes. A robot must have one, so the base is a speck. -->
  <link name="base"><collision><origin xyz="0.1 0.2 -7"/><geometry><sphere radius="1e-6"/></geometry></collision></link>
  <link name="x"/><link name="y"/><link name="z"/><link name="fork"/><link name="tip"/>
  <joint name="x" type="prismatic"><parent link="base"/><child link="x"/><axis xyz="1 0 0"/><limit lower="-3000" upper="3000" effort="1" velocity="1"/></joint>
  <joint name="y" type="prismatic"><parent link="x"/><child link="y"/><axis xyz="0 1 0"/><limit lower="-3000" upper="3000" effort="1" velocity="1"/></joint>
  <joint name="z" type="prismatic"><parent link="y"/><child link="z"/><axis xyz="0 0 1"/><limit lower="-3000" upper="3000" effort="1" velocity="1"/></joint>
  <joint name="yaw" type="revolute"><parent link="z"/><child link="fork"/><axis xyz="0 0 1"/><limit lower="-6" upper="6" effort="1" velocity="1"/></joint>
  <joint name="pitch" type="revolute"><parent link="fork"/><child link="tip"/><axis xyz="0 1 0"/><limit lower="-6" upper="6" effort="1" velocity="1"/></joint>
</robot>
