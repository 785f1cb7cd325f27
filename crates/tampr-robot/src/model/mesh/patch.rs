//! Triangles grouped by colour, which is what every reader produces.

use std::collections::HashMap;

use super::Triangle;
use crate::math::Vector;

/// No mesh file may come to more triangles than this, counting each instance of a part.
const MAX_TRIANGLES: usize = 10_000_000;

pub(super) type Color = [f64; 3];

/// The triangles of a mesh file that share a material.
pub struct Patch {
    /// The corners of each.
    pub triangles: Vec<[Vector; 3]>,
    /// The material's red, green and blue, from 0 to 1.
    pub color: Option<[f64; 3]>,
}

/// One patch for each colour, in the order in which the colours first appear.
#[derive(Default)]
pub(super) struct Patches {
    pub(super) list: Vec<Patch>,
    places: HashMap<Option<[u64; 3]>, usize>,
}

impl Patches {
    /// The triangles of this colour so far.
    pub(super) fn of_color(&mut self, color: Option<Color>) -> &mut Vec<Triangle> {
        let color = color.filter(|color| color.iter().all(|level| level.is_finite()));
        let color = color.map(|color| color.map(|level| level.clamp(0.0, 1.0)));
        let place = *self.places.entry(color.map(|color| color.map(f64::to_bits))).or_insert(self.list.len());
        if place == self.list.len() {
            self.list.push(Patch { triangles: Vec::new(), color });
        }
        &mut self.list[place].triangles
    }
}

/// Readers call this before they make triangles, so that a small file cannot ask for all the memory there is.
pub(super) fn check_triangle_count(count: usize) -> Result<(), String> {
    if count > MAX_TRIANGLES { Err(format!("it has more triangles than the limit of {MAX_TRIANGLES}")) } else { Ok(()) }
}
