//! The kinds of problem, one to a file.

mod box_moving;
mod bridges;
mod buttons;
mod cabinets;
mod crew;
mod cupboard;
mod drawers;
mod jigsaw;
mod lanes;
mod mobile;
mod namo;
mod namo_swap;
mod packing;
mod pads;
mod piles;
mod pushing;
mod relay;
mod rooms;
mod shelf;
mod stacking;
mod stocking;
mod tending;
mod tiles;
mod totes;
mod turning;

use std::ops::RangeInclusive;

use tampr_search::Rng;

use super::build::{Build, Kind};
use super::draft::Draft;

const ARM: &str = "robot = { builtin = 'arm' }";
const MOBILE_BASE: &str = "robot = { builtin = 'mobile-base' }";
const MOBILE_MANIPULATOR: &str = "robot = { builtin = 'mobile-manipulator' }";
/// The built-in arm, with a suction cup beyond its closed fingers.
const SUCTION_ARM: &str = "[robot]
builtin = 'arm'
gripper = { kind = 'contact', link = 'tool', position = [0.0, 0.0, 0.014], approach = '+z' }
locked = { left_finger_joint = 0.002 }";

/// Every family.
pub static FAMILIES: [Family; 25] = [
    namo::FAMILY,
    rooms::FAMILY,
    namo_swap::FAMILY,
    box_moving::FAMILY,
    shelf::FAMILY,
    packing::FAMILY,
    stacking::FAMILY,
    cupboard::FAMILY,
    stocking::FAMILY,
    mobile::FAMILY,
    tiles::FAMILY,
    pads::FAMILY,
    lanes::FAMILY,
    jigsaw::FAMILY,
    cabinets::FAMILY,
    drawers::FAMILY,
    turning::FAMILY,
    piles::FAMILY,
    pushing::FAMILY,
    tending::FAMILY,
    bridges::FAMILY,
    totes::FAMILY,
    buttons::FAMILY,
    crew::FAMILY,
    relay::FAMILY,
];

/// A kind of problem.
#[derive(Debug)]
pub struct Family {
    /// What the command line calls it.
    pub name: &'static str,
    /// The task, in one line.
    pub summary: &'static str,
    /// What its size counts.
    pub counts: &'static str,
    /// The sizes that it comes in. A fixed arm has only so much within its reach.
    pub sizes: RangeInclusive<usize>,
    /// A small, a medium and a large size, for a suite.
    pub suite: [usize; 3],
    pub(super) kind: Kind,
    /// The `[robot]` table to use unless the user gives one.
    pub(super) robot: &'static str,
    pub(super) lay_out: fn(usize, &Build, &mut Rng) -> Draft,
}

impl Family {
    /// The family of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        FAMILIES.iter().find(|family| family.name == name)
    }
}
