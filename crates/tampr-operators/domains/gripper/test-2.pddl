(define (problem test-2)
  (:domain gripper)
  (:objects room1 room2 room3 room4 room5 room6 - room ball1 ball2 ball3 ball4 ball5 ball6 ball7 - ball
    left right - hand)
  (:init (robot-at room2) (free left) (free right) (at ball1 room4) (at ball2 room4) (at ball3 room5)
    (at ball4 room2) (at ball5 room3) (at ball6 room2) (at ball7 room6))
  (:goal (and (at ball1 room5) (at ball2 room3) (at ball3 room1) (at ball4 room5) (at ball5 room6) (at ball6 room1)
    (at ball7 room2))))
