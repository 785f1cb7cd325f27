//! A best-first search with uniform samples and no causes of failure.
//!
//! A move either works or does not, and nothing says what was in its way. So any body may be worth moving aside, no space is
//! reserved, and the estimate is only the count of the goal's parts that do not hold.

use rand::seq::SliceRandom;
use tampr_search::Sampler;

use super::agenda::{Domain, search};
use super::goal::{Wish, aim_for};
use super::toolkit::{Constraints, Progress, Toolkit};
use tampr_actions::{Aim, Destination};

pub(super) fn explore(toolkit: &mut Toolkit, start: Progress, wishes: &[Wish], seed: u64) -> Option<Progress> {
    toolkit.sampler.is_uniform = true;
    let is_halted = toolkit.is_halted;
    search(&mut Blind { toolkit, wishes }, &start, seed, is_halted)
}

struct Blind<'a, 't> {
    toolkit: &'a mut Toolkit<'t>,
    wishes: &'a [Wish],
}

impl Domain for Blind<'_, '_> {
    type State = Progress;
    type Action = Aim;

    fn is_goal(&self, state: &Progress) -> bool {
        self.toolkit.is_goal(state)
    }

    fn options(&mut self, state: &Progress, sampler: &mut Sampler) -> Vec<(Aim, f64)> {
        let (scene, snapshot) = (self.toolkit.scene, &state.snapshot);
        let (met, open): (Vec<&Wish>, Vec<&Wish>) =
            self.wishes.iter().partition(|wish| wish.iter().any(|&atom| snapshot.holds(scene, atom)));
        let left = open.len() as f64;
        let direct = open.iter().flat_map(|wish| wish.iter()).filter_map(|&atom| aim_for(atom));
        // Holding a body, or standing somewhere, is undone by any later move.
        let direct = direct.filter(|aim| aim.is_delivery() || open.len() == 1).map(|aim| (aim, left - 1.0));
        let undoes = |body: usize| met.iter().filter(|wish| wish[0].subject() == Some(body)).count() as f64;
        let aside = (0..scene.movable_count).map(|body| (Aim::put(body, Destination::Aside), left + undoes(body)));
        let is_free = |(aim, _): &(Aim, f64)| aim.body().is_none_or(|body| snapshot.above(body).is_empty());
        let mut options: Vec<(Aim, f64)> =
            direct.chain(aside).filter(is_free).filter(|_| snapshot.held().is_none()).collect();
        options.shuffle(&mut sampler.rng);
        options
    }

    fn refine(&mut self, state: &Progress, &aim: &Aim, effort: usize) -> Option<Progress> {
        self.toolkit.sampler.effort = effort;
        let all = Vec::from_iter(0..self.toolkit.scene.movable_count);
        let candidate =
            self.toolkit.find(&state.snapshot, aim, None, Constraints { solid: &all, ..Constraints::default() });
        self.toolkit.carry_out(state.clone(), candidate?)
    }
}
