moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager

moveit_simple_controller_manager:
  controller_names:
    - acme_arm_controller
    - acme_hand_controller

  acme_arm_controller:
    type: FollowJointTrajectory
    action_ns: follow_joint_trajectory
    default: true
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]

  acme_hand_controller:
    type: GripperCommand
    action_ns: gripper_cmd
    default: true
    max_effort: 40
    joints: [left_finger_joint]
