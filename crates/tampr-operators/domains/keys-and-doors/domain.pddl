; The robot can go to any place in an unlocked room. Picking up a key unlocks its room, where the next key may lie.
(define (domain keys-and-doors)
  (:requirements :adl)
  (:types place room key)
  (:predicates (robot-at ?p - place) (inside ?p - place ?r - room) (unlocked ?r - room)
               (key-at ?k - key ?p - place) (opens ?k - key ?r - room))

  (:action go
    :parameters (?to - place)
    :precondition (exists (?r - room) (and (inside ?to ?r) (unlocked ?r)))
    :effect (and (robot-at ?to) (forall (?p - place) (not (robot-at ?p)))))

  (:action take
    :parameters (?k - key)
    :precondition (exists (?p - place) (and (robot-at ?p) (key-at ?k ?p)))
    :effect (and (forall (?p - place) (not (key-at ?k ?p)))
                 (forall (?r - room) (when (opens ?k ?r) (unlocked ?r))))))
