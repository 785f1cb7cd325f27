//! RRT-Connect, with the effort spent on the tree that has grown less: that is the one at the narrow end.
//!
//! A tree grows along a line in joint space, or by sliding the arm's tip, which is what gets it out of a shelf.

mod tip;
mod tree;

use rand::RngExt;
use tampr_robot::{Config, interpolate};

use crate::{MotionPlanner, Path, Rigour, distance};
use tip::Tip;
use tree::Tree;

/// The longest and shortest edge along a line, in joint space.
const RANGE: f64 = 2.0;
const LEAST_STEP: f64 = 0.2;
/// A line that is blocked is kept up to this share of the way to the block.
const BACK_OFF: f64 = 0.8;
/// The squared distance that each failure adds to a node, which keeps dead ends from being tried for ever.
const FAILURE_PENALTY: f32 = 6.0;
/// What counts as growth for each try, so that a tree that is shut in does not take every turn.
const GROWTH_PER_TRY: f64 = 0.01;
/// The goals are more often at the narrow end, so their tree may grow this many times as much.
const GOAL_BIAS: f64 = 2.0;
/// The shares of tries that aim at a node of the other tree, and that go on from the newest node.
const AIMED_SHARE: f64 = 0.6;
const ONWARD_SHARE: f64 = 0.6;
/// The share of tries that slide the tip, from a node that has not failed yet and from one that has.
const SLIDING_SHARE: [f64; 2] = [0.45, 0.85];
const STANDING_SHARE: f64 = 0.7;
/// Looking for a gap beside a block is worth its cost only once this many tries have not been enough.
const TRIES_BEFORE_PROBING: usize = 10;
/// A base is sampled this far around the two ends at first, and as much further every `WIDENING` iterations.
const BASE_MARGIN: f64 = 0.7;
const WIDENING: f64 = 100.0;

impl MotionPlanner<'_> {
    /// A path from `from` to exactly one of the `goals`, whole turns included, and that goal's index.
    pub(crate) fn connect(
        &mut self,
        from: &Config,
        goals: &[Config],
        iterations: usize,
        rigour: Rigour,
    ) -> Option<(Path, usize)> {
        let mut trees = [Tree::new(std::slice::from_ref(from)), Tree::new(goals)];
        let goal = goals.get(goals.first().map(|_| trees[1].nearest(from, 0.0))?)?;
        let (mut tip, mut spans) = (Tip::of(self.checker.robot()), Vec::new());
        for iteration in 0..iterations {
            if iteration % 32 == 0 {
                spans = self.spans_between([from, goal], BASE_MARGIN * (1.0 + iteration as f64 / WIDENING));
                if iteration > 0 && (self.is_halted)() {
                    return None;
                }
            }
            let side = usize::from(trees[1].growth <= GOAL_BIAS * trees[0].growth);
            let mut sample = trees[1 - side].config(self.rng.random_range(0..trees[1 - side].len())).clone();
            if !self.rng.random_bool(AIMED_SHARE) {
                sample
                    .iter_mut()
                    .zip(&spans)
                    .for_each(|(value, [low, high])| *value = low + (high - low) * self.rng.random::<f64>());
            }
            let tree = &mut trees[side];
            let node = if self.rng.random_bool(ONWARD_SHARE) {
                tree.len() - 1
            } else {
                tree.nearest(&sample, FAILURE_PENALTY)
            };
            // A base that cannot slide gets in the way of its arm unless it often stands still.
            if self.checker.kinematics().rolls()
                && self.checker.kinematics().has_arm()
                && self.rng.random_bool(STANDING_SHARE)
            {
                sample[..3].copy_from_slice(&tree.config(node)[..3]);
            }
            let (size, has_failed) = (tree.len(), *tree.failures(node) > 0.0);
            let progress = match &mut tip {
                Some(tip) if iteration == 0 => tip.back_out(self, tree, tree.nearest(from, 0.0), rigour),
                Some(tip) if self.rng.random_bool(SLIDING_SHARE[usize::from(has_failed)]) => {
                    tip.wander(self, tree, node, &sample, rigour, iteration >= TRIES_BEFORE_PROBING)
                }
                _ => self.extend(tree, node, &sample, rigour),
            };
            *tree.failures(node) += 1.03 - progress as f32;
            tree.growth += GROWTH_PER_TRY;

            let grown = tree.len() - 1;
            if grown >= size {
                let other = trees[1 - side].nearest(trees[side].config(grown), 0.0);
                if self.is_line_clear(trees[side].config(grown), trees[1 - side].config(other), rigour) {
                    return Some(join(&trees, if side == 0 { [grown, other] } else { [other, grown] }));
                }
            }
        }
        None
    }

    /// Grows a tree along a line towards `target`, and returns the share of the line that was clear.
    fn extend(&mut self, tree: &mut Tree, node: usize, target: &Config, rigour: Rigour) -> f64 {
        let (start, whole) = (tree.config(node), distance(tree.config(node), target));
        let end = interpolate(start, target, (RANGE / whole).min(1.0));
        let share = self.checker.clear_share(start, &end);
        let kept = if share < 1.0 { BACK_OFF * share } else { 1.0 };
        // A robot with few joints, or only slides, may have no room for a long step anywhere.
        if kept * whole.min(RANGE) > LEAST_STEP.min(whole / 8.0) {
            self.attach(tree, node, interpolate(start, &end, kept), rigour);
        }
        share
    }

    /// Adds an edge that looks clear, if it also stands up to `rigour`.
    fn attach(&mut self, tree: &mut Tree, parent: usize, config: Config, rigour: Rigour) -> Option<usize> {
        let is_tested = rigour == Rigour::Sampled && !self.checker.kinematics().slips(tree.config(parent), &config);
        (is_tested || self.is_line_clear(tree.config(parent), &config, rigour)).then(|| tree.add(config, Some(parent)))
    }

    /// The interval that each joint is sampled from.
    fn spans_between(&self, [from, to]: [&Config; 2], base_margin: f64) -> Vec<[f64; 2]> {
        let kinematics = self.checker.kinematics();
        let values = kinematics.variables().iter().enumerate().map(|(joint, variable)| {
            let (low, high) = (from[joint].min(to[joint]), from[joint].max(to[joint]));
            match kinematics.is_mobile() && joint < 2 {
                true => [variable.clamp(low - base_margin), variable.clamp(high + base_margin)],
                false => [variable.span_around(low)[0], variable.span_around(high)[1]],
            }
        });
        values.collect()
    }
}

/// The path through two nodes that a clear line joins, and the index of the root that it ends at.
fn join(trees: &[Tree; 2], nodes: [usize; 2]) -> (Path, usize) {
    let branch = |side: usize| trees[side].ancestry(nodes[side]).map(move |node| trees[side].config(node).clone());
    let mut path: Path = branch(0).collect();
    path.reverse();
    path.extend(branch(1));
    (path, trees[1].ancestry(nodes[1]).last().unwrap_or(0))
}
