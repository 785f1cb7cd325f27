//! A bench with pads, and a low shelf whose lanes are three spots deep. Lengths are in metres.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use tampr::{Body, Region, pose};

pub(crate) const TIN_HEIGHT: f64 = 0.16;
pub(crate) const TIN_RADIUS: f64 = 0.03;
pub(crate) const SPOT_SIZE: f64 = 0.066;
pub(crate) const DEPTH: usize = 3;
const LANE_WIDTH: f64 = 0.2;
const BOARD_HEIGHT: f64 = 0.3;
const HEADROOM: f64 = 0.24;
const PANEL: f64 = 0.01;

/// A place for one tin.
pub(crate) struct Spot {
    pub(crate) name: String,
    pub(crate) position: [f64; 3],
    /// In the shelf: its lane, and how many spots are in front of it.
    pub(crate) slot: Option<(usize, usize)>,
}

/// How many there are of each thing.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) lanes: usize,
    pub(crate) pads: usize,
    pub(crate) tins: usize,
}

impl Layout {
    /// The slots, lane by lane from the front, and then the pads.
    pub(crate) fn spots(self) -> Vec<Spot> {
        let slots = (0..self.lanes * DEPTH).map(|index| {
            let (lane, depth) = (index / DEPTH, index % DEPTH);
            let position = [0.62 + 0.075 * depth as f64, self.across(lane as f64 + 0.5), BOARD_HEIGHT];
            Spot { name: format!("lane{}-{}", lane + 1, depth + 1), position, slot: Some((lane, depth)) }
        });
        let pads = (0..self.pads).map(|pad| {
            let angle = (1.05 + 0.5 * (pad / 2) as f64) * if pad % 2 == 0 { 1.0 } else { -1.0 };
            Spot {
                name: format!("pad{}", pad + 1),
                position: [0.65 * angle.cos(), 0.65 * angle.sin(), 0.0],
                slot: None,
            }
        });
        slots.chain(pads).collect()
    }

    pub(crate) fn furniture(self) -> Vec<Body> {
        let (width, middle) = (self.lanes as f64 * LANE_WIDTH, BOARD_HEIGHT + HEADROOM / 2.0);
        let board = |name, height| Body::cuboid(name, [0.26, width, PANEL]).at([0.7, 0.0, height]);
        let walls = (0..=self.lanes).map(|wall| {
            Body::cuboid(format!("wall{wall}"), [0.26, PANEL, HEADROOM]).at([0.7, self.across(wall as f64), middle])
        });
        let rest = [
            Body::cuboid("bench", [2.0, 2.0, 0.04]).at([0.0, 0.0, -0.02]),
            Body::cuboid("back", [PANEL, width, HEADROOM]).at([0.835, 0.0, middle]),
            board("board", BOARD_HEIGHT - PANEL / 2.0),
            board("roof", BOARD_HEIGHT + HEADROOM + PANEL / 2.0),
        ];
        walls.chain(rest).collect()
    }

    fn across(self, lanes: f64) -> f64 {
        (lanes - self.lanes as f64 / 2.0) * LANE_WIDTH
    }
}

impl Spot {
    pub(crate) fn region(&self) -> Region {
        Region::new(&self.name, [SPOT_SIZE; 2]).at(self.position)
    }
}

pub(crate) fn tin_name(tin: usize) -> String {
    format!("tin{}", tin + 1)
}

/// A tin is always taken from the side, so that how it was picked up never decides where it can go.
pub(crate) fn tin(tin: usize) -> Body {
    let grasps = (0..8).map(|side| pose([0.0, 0.0, 0.03], [0.0, FRAC_PI_2, f64::from(side) * FRAC_PI_4]));
    Body::cylinder(tin_name(tin), TIN_RADIUS, TIN_HEIGHT).grasps(grasps)
}
