; Blocks, each of which may go off once as it is put down. That destroys the table, or the block below.
(define (domain exploding-blocks)
  (:requirements :adl :probabilistic-effects)
  (:types block)
  (:predicates (on ?x ?y - block) (on-table ?x - block) (clear ?x - block) (holding ?x - block) (hand-empty)
               (spent ?x - block) (destroyed ?x - block) (table-destroyed))

  (:action pick-up
    :parameters (?x - block)
    :precondition (and (on-table ?x) (clear ?x) (hand-empty) (not (destroyed ?x)))
    :effect (and (holding ?x) (not (on-table ?x)) (not (clear ?x)) (not (hand-empty))))

  (:action put-down
    :parameters (?x - block)
    :precondition (and (holding ?x) (not (table-destroyed)))
    :effect (and (on-table ?x) (clear ?x) (hand-empty) (not (holding ?x))
                 (when (not (spent ?x)) (probabilistic 0.1 (and (spent ?x) (table-destroyed))))))

  (:action stack
    :parameters (?x ?y - block)
    :precondition (and (holding ?x) (clear ?y) (not (destroyed ?y)))
    :effect (and (on ?x ?y) (clear ?x) (hand-empty) (not (holding ?x)) (not (clear ?y))
                 (when (not (spent ?x)) (probabilistic 0.1 (and (spent ?x) (destroyed ?y))))))

  (:action unstack
    :parameters (?x - block)
    :precondition (and (exists (?y - block) (on ?x ?y)) (clear ?x) (hand-empty) (not (destroyed ?x)))
    :effect (and (holding ?x) (not (clear ?x)) (not (hand-empty))
                 (forall (?y - block) (when (on ?x ?y) (and (clear ?y) (not (on ?x ?y))))))))
