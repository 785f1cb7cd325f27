; Actions of our own, beside the built-in ones. `in` is built in: where a cup stands decides it.
(define (domain kitchen)
  (:types cup - body)
  (:predicates (clean ?c - cup) (cooked ?c - cup))

  (:action wash
    :parameters (?c - cup)
    :precondition (in ?c sink)
    :effect (clean ?c))

  (:action cook
    :parameters (?c - cup)
    :precondition (and (clean ?c) (in ?c stove))
    :effect (cooked ?c)))
