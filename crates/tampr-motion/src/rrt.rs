//! RRT-Connect, with the effort spent on the smaller tree: that is the one at the narrow end.

use rand::RngExt;
use tampr_robot::{Config, interpolate};

use crate::tree::Tree;
use crate::{MotionPlanner, Path, Rigour, distance};

/// The longest edge, in joint space.
const RANGE: f64 = 1.0;
/// The share of samples that are drawn close to a node, which is how a tree leaves a narrow place.
const LOCAL_SHARE: f64 = 0.5;
/// A local sample is between `RANGE` and this many halvings of it away.
const LOCAL_OCTAVES: f64 = 4.0;
/// A base is sampled this far around the two ends at first, and as much further every `WIDENING` iterations.
const BASE_MARGIN: f64 = 0.7;
const WIDENING: f64 = 150.0;

impl MotionPlanner<'_> {
    /// A path from `from` to exactly one of the `goals`, whole turns included, and that goal's index.
    pub(crate) fn connect(
        &mut self,
        from: &Config,
        goals: &[Config],
        iterations: usize,
        rigour: Rigour,
    ) -> Option<(Path, usize)> {
        let mut trees = [Tree::default(), Tree::default()];
        trees[0].add(from.clone(), None);
        for goal in goals {
            trees[1].add(goal.clone(), None);
        }
        let goal = trees[1].config(goals.len().checked_sub(1).map(|_| trees[1].nearest(from))?).clone();
        for iteration in 0..iterations {
            if iteration % 64 == 63 && (self.is_halted)() {
                return None;
            }
            // The larger tree gets a turn now and then, in case the smaller one is shut in on most sides.
            let side = usize::from((trees[1].len() <= trees[0].len()) != (iteration % 8 == 7));
            let sample = match self.rng.random_bool(LOCAL_SHARE) {
                true => self.sample_near(&trees[side]),
                false => self.sample_between([from, &goal], BASE_MARGIN * (1.0 + iteration as f64 / WIDENING)),
            };
            let nearest = trees[side].nearest(&sample);
            let Some((grown, _)) = self.extend(&mut trees[side], nearest, &sample, rigour) else { continue };
            let target = trees[side].config(grown).clone();
            let mut tip = trees[1 - side].nearest(&target);
            while let Some((next, has_arrived)) = self.extend(&mut trees[1 - side], tip, &target, rigour) {
                if has_arrived {
                    return Some(join(&trees, if side == 0 { [grown, tip] } else { [tip, grown] }));
                }
                tip = next;
            }
        }
        None
    }

    /// Adds a node up to `RANGE` towards `target`, and says whether it is the target.
    fn extend(&mut self, tree: &mut Tree, node: usize, target: &Config, rigour: Rigour) -> Option<(usize, bool)> {
        let length = distance(tree.config(node), target);
        let end = if length <= RANGE { target.clone() } else { interpolate(tree.config(node), target, RANGE / length) };
        self.is_line_clear(tree.config(node), &end, rigour).then(|| (tree.add(end, Some(node)), length <= RANGE))
    }

    fn sample_near(&mut self, tree: &Tree) -> Config {
        let centre = tree.config(self.rng.random_range(0..tree.len()));
        let radius = RANGE * (-LOCAL_OCTAVES * self.rng.random::<f64>()).exp2() * (3.0 / centre.len() as f64).sqrt();
        let joints = self.checker.kinematics().variables().iter().zip(centre);
        joints.map(|(variable, value)| variable.clamp(value + radius * self.rng.random_range(-1.0..1.0))).collect()
    }

    fn sample_between(&mut self, [from, to]: [&Config; 2], base_margin: f64) -> Config {
        let kinematics = self.checker.kinematics();
        let values = kinematics.variables().iter().enumerate().map(|(joint, variable)| {
            let (low, high) = (from[joint].min(to[joint]), from[joint].max(to[joint]));
            let [low, high] = match kinematics.is_mobile() && joint < 2 {
                true => [variable.clamp(low - base_margin), variable.clamp(high + base_margin)],
                false => [variable.span_around(low)[0], variable.span_around(high)[1]],
            };
            low + (high - low) * self.rng.random::<f64>()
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
