//! A lazily evaluated grid of a mobile base's poses. One batch tests all sixteen headings of a cell.
//!
//! The grid is aligned with the pose that it starts from, so that driving straight back from a grasp is on it. Each
//! stop remembers the soft bodies crossed to reach it, which are free from then on, so the first route to anywhere
//! crosses few of them.

mod cells;
mod headings;

use std::{cmp::Reverse, collections::BinaryHeap};

use ordered_float::OrderedFloat;
use tampr_collision::Checker;
use tampr_robot::Config;
use tampr_robot::math::{LANES, Mask, lanes_of, wrap_angle};

use crate::Path;
use cells::Cells;
use headings::{HEADING_STEP, along, spread, steer};

/// The detour, in metres, that is worth avoiding a penalty of 1.
pub(crate) const PENALTY_DISTANCE: f64 = 40.0;
/// The spacing of the cells at the least effort, as a share of the base's radius.
const SPACING: f64 = 0.4;
/// How much dearer it is to cross a cell where only one heading fits. This keeps routes away from walls.
const TIGHTNESS_COST: f64 = 1.0;
const NEIGHBOURS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];
/// A base that only rolls also takes these steps, or it could move at only half of the headings.
const KNIGHT_MOVES: [[i32; 2]; 8] = [[2, 1], [-2, -1], [1, 2], [-1, -2], [-1, 2], [1, -2], [-2, 1], [2, -1]];

/// A search outward from one configuration, with every joint but the base's held still.
pub struct Lattice {
    start: Config,
    spacing: f64,
    cells: Cells,
    nodes: Vec<Node>,
    /// The bits of each open node's priority, which is never negative, above its index.
    open: BinaryHeap<Reverse<u64>>,
    /// The distinct sets of bodies crossed. The first is empty.
    crossings: Vec<Vec<usize>>,
    rolls: bool,
}

/// A cell that the base can reach, with the headings that it can turn to there.
#[derive(Clone, Copy, Debug)]
pub struct Stop(usize);

#[derive(Clone, Copy)]
struct Node {
    at: [i32; 2],
    headings: Mask,
    parent: Option<u32>,
    cost: f64,
    crossing: u32,
    /// Set on a node that enters more soft bodies, with this heading. It claims its cell only once it is the cheapest
    /// node, so that it never shuts out a free route.
    intrusion: Option<u8>,
}

impl Lattice {
    /// A lattice that starts at `start`. More `effort` makes it finer.
    pub fn new(checker: &Checker, start: &Config, effort: usize) -> Self {
        let spacing = Self::spacing_for(checker, effort);
        Self {
            start: start.clone(),
            spacing,
            cells: Cells::new(start, spacing),
            nodes: vec![Node { at: [0, 0], headings: 1, parent: None, cost: 0.0, crossing: 0, intrusion: Some(0) }],
            open: BinaryHeap::from([Reverse(0)]),
            crossings: vec![Vec::new()],
            rolls: checker.kinematics().rolls(),
        }
    }

    pub(crate) fn spacing_for(checker: &Checker, effort: usize) -> f64 {
        SPACING * checker.robot().base_radius().max(0.05) / (effort as f64).cbrt().min(2.0)
    }

    /// The next stop in order of cost plus the `estimate` at its position, or none once all are reached.
    pub fn next(
        &mut self,
        checker: &Checker,
        estimate: &impl Fn([f64; 2]) -> f64,
        penalty: &dyn Fn(usize) -> f64,
    ) -> Option<Stop> {
        let index = loop {
            let index = self.open.pop()?.0 as u32 as usize;
            if self.nodes[index].intrusion.is_none_or(|heading| self.intrude(checker, index, heading)) {
                break index;
            }
        };
        let node = self.nodes[index];
        let knight_moves = KNIGHT_MOVES.into_iter().take(if self.rolls { KNIGHT_MOVES.len() } else { 0 });
        for step in NEIGHBOURS.into_iter().chain(knight_moves) {
            if self.rolls && node.headings & along(step) == 0 {
                continue;
            }
            let at = [node.at[0] + step[0], node.at[1] + step[1]];
            let (cell, touches) = self.cells.at(checker, at);
            let entry = node.headings & cell.free & !cell.reached & if self.rolls { along(step) } else { Mask::MAX };
            if entry == 0 {
                continue;
            }
            let crossed = &self.crossings[node.crossing as usize];
            let open = cell.free & !shut(touches, crossed);
            let penalty_of = |heading: usize| met(touches, heading, crossed).map(penalty).sum::<f64>();
            let intrusion = lanes_of(entry & !open).map(|heading| (OrderedFloat(penalty_of(heading)), heading)).min();
            let headings = spread(entry & open, open) & !cell.reached;
            cell.reached |= headings;

            let tightness = f64::from(cell.free.count_zeros()) / LANES as f64;
            let length = f64::from(step[0].pow(2) + step[1].pow(2)).sqrt() * self.spacing;
            let cost = node.cost + length * (1.0 + TIGHTNESS_COST * tightness);
            let next = Node { at, headings, parent: Some(index as u32), cost, intrusion: None, ..node };
            let left = estimate(self.cells.centre(at));
            if headings != 0 {
                self.queue(next, left);
            }
            if let Some((penalty, heading)) = intrusion {
                self.queue(
                    Node { cost: cost + PENALTY_DISTANCE * penalty.0, intrusion: Some(heading as u8), ..next },
                    left,
                );
            }
        }
        Some(Stop(index))
    }

    fn queue(&mut self, node: Node, left: f64) {
        let priority = (node.cost + left) as f32;
        self.open.push(Reverse(u64::from(priority.to_bits()) << 32 | self.nodes.len() as u64));
        self.nodes.push(node);
    }

    /// Lets a node cross the bodies that it touches, unless another has reached its heading by now.
    fn intrude(&mut self, checker: &Checker, index: usize, heading: u8) -> bool {
        let node = &mut self.nodes[index];
        let (cell, touches) = self.cells.at(checker, node.at);
        if cell.reached >> heading & 1 == 1 {
            return false;
        }
        let before = &self.crossings[node.crossing as usize];
        let crossed: Vec<usize> = before.iter().copied().chain(met(touches, heading.into(), before)).collect();
        // The rough test may reject the start itself, which is known to be clear.
        node.headings = spread(1 << heading, cell.free & !shut(touches, &crossed) | 1 << heading) & !cell.reached;
        cell.reached |= node.headings;
        node.crossing = self.crossings.len() as u32;
        self.crossings.push(crossed);
        true
    }

    /// The distance between neighbouring cells.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// Where the base is.
    pub fn position(&self, stop: Stop) -> [f64; 2] {
        self.cells.centre(self.nodes[stop.0].at)
    }

    /// The weighted length of the way there, penalties included.
    pub fn cost(&self, stop: Stop) -> f64 {
        self.nodes[stop.0].cost
    }

    /// The headings that the base can have there.
    pub fn headings(&self, stop: Stop) -> Mask {
        self.nodes[stop.0].headings
    }

    pub(crate) fn crossed(&self, stop: Stop) -> &[usize] {
        &self.crossings[self.nodes[stop.0].crossing as usize]
    }

    /// A heading of the stop that is within one step of `yaw`.
    pub(crate) fn heading_near(&self, stop: Stop, yaw: f64) -> Option<usize> {
        let error =
            |heading: usize| OrderedFloat(wrap_angle(self.start[2] + heading as f64 * HEADING_STEP - yaw).abs());
        lanes_of(self.headings(stop))
            .min_by_key(|&heading| error(heading))
            .filter(|&heading| error(heading).0 <= HEADING_STEP)
    }

    /// The configuration at one of a stop's headings.
    pub fn config(&self, stop: Stop, heading: usize) -> Config {
        self.config_at(stop, heading as f64)
    }

    fn config_at(&self, stop: Stop, steps: f64) -> Config {
        let mut config = self.start.clone();
        config[..2].copy_from_slice(&self.position(stop));
        config[2] += steps * HEADING_STEP;
        config
    }

    /// The way from the start to one of a stop's headings, through every cell. The lines between cells are untested.
    pub fn path(&self, stop: Stop, heading: usize) -> Path {
        let mut nodes: Vec<usize> =
            std::iter::successors(Some(stop.0), |&node| Some(self.nodes[node].parent? as usize)).collect();
        nodes.reverse();
        let mut headings: Vec<Mask> = nodes.iter().map(|&node| self.nodes[node].headings).collect();
        if self.rolls {
            // Each cell is followed by a gate, which only the two headings that lead to the next cell pass.
            let gate =
                |pair: &[usize]| along([0, 1].map(|axis| self.nodes[pair[1]].at[axis] - self.nodes[pair[0]].at[axis]));
            let gates = nodes.windows(2).map(gate).chain([1 << heading]);
            headings = headings.into_iter().zip(gates).flat_map(|(open, gate)| [open, open & gate]).collect();
            nodes = nodes.into_iter().flat_map(|node| [node; 2]).collect();
        }
        steer(&headings, heading)
            .into_iter()
            .map(|(cell, steps)| self.config_at(Stop(nodes[cell]), steps.into()))
            .collect()
    }
}

/// The headings that touch a body other than those `crossed`.
fn shut(touches: &[(usize, Mask)], crossed: &[usize]) -> Mask {
    touches.iter().filter(|(body, _)| !crossed.contains(body)).fold(0, |shut, (_, lanes)| shut | lanes)
}

/// The bodies that one heading touches, other than those `crossed`.
fn met(touches: &[(usize, Mask)], heading: usize, crossed: &[usize]) -> impl Iterator<Item = usize> {
    touches.iter().filter(move |(body, lanes)| lanes >> heading & 1 == 1 && !crossed.contains(body)).map(|it| it.0)
}
