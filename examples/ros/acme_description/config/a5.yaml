lengths: { upper_arm: 0.42, forearm: 0.40 }
joints:
  shoulder_pan: { range: !degrees 180, velocity: !degrees 120, effort: 150 }
  shoulder_lift: { range: !degrees 130, velocity: !degrees 120, effort: 150 }
  elbow: { range: !degrees 150, velocity: !degrees 150, effort: 100 }
  wrist_1: { range: !degrees 180, velocity: !degrees 180, effort: 30 }
  wrist_2: { range: !degrees 120, velocity: !degrees 180, effort: 30 }
  wrist_3: { range: !degrees 180, velocity: !degrees 180, effort: 30 }
