//! A lazily evaluated grid of a mobile base's poses. One batch tests all sixteen headings of a cell.
//!
//! The grid is aligned with the pose that it starts from, so that driving straight back from a grasp is on it. Each
//! stop remembers the soft bodies crossed to reach it, which are free from then on, so the first route to anywhere
//! crosses few of them.

mod headings;

use std::{cmp::Reverse, collections::BinaryHeap};

use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;
use tampr_collision::{Checker, Contacts};
use tampr_robot::Config;
use tampr_robot::math::{LANES, Lanes, Mask, lanes_of, wrap_angle};

use crate::Path;
use headings::{HEADING_STEP, along, spread, steer};

/// The detour, in metres, that is worth avoiding a toll of 1.
pub(crate) const TOLL_DISTANCE: f64 = 40.0;
/// The spacing of the cells at the least effort, as a share of the base's radius.
const SPACING: f64 = 0.4;
/// How much dearer it is to cross a cell where only one heading fits. This keeps routes away from walls.
const TIGHTNESS_COST: f64 = 1.0;
const TILE: usize = 8;
const NEIGHBOURS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];

/// A search outward from one configuration, with every joint but the base's held still.
pub struct Lattice {
    start: Config,
    /// One cell's step along the start's heading.
    forward: [f64; 2],
    spacing: f64,
    /// For each tile of cells, the index of each cell that has been tested, plus one.
    tiles: FxHashMap<[i32; 2], [u32; TILE * TILE]>,
    cells: Vec<Cell>,
    nodes: Vec<Node>,
    open: BinaryHeap<Reverse<(OrderedFloat<f64>, usize)>>,
    /// The distinct sets of bodies crossed. The first is empty.
    crossings: Vec<Vec<usize>>,
    configs: Vec<Lanes>,
    rolls: bool,
}

/// A cell that the base can reach, with the headings that it can turn to there.
#[derive(Clone, Copy, Debug)]
pub struct Stop(usize);

struct Cell {
    contacts: Contacts,
    reached: Mask,
}

#[derive(Clone, Copy)]
struct Node {
    at: [i32; 2],
    headings: Mask,
    parent: Option<usize>,
    cost: f64,
    crossing: usize,
    /// Set on a node that enters more soft bodies, with this heading. It claims its cell only once it is the cheapest
    /// node, so that it never shuts out a free route.
    intrusion: Option<usize>,
}

impl Lattice {
    /// A lattice that starts at `start`. More `effort` makes it finer.
    pub fn new(checker: &Checker, start: &Config, effort: usize) -> Self {
        let spacing = SPACING * checker.robot().base_radius().max(0.05) / (effort as f64).cbrt().min(2.0);
        let mut configs: Vec<Lanes> = start.iter().map(|&value| Lanes::splat(value)).collect();
        configs[2].0 = std::array::from_fn(|lane| (wrap_angle(start[2]) + lane as f64 * HEADING_STEP) as f32);
        Self {
            start: start.clone(),
            forward: [spacing * start[2].cos(), spacing * start[2].sin()],
            spacing,
            tiles: FxHashMap::default(),
            cells: Vec::new(),
            nodes: vec![Node { at: [0, 0], headings: 1, parent: None, cost: 0.0, crossing: 0, intrusion: Some(0) }],
            open: BinaryHeap::from([Reverse((OrderedFloat(0.0), 0))]),
            crossings: vec![Vec::new()],
            configs,
            rolls: checker.kinematics().rolls(),
        }
    }

    /// The next stop in order of cost plus the `estimate` at its position, or none once all are reached.
    pub fn next(
        &mut self,
        checker: &mut Checker,
        estimate: &impl Fn([f64; 2]) -> f64,
        toll: &dyn Fn(usize) -> f64,
    ) -> Option<Stop> {
        let index = loop {
            let Reverse((_, index)) = self.open.pop()?;
            if self.nodes[index].intrusion.is_none_or(|heading| self.intrude(checker, index, heading)) {
                break index;
            }
        };
        let node = self.nodes[index];
        for step in NEIGHBOURS {
            let at = [node.at[0] + step[0], node.at[1] + step[1]];
            let cell = self.evaluate(checker, at);
            let (cell, crossed) = (&mut self.cells[cell], &self.crossings[node.crossing]);
            let entry =
                node.headings & cell.contacts.free & !cell.reached & if self.rolls { along(step) } else { Mask::MAX };
            if entry == 0 {
                continue;
            }
            let open = cell.open(crossed);
            let toll_of = |heading: usize| {
                cell.contacts.touched_in(1 << heading).filter(|body| !crossed.contains(body)).map(toll).sum::<f64>()
            };
            let intrusion = lanes_of(entry & !open).map(|heading| (OrderedFloat(toll_of(heading)), heading)).min();
            let headings = spread(entry & open, open) & !cell.reached;
            cell.reached |= headings;

            let tightness = f64::from(cell.contacts.free.count_zeros()) / LANES as f64;
            let length = if step[0] * step[1] == 0 { 1.0 } else { std::f64::consts::SQRT_2 } * self.spacing();
            let cost = node.cost + length * (1.0 + TIGHTNESS_COST * tightness);
            let next = Node { at, headings, parent: Some(index), cost, crossing: node.crossing, intrusion: None };
            let intruder = intrusion.map(|(toll, heading)| Node {
                cost: cost + TOLL_DISTANCE * toll.0,
                intrusion: Some(heading),
                ..next
            });
            for node in (headings != 0).then_some(next).into_iter().chain(intruder) {
                self.open.push(Reverse((OrderedFloat(node.cost + estimate(self.centre(at))), self.nodes.len())));
                self.nodes.push(node);
            }
        }
        Some(Stop(index))
    }

    /// Lets a node cross the bodies that it touches, unless another has reached its heading by now.
    fn intrude(&mut self, checker: &mut Checker, index: usize, heading: usize) -> bool {
        let cell = self.evaluate(checker, self.nodes[index].at);
        let (node, cell) = (&mut self.nodes[index], &mut self.cells[cell]);
        if cell.reached >> heading & 1 == 1 {
            return false;
        }
        let mut crossed = self.crossings[node.crossing].clone();
        crossed.extend(
            cell.contacts.touched_in(1 << heading).filter(|body| !self.crossings[node.crossing].contains(body)),
        );
        // The rough test may reject the start itself, which is known to be clear.
        node.headings = spread(1 << heading, cell.open(&crossed) | 1 << heading) & !cell.reached;
        cell.reached |= node.headings;
        node.crossing = self.crossings.len();
        self.crossings.push(crossed);
        true
    }

    /// The index of a cell, which is tested if it is new.
    fn evaluate(&mut self, checker: &mut Checker, at: [i32; 2]) -> usize {
        let (centre, [x, y]) = (self.centre(at), at.map(|along| along.rem_euclid(TILE as i32) as usize));
        let slot = &mut self.tiles.entry(at.map(|along| along.div_euclid(TILE as i32))).or_insert([0; TILE * TILE])
            [x * TILE + y];
        if *slot == 0 {
            let variables = checker.kinematics().variables();
            let is_within_limits = (0..2).all(|axis| {
                let [low, high] = checker.arena[axis];
                variables[axis].clamp(centre[axis]).clamp(low, high) == centre[axis]
            });
            self.configs[..2].copy_from_slice(&centre.map(Lanes::splat));
            let contacts = if is_within_limits { checker.rough_contacts(&self.configs) } else { Contacts::default() };
            self.cells.push(Cell { contacts, reached: 0 });
            *slot = self.cells.len() as u32;
        }
        *slot as usize - 1
    }

    fn centre(&self, at: [i32; 2]) -> [f64; 2] {
        let ([along, across], [x, y]) = (at.map(f64::from), self.forward);
        [self.start[0] + along * x - across * y, self.start[1] + along * y + across * x]
    }

    /// The distance between neighbouring cells.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// Where the base is.
    pub fn position(&self, stop: Stop) -> [f64; 2] {
        self.centre(self.nodes[stop.0].at)
    }

    /// The weighted length of the way there, tolls included.
    pub fn cost(&self, stop: Stop) -> f64 {
        self.nodes[stop.0].cost
    }

    /// The headings that the base can have there.
    pub fn headings(&self, stop: Stop) -> Mask {
        self.nodes[stop.0].headings
    }

    pub(crate) fn crossed(&self, stop: Stop) -> &[usize] {
        &self.crossings[self.nodes[stop.0].crossing]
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
        let mut nodes: Vec<usize> = std::iter::successors(Some(stop.0), |&node| self.nodes[node].parent).collect();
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

impl Cell {
    /// The headings that touch nothing but the bodies `crossed`.
    fn open(&self, crossed: &[usize]) -> Mask {
        let others = self.contacts.touched.iter().filter(|(body, _)| !crossed.contains(body));
        others.fold(self.contacts.free, |open, (_, lanes)| open & !lanes)
    }
}
