; Towers of blocks. As in the published experiments, `unstack` does not name the block underneath.
(define (domain blocks)
  (:requirements :adl)
  (:types block)
  (:predicates (on ?x ?y - block) (on-table ?x - block) (clear ?x - block) (holding ?x - block) (hand-empty))

  (:action pick-up
    :parameters (?x - block)
    :precondition (and (on-table ?x) (clear ?x) (hand-empty))
    :effect (and (holding ?x) (not (on-table ?x)) (not (clear ?x)) (not (hand-empty))))

  (:action put-down
    :parameters (?x - block)
    :precondition (holding ?x)
    :effect (and (on-table ?x) (clear ?x) (hand-empty) (not (holding ?x))))

  (:action stack
    :parameters (?x ?y - block)
    :precondition (and (holding ?x) (clear ?y))
    :effect (and (on ?x ?y) (clear ?x) (hand-empty) (not (holding ?x)) (not (clear ?y))))

  (:action unstack
    :parameters (?x - block)
    :precondition (and (exists (?y - block) (on ?x ?y)) (clear ?x) (hand-empty))
    :effect (and (holding ?x) (not (clear ?x)) (not (hand-empty))
                 (forall (?y - block) (when (on ?x ?y) (and (clear ?y) (not (on ?x ?y))))))))
