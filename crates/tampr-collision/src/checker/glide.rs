//! Tests of one posture at many places on a floor, with the kinematics done once.

use tampr_robot::math::{ALL_LANES, Lanes};

use super::{Checker, Contacts, settle};
use crate::fast::{Batch, Scan, Stop};

/// Sixteen configurations of a robot and its load, which can be slid about without turning.
pub struct Glide {
    home: Batch,
    slid: Batch,
}

impl Checker<'_> {
    /// Prepares `configs` for [`rough_contacts`](Self::rough_contacts), with the load that the checker has now.
    pub fn glide(&self, configs: &[Lanes]) -> Glide {
        let mut home = Batch::new(self.movers());
        home.place(self.movers(), configs, ALL_LANES);
        home.tighten(self.movers());
        Glide { slid: home.clone(), home }
    }

    /// Like [`contacts`](Self::contacts), with the robot moved by `offset` in x and y, but quicker: near misses may count
    /// as contacts, and the robot is not tested against itself.
    pub fn rough_contacts(&self, Glide { home, slid }: &mut Glide, offset: [f64; 2]) -> Contacts {
        slid.slide(home, offset.map(|along| along as f32));
        let mut scan = Scan::new(self.movers(), slid, None, Stop::Lane);
        scan.surroundings(self.surroundings(&self.soft));
        settle(&scan, false)
    }
}
