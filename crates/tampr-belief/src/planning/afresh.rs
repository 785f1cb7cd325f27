//! Chooses looks and moves anew.

use std::ops::Range;

use tampr_robot::math::Pose;
use tampr_scene::Atom;

use super::look::Look;
use super::{ATTEMPTS, Attempt, Failure, Next, Planner, Search, Skeleton, plain};
use crate::setting::{Allowances, Intent, Layout, Purpose, Situation};

/// The refinements that a sketch may waste, at the least effort.
const REFINEMENTS: usize = 16;
/// How many looks for the first body are tried for a plan that goes on to the goal, and how many for any plan.
const WHOLE_TRIES: usize = 2;
const LOOKS_TRIED: usize = 6;

/// Where a plan has come to.
#[derive(Clone)]
struct Prospect {
    situation: Situation,
    fog: Vec<(usize, Pose)>,
}

impl Planner<'_> {
    /// The first step of a new plan, and its skeleton, by the first of these attempts that finds one.
    pub(super) fn afresh(
        &mut self,
        attempts: Range<usize>,
        is_halted: &dyn Fn() -> bool,
    ) -> Result<(Next, Skeleton), Failure> {
        let _span = tracing::debug_span!("afresh").entered();
        let (subjects, mut failure) = (self.setting.subjects(), Failure::Unsolved(Vec::new()));
        let mut hidden: Vec<usize> =
            self.belief.hidden().map(|(body, _)| body).filter(|&body| self.now.poses[body].is_none()).collect();
        hidden.sort_by_key(|body| !subjects.contains(body));
        let needed = hidden.partition_point(|body| subjects.contains(body));
        let is_distinct = |&index: &usize| !ATTEMPTS[index].seeks_all || needed < hidden.len();
        for index in attempts.filter(is_distinct).take_while(|_| !is_halted()) {
            let attempt = self.begin(index);
            let (start, sought) = (
                Prospect { situation: self.now.clone(), fog: self.fog.clone() },
                if attempt.seeks_all { &hidden } else { &hidden[..needed] },
            );
            match self.sketch(start, (sought, needed), index, WHOLE_TRIES) {
                Ok(skeleton) => match self.first_step(&skeleton) {
                    Some(next) => return Ok((next, skeleton)),
                    None => tracing::debug!(index, "the first motion failed"),
                },
                Err(Failure::Unsolved(causes)) if causes.is_empty() => {}
                Err(cause) => failure = cause,
            }
        }
        Err(failure)
    }

    /// The first step of a plan to find one hidden body, and its skeleton.
    pub(super) fn seek(&mut self, body: usize) -> Option<(Next, Skeleton)> {
        self.begin(0);
        let start = Prospect { situation: self.now.clone(), fog: self.fog.clone() };
        let skeleton = self.sketch(start, (&[body], 1), 0, 1).ok()?;
        Some((self.first_step(&skeleton)?, skeleton))
    }

    /// Looks for each of the `sought` bodies, of which only the first `needed` have to be found, and then goes to the
    /// goal. If none of so many `tries` gets that far, the first look is worth taking all the same.
    fn sketch(
        &mut self,
        from: Prospect,
        (sought, needed): (&[usize], usize),
        attempt: usize,
        mut tries: usize,
    ) -> Result<Skeleton, Failure> {
        let Some((&body, later)) = sought.split_first() else {
            return Ok(Skeleton {
                searches: Vec::new(),
                finish: Some(self.finish(&from, ATTEMPTS[attempt])?),
                attempt,
                is_begun: false,
            });
        };
        let (later, mut outcome) = ((later, needed.saturating_sub(1)), Err(Failure::Unseeable(body)));
        let Some(particles) = self.particles_in(&from.situation, body) else { return outcome };
        let looks = self.all_looks((&from.situation, &from.fog), body, &particles);
        // What can be seen with nothing moved is the last resort, however poor the chance.
        let looks = looks.into_iter().enumerate().filter(|(rank, look)| *rank < LOOKS_TRIED || look.moves_nothing());
        for (_, look) in looks {
            let (search, after) = match self.search(&from, look, ATTEMPTS[attempt]) {
                Ok(found) => found,
                Err(failure) => {
                    outcome = outcome.map_err(|_| failure);
                    continue;
                }
            };
            let mut skeleton = self.sketch(after, later, attempt, 1).unwrap_or(Skeleton {
                searches: Vec::new(),
                finish: None,
                attempt,
                is_begun: false,
            });
            skeleton.searches.insert(0, search);
            if skeleton.finish.is_some() {
                return Ok(skeleton);
            }
            (outcome, tries) = (outcome.or(Ok(skeleton)), tries - 1);
            if tries == 0 {
                break;
            }
        }
        if outcome.is_err() && needed == 0 { self.sketch(from, later, attempt, tries) } else { outcome }
    }

    /// The moves to the goal.
    fn finish(&mut self, from: &Prospect, attempt: Attempt) -> Result<Vec<Intent>, Failure> {
        // After a look, the old moves are fitted once it has succeeded. With none, they have been tried already.
        if let Some(old) = self.old_finish.take().filter(|_| from.situation != self.now) {
            return Ok(old);
        }
        let caution = Allowances { defers: attempt.defers_motions, ..plain(&from.fog, self.margin) };
        let found = self.sketcher.sketch(&from.situation, Purpose::Goal, caution, REFINEMENTS * self.effort);
        Ok(found.map_err(Failure::Unsolved)?.0)
    }

    /// The moves that close what earlier looks have opened, and then open a joint: fully, if the robot can. Unless they
    /// have to be tidy, what cannot be closed is left for later.
    fn open(
        &mut self,
        from: &Situation,
        joint: usize,
        (caution, is_tidy): (Allowances, bool),
    ) -> Result<(Vec<Intent>, Situation), Failure> {
        let (model, refinements) = (&self.setting.scene().joints[joint], REFINEMENTS * self.effort);
        let mut make = |from: &Situation, atoms: &[Atom]| {
            self.sketcher.sketch(from, Purpose::Make(atoms), caution, refinements).map_err(Failure::Unsolved)
        };
        let closed =
            Vec::from_iter(self.setting.left_open(from, joint).into_iter().map(|joint| Atom::Closed { joint }));
        let (closing, then) = match closed.first().map(|_| make(from, &closed)) {
            Some(closing) if is_tidy || closing.is_ok() => closing?,
            _ => (Vec::new(), from.clone()),
        };
        let fully = Atom::JointAt { joint, stop: model.nearest_stop(model.far_end()) };
        let (opening, opened) = make(&then, &[fully]).or_else(|_| make(&then, &[Atom::Open { joint }]))?;
        Ok(([closing, opening].concat(), opened))
    }

    /// The moves that a look needs, and how things stand once it has succeeded.
    fn search(&mut self, from: &Prospect, mut look: Look, attempt: Attempt) -> Result<(Search, Prospect), Failure> {
        let (body, failed) = (look.body, || Failure::Unsolved(Vec::new()));
        let sight_lines = look.sight_lines(attempt.is_tidy);
        let caution = Allowances { sight_lines, defers: attempt.defers_motions, ..plain(&from.fog, self.margin) };
        let (opening, opened) = match look.opens {
            Some(joint) => self.open(&from.situation, joint, (caution, attempt.is_tidy))?,
            None => (Vec::new(), from.situation.clone()),
        };
        let (clearing, mut situation) = match &look.occluders[..] {
            [] => (Vec::new(), opened),
            bodies => (self.sketcher)
                .sketch(
                    &opened,
                    Purpose::Shift { bodies, spares_goal: attempt.is_tidy },
                    caution,
                    REFINEMENTS * self.effort,
                )
                .map_err(Failure::Unsolved)?,
        };
        let (clearing, particles) =
            ([opening, clearing].concat(), &self.particles_in(&situation, body).ok_or_else(failed)?);
        let layout = Layout::new(self.setting, &situation, &from.fog);
        let stance = self.stance(&layout, &situation, &look, particles).ok_or_else(failed)?;
        if !attempt.defers_motions && stance != situation.exit[0] {
            let caution = plain(&from.fog, self.margin);
            self.sketcher.prove_drive(&situation, &stance, String::new(), caution).ok_or_else(failed)?;
        }
        look.stance = Some(stance);
        let outcome = particles.likeliest(&look.targets, self.setting.diameter(body) / 2.0).ok_or_else(failed)?;
        let (search, mut fog) = (Search { clearing, look, outcome }, from.fog.clone());
        search.succeed(&mut situation, &mut fog);
        Ok((search, Prospect { situation, fog }))
    }
}
