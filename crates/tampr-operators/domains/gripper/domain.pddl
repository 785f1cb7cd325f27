; A robot carries balls between rooms. No action names the room that the robot is in.
(define (domain gripper)
  (:requirements :adl)
  (:types room ball hand)
  (:predicates (robot-at ?r - room) (at ?b - ball ?r - room) (free ?h - hand) (carries ?h - hand ?b - ball))

  (:action move
    :parameters (?to - room)
    :effect (and (robot-at ?to) (forall (?r - room) (not (robot-at ?r)))))

  (:action pick
    :parameters (?b - ball ?h - hand)
    :precondition (and (free ?h) (exists (?r - room) (and (robot-at ?r) (at ?b ?r))))
    :effect (and (carries ?h ?b) (not (free ?h)) (forall (?r - room) (not (at ?b ?r)))))

  (:action drop
    :parameters (?b - ball ?h - hand)
    :precondition (carries ?h ?b)
    :effect (and (free ?h) (not (carries ?h ?b)) (forall (?r - room) (when (robot-at ?r) (at ?b ?r))))))
