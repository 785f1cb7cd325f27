; One-way roads on a triangle. Most drives end in a flat tyre, and only the long way round has a spare at every stop.
(define (domain triangle-tireworld)
  (:requirements :adl :probabilistic-effects)
  (:types stop)
  (:predicates (car-at ?s - stop) (road ?from ?to - stop) (spare-at ?s - stop) (flat))

  (:action drive
    :parameters (?to - stop)
    :precondition (and (not (flat)) (exists (?from - stop) (and (car-at ?from) (road ?from ?to))))
    :effect (and (car-at ?to) (forall (?s - stop) (not (car-at ?s))) (probabilistic 0.8 (flat))))

  (:action change-tyre
    :parameters (?s - stop)
    :precondition (and (flat) (car-at ?s) (spare-at ?s))
    :effect (and (not (flat)) (not (spare-at ?s)))))
