//! Work that a plan may not need, and how experience is asked about it.

use tampr_plan::WorldState;

use super::{Context, Proposer};
use crate::{Aim, CollisionWorld};

/// A piece of work that often leaves the plan as it would have been without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Trying a few grasps and places before a real search.
    Haste,
    /// Choosing the grasp of a body that has to be turned, before it is known which ones suit the destination.
    Forwards,
    /// Drawing more grasps, when none of the first is free.
    Grasps,
    /// Sampling an action again, to miss a body that is in its way.
    WayRound,
    /// Making the later moves again without an earlier one.
    Pruning,
    /// Sampling an action before it is due, in case the move at hand would shut it out.
    Lookahead,
}

/// Whether some work would pay.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// The work.
    pub work: Work,
    /// The bodies. They show the `state`, or one that is close to it.
    pub world: &'a CollisionWorld<'a>,
    /// Where everything is.
    pub state: &'a WorldState,
    /// What the work is for.
    pub aim: Aim,
    /// The other body that it is about.
    pub other: Option<usize>,
    /// What else is known: counts, costs and lengths in the tool's ranges, none negative. Each kind of work has its own.
    pub figures: [f64; 4],
}

/// Leave to do some work, for which the proposer wants to hear how it went.
pub struct Permit<'a>(Option<(&'a dyn Proposer, usize)>);

impl<'a> Permit<'a> {
    /// There is none if the proposer advises against the work.
    pub fn ask(proposer: Option<&'a dyn Proposer>, question: &Question) -> Option<Self> {
        proposer.map_or(Some(Self(None)), |proposer| Some(Self(Some((proposer, proposer.allow(question)?)))))
    }

    /// Tells the proposer whether the work has paid, and returns that.
    pub fn report(self, has_paid: bool) -> bool {
        self.0.iter().for_each(|&(proposer, number)| proposer.note_outcome(number, has_paid));
        has_paid
    }
}

impl<'a> Context<'a> {
    /// Leave to do some work for the aim. Only a first attempt can be refused it.
    pub(crate) fn permit(&self, work: Work, other: Option<usize>, figures: [f64; 4]) -> Option<Permit<'a>> {
        let question = Question { work, world: self.world, state: self.snapshot, aim: self.aim(), other, figures };
        Permit::ask(self.proposer.filter(|_| self.takes_proposals()), &question)
    }

    /// The figures of a question about how to go about a delivery.
    pub(crate) fn delivery_figures(&self) -> [f64; 4] {
        let is_hard = self.motion.checker.soft.is_clear();
        [self.planned_pose().is_some(), self.sequel.is_some(), self.widest.is_some(), is_hard].map(f64::from)
    }
}
