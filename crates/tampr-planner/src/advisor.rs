use tampr_actions::sampling::Proposer;
use tampr_actions::{CollisionWorld, GroundAction};
use tampr_search::Sampler;

use crate::SearchState;

/// A source of advice on what to try first, such as experience. It can change the order of the search, but never what
/// counts as a plan.
pub trait Advisor: Proposer {
    /// May narrow a new world to the part of it that is likely to matter, and says whether it did. If the search then
    /// fails, it begins again in the whole world.
    fn confine(&self, world: &mut CollisionWorld) -> bool;

    /// May shift the estimates of the actions that a state offers. It can return a number by which to recognise this
    /// decision later.
    fn advise(
        &self,
        world: &CollisionWorld,
        state: &SearchState,
        options: &mut [(GroundAction, f64)],
        sampler: &mut Sampler,
    ) -> Option<usize>;

    /// Is told of each move of a plan that was found: the number of its decision, and the action that was taken.
    fn note_plan(&self, decisions: &[(Option<usize>, GroundAction)]);
}
