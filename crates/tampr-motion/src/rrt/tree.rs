use fearless_simd::{Level, dispatch, prelude::*};
use tampr_robot::Config;
use tampr_robot::math::{LANES, Lanes, Lift, Wide};

/// Far enough that an unused lane is never nearest, and near enough that its square is finite.
const UNUSED: f64 = 1e15;
/// Most searches end with fewer nodes than this.
const USUAL_NODES: usize = 2 * LANES;

/// A forest of configurations with a vectorised search for the nearest.
pub(super) struct Tree {
    nodes: Vec<(Config, Option<usize>)>,
    /// For each sixteen nodes: their failures, and then one entry for each joint.
    table: Vec<Lanes>,
    columns: usize,
    /// The total length of its edges.
    pub(super) growth: f64,
}

impl Tree {
    pub(super) fn new(roots: &[Config]) -> Self {
        let columns = 1 + roots.first().map_or(0, Config::len);
        let (nodes, table) = (Vec::with_capacity(USUAL_NODES), Vec::with_capacity(USUAL_NODES / LANES * columns));
        let mut tree = Self { nodes, table, columns, growth: 0.0 };
        roots.iter().for_each(|root| _ = tree.add(root.clone(), None));
        tree
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn config(&self, node: usize) -> &Config {
        &self.nodes[node].0
    }

    pub(super) fn add(&mut self, config: Config, parent: Option<usize>) -> usize {
        let node = self.nodes.len();
        self.table.resize((node / LANES + 1) * self.columns, Lanes::splat(UNUSED));
        for (lanes, &value) in self.table[node / LANES * self.columns + 1..].iter_mut().zip(&config) {
            lanes.0[node % LANES] = value as f32;
        }
        *self.failures(node) = 0.0;
        self.growth += parent.map_or(0.0, |parent| crate::distance(self.config(parent), &config));
        self.nodes.push((config, parent));
        node
    }

    /// How often growth from a node was cut short.
    pub(super) fn failures(&mut self, node: usize) -> &mut f32 {
        &mut self.table[node / LANES * self.columns].0[node % LANES]
    }

    /// `node`, its parent, and so on to its root.
    pub(super) fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].1)
    }

    /// The node with the least squared distance to `target`, once each of its failures has added `penalty` to that.
    pub(super) fn nearest(&self, target: &[f64], penalty: f32) -> usize {
        dispatch!(Level::new(), simd => {
            let (mut least, mut owners) = (Wide::splat(simd, f32::INFINITY), Wide::splat(simd, 0.0));
            for (chunk, columns) in self.table.chunks_exact(self.columns).enumerate() {
                let mut squared = least.lift(columns[0]) * penalty;
                for (&lanes, &value) in columns[1..].iter().zip(target) {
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
