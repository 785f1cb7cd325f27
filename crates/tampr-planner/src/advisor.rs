use tampr_actions::sampling::Proposer;
use tampr_actions::{CollisionWorld, GroundAction, Operator};
use tampr_scene::Atom;

use crate::SearchState;

/// A source of advice on what to try first, such as experience. It can change the order of the search, but never what
/// counts as a plan.
pub trait Advisor: Proposer {
    /// May narrow a new world's arena to the part that is likely to matter. The first failure widens it again.
    fn confine(&self, world: &mut CollisionWorld);

    /// Whether it has any use for choices.
    fn heeds_choices(&self) -> bool;

    /// The index of the option to take next in a skeleton, if it knows.
    fn next_step(&self, choice: &Choice) -> Option<usize>;

    /// Is told which option the classical planner took.
    fn note_step(&self, choice: &Choice, taken: usize);

    /// The index of the option to work on, of some that would all do. The search would take the first.
    fn first_of(&self, choice: &Choice) -> usize;

    /// Is told of each move that the search makes.
    fn note_move(&self, ground: GroundAction);

    /// Whether it is learning, and wants to be told of steps.
    fn is_studying(&self) -> bool;
}

/// A choice among actions.
pub struct Choice<'a> {
    /// The bodies.
    pub world: &'a CollisionWorld<'a>,
    /// The state, unless the choice is only a step of a skeleton.
    pub state: Option<&'a SearchState>,
    /// Which atoms hold.
    pub holds: &'a dyn Fn(Atom) -> bool,
    /// Each action with what it declares, and whether a relaxed plan has it.
    pub options: Vec<(GroundAction, &'a Operator, bool)>,
    /// About how many actions remain.
    pub left: usize,
}
