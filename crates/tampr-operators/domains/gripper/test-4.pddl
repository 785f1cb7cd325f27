(define (problem test-4)
  (:domain gripper)
  (:objects room1 room2 room3 room4 room5 room6 room7 room8 - room ball1 ball2 ball3 ball4 ball5 ball6 ball7 ball8
    ball9 ball10 - ball left right - hand)
  (:init (robot-at room8) (free left) (free right) (at ball1 room7) (at ball2 room1) (at ball3 room8)
    (at ball4 room4) (at ball5 room7) (at ball6 room7) (at ball7 room3) (at ball8 room6) (at ball9 room6)
    (at ball10 room2))
  (:goal (and (at ball1 room6) (at ball2 room6) (at ball3 room1) (at ball4 room8) (at ball5 room2) (at ball6 room5)
    (at ball7 room8) (at ball8 room4) (at ball9 room3) (at ball10 room5))))
