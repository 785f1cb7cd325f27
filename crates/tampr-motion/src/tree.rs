use fearless_simd::{Level, dispatch, prelude::*};
use tampr_robot::Config;
use tampr_robot::math::{LANES, Lanes, Lift, Wide};

/// Far enough that an unused lane is never nearest, and near enough that its square is finite.
const UNUSED: f64 = 1e15;

/// A forest of configurations with a vectorised search for the nearest.
#[derive(Default)]
pub(crate) struct Tree {
    nodes: Vec<(Config, Option<usize>)>,
    /// For each sixteen nodes, one entry for each joint.
    coordinates: Vec<Lanes>,
}

impl Tree {
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn config(&self, node: usize) -> &Config {
        &self.nodes[node].0
    }

    pub(crate) fn add(&mut self, config: Config, parent: Option<usize>) -> usize {
        let (node, joints) = (self.nodes.len(), config.len());
        self.coordinates.resize((node / LANES + 1) * joints, Lanes::splat(UNUSED));
        for (lanes, &value) in self.coordinates[node / LANES * joints..].iter_mut().zip(&config) {
            lanes.0[node % LANES] = value as f32;
        }
        self.nodes.push((config, parent));
        node
    }

    /// `node`, its parent, and so on to its root.
    pub(crate) fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].1)
    }

    pub(crate) fn nearest(&self, target: &[f64]) -> usize {
        dispatch!(Level::new(), simd => {
            let (mut least, mut owners) = (Wide::splat(simd, f32::INFINITY), Wide::splat(simd, 0.0));
            for (chunk, coordinates) in self.coordinates.chunks_exact(target.len()).enumerate() {
                let mut squared = least.lift(0.0f32);
                for (&lanes, &value) in coordinates.iter().zip(target) {
                    let difference = least.lift(lanes) - value as f32;
                    squared = difference.mul_add(difference, squared);
                }
                owners = squared.simd_lt(least).select(least.lift(chunk as f32), owners);
                least = least.min(squared);
            }
            let lane = least.simd_eq(least.reduce_min()).to_bitmask().trailing_zeros() as usize % LANES;
            (owners[lane] as usize * LANES + lane).min(self.nodes.len() - 1)
        })
    }
}
