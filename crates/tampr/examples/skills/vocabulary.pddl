; All that the learner is told of the workcell. A spot has room for one tin.
(define (domain workcell)
  (:types tin spot)
  (:predicates
    (in ?t - tin ?s - spot) (on ?t ?below - tin) (holding ?t - tin) (hand-empty) (clear ?t - tin) (free ?s - spot)
    (shelved ?s - spot)
    ; The first is nearer the open side of the shelf than the second, in the same lane.
    (before ?front ?back - spot)
    (blocks ?front ?back - tin))
  (:action pick :parameters (?t - tin))
  (:action place :parameters (?t - tin ?s - spot))
  (:action stack :parameters (?t ?below - tin)))
