; Pick and place, with what geometry has found out as static facts.
;
; A problem is made afresh for each state of the search. So `moved` and `delivered` mean "since that state", and a body
; that has moved is no longer in anything's way.
;
; A named pose or posture counts as a region. The user's own actions are added to these, and a door is a body that
; counts as moved once it is gone.
(define (domain manipulation)
  (:requirements :adl)
  (:types body region)
  (:predicates
    (in ?b - body ?r - region)
    (on ?b ?below - body)
    (holding ?b - body)
    (robot-in ?r - region)
    (robot-out ?r - region)
    (hand-empty)
    (moved ?b - body)
    (delivered ?b - body)

    ; The goal has a use for these. Any other placement is parking.
    (may-pick ?b - body)
    (may-put ?b - body ?where)
    (may-enter ?r - region)
    (may-leave ?r - region)
    ; The goal has a say on every region that ?b could be parked in.
    (choosy ?b - body)

    ; ?x stands in the way of the best witness known.
    (blocks-pick ?x ?b - body)
    (blocks-put ?x ?b - body ?where)
    (blocks-park ?x ?b - body)
    (blocks-way ?x - body ?r - region)

    ; ?r has no room for both.
    (excludes ?x ?b - body ?r - region)

    ; Once ?b is ?where, it would be in the way of picking up, or of putting down, ?x.
    (shuts-in ?b - body ?where - object ?x - body)
    (shuts-out ?b - body ?where - object ?x - body))

  (:action pick
    :parameters (?b - body)
    :precondition (and (may-pick ?b) (hand-empty)
                       (forall (?x - body) (and (not (on ?x ?b)) (imply (blocks-pick ?x ?b) (moved ?x)))))
    :effect (and (holding ?b) (moved ?b) (not (hand-empty))
                 (forall (?r - region) (and (not (in ?b ?r)) (not (robot-in ?r))))
                 (forall (?x - body) (not (on ?b ?x)))))

  (:action place
    :parameters (?b - body ?r - region)
    :precondition (and (may-put ?b ?r) (holding ?b)
                       (forall (?x - body) (and (imply (or (blocks-put ?x ?b ?r) (shuts-in ?b ?r ?x)) (moved ?x))
                                                (imply (excludes ?x ?b ?r) (not (in ?x ?r)))
                                                (imply (shuts-out ?b ?r ?x) (delivered ?x)))))
    :effect (and (in ?b ?r) (delivered ?b) (hand-empty) (not (holding ?b))))

  (:action stack
    :parameters (?b ?below - body)
    :precondition (and (may-put ?b ?below) (holding ?b)
                       (forall (?x - body) (and (imply (or (blocks-put ?x ?b ?below) (shuts-in ?b ?below ?x)) (moved ?x))
                                                (imply (shuts-out ?b ?below ?x) (delivered ?x)))))
    :effect (and (on ?b ?below) (delivered ?b) (hand-empty) (not (holding ?b))))

  (:action park
    :parameters (?b - body)
    :precondition (and (holding ?b) (not (choosy ?b)) (forall (?x - body) (imply (blocks-park ?x ?b) (moved ?x))))
    :effect (and (hand-empty) (not (holding ?b))))

  (:action enter
    :parameters (?r - region)
    :precondition (and (may-enter ?r) (forall (?x - body) (imply (blocks-way ?x ?r) (moved ?x))))
    :effect (and (robot-in ?r) (not (robot-out ?r))))

  (:action leave
    :parameters (?r - region)
    :precondition (and (may-leave ?r) (forall (?x - body) (imply (blocks-way ?x ?r) (moved ?x))))
    :effect (and (robot-out ?r) (not (robot-in ?r)))))
