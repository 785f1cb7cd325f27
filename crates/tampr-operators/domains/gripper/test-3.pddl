(define (problem test-3)
  (:domain gripper)
  (:objects room1 room2 room3 room4 room5 room6 room7 - room ball1 ball2 ball3 ball4 ball5 ball6 ball7 ball8 ball9
    - ball left right - hand)
  (:init (robot-at room5) (free left) (free right) (at ball1 room6) (at ball2 room6) (at ball3 room7)
    (at ball4 room3) (at ball5 room1) (at ball6 room6) (at ball7 room3) (at ball8 room6) (at ball9 room6))
  (:goal (and (at ball1 room4) (at ball2 room5) (at ball3 room6) (at ball4 room2) (at ball5 room4) (at ball6 room3)
    (at ball7 room6) (at ball8 room4) (at ball9 room5))))
