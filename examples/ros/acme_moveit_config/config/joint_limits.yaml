joint_limits:
  shoulder_pan_joint: &large { has_acceleration_limits: true, max_acceleration: 2.0 }
  shoulder_lift_joint: *large
  elbow_joint: *large
  wrist_1_joint: &small { has_acceleration_limits: true, max_acceleration: 4.0 }
  wrist_2_joint: *small
  wrist_3_joint: *small
