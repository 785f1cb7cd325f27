<?xml version="1.0"?>
<!-- A 7-joint arm with a 9 cm parallel gripper, on a base 0.56 m long and 0.48 m wide. -->
<robot name="mobile-manipulator">
  <link name="chassis">
    <collision><origin xyz="0 0 0.17"/><geometry><box size="0.56 0.48 0.3"/></geometry></collision>
    <collision><origin xyz="0.1 0 0.53"/><geometry><cylinder radius="0.09" length="0.42"/></geometry></collision>
  </link>
  <joint name="joint1" type="revolute">
    <parent link="chassis"/><child link="shoulder"/>
    <origin xyz="0.1 0 0.88"/><axis xyz="0 0 1"/>
    <limit lower="-2.96" upper="2.96" velocity="1.5" effort="100"/>
  </joint>
  <link name="shoulder">
    <collision><origin xyz="0 0 -0.07"/><geometry><cylinder radius="0.06" length="0.14"/></geometry></collision>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.065"/></geometry></collision>
  </link>
  <joint name="joint2" type="revolute">
    <parent link="shoulder"/><child link="upper_arm"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.09" upper="2.09" velocity="1.5" effort="100"/>
  </joint>
  <link name="upper_arm">
    <collision><origin xyz="0 0 0.095"/><geometry><cylinder radius="0.05" length="0.19"/></geometry></collision>
  </link>
  <joint name="joint3" type="revolute">
    <parent link="upper_arm"/><child link="elbow"/>
    <origin xyz="0 0 0.38"/><axis xyz="0 0 1"/>
    <limit lower="-2.96" upper="2.96" velocity="1.5" effort="100"/>
  </joint>
  <link name="elbow">
    <collision><origin xyz="0 0 -0.095"/><geometry><cylinder radius="0.05" length="0.19"/></geometry></collision>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.06"/></geometry></collision>
  </link>
  <joint name="joint4" type="revolute">
    <parent link="elbow"/><child link="forearm"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.44" upper="2.44" velocity="1.5" effort="100"/>
  </joint>
  <link name="forearm">
    <collision><origin xyz="0 0 0.09"/><geometry><cylinder radius="0.045" length="0.18"/></geometry></collision>
  </link>
  <joint name="joint5" type="revolute">
    <parent link="forearm"/><child link="wrist"/>
    <origin xyz="0 0 0.36"/><axis xyz="0 0 1"/>
    <limit lower="-2.96" upper="2.96" velocity="2.2" effort="100"/>
  </joint>
  <link name="wrist">
    <collision><origin xyz="0 0 -0.09"/><geometry><cylinder radius="0.038" length="0.18"/></geometry></collision>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.045"/></geometry></collision>
  </link>
  <joint name="joint6" type="revolute">
    <parent link="wrist"/><child link="flange"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.09" upper="2.09" velocity="2.2" effort="100"/>
  </joint>
  <link name="flange">
    <collision><origin xyz="0 0 0.055"/><geometry><cylinder radius="0.035" length="0.11"/></geometry></collision>
  </link>
  <joint name="joint7" type="revolute">
    <parent link="flange"/><child link="hand"/>
    <origin xyz="0 0 0.11"/><axis xyz="0 0 1"/>
    <limit lower="-3.05" upper="3.05" velocity="2.2" effort="100"/>
  </joint>
  <link name="hand">
    <collision><origin xyz="0 0 0.025"/><geometry><box size="0.05 0.13 0.05"/></geometry></collision>
  </link>
  <joint name="left_finger_joint" type="prismatic">
    <parent link="hand"/><child link="left_finger"/>
    <origin xyz="0 0 0.05"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.045" velocity="0.1" effort="100"/>
  </joint>
  <link name="left_finger">
    <collision><origin xyz="0 0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry></collision>
  </link>
  <joint name="right_finger_joint" type="prismatic">
    <parent link="hand"/><child link="right_finger"/>
    <origin xyz="0 0 0.05"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.045" velocity="0.1" effort="100"/>
    <mimic joint="left_finger_joint"/>
  </joint>
  <link name="right_finger">
    <collision><origin xyz="0 -0.005 0.03"/><geometry><box size="0.02 0.01 0.06"/></geometry></collision>
  </link>
  <joint name="tool_mount" type="fixed">
    <parent link="hand"/><child link="tool"/>
    <origin xyz="0 0 0.098"/>
  </joint>
  <link name="tool"/>
</robot>
