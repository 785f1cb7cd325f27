(:action deliver
  :parameters ()
  :precondition (and)
  :effect (and
    (forall (?z - room)
      (when
        (and (not (robot-at ?z)) (exists (?w - ball) (and (goal-at ?w ?z) (not (at ?w ?z)))))
        (robot-at ?z)))
    (forall (?z - room)
      (when (forall (?w - ball) (imply (goal-at ?w ?z) (at ?w ?z))) (not (robot-at ?z))))
    (forall (?z - ball ?w - room) (when (not (goal-at ?z ?w)) (not (at ?z ?w))))
    (forall (?z - ball ?w - room) (when (goal-at ?z ?w) (at ?z ?w)))
    (forall (?z - hand) (free ?z))
    (forall (?z - hand ?w - ball) (not (carries ?z ?w)))))
