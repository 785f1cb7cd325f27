//! The cells of a lattice. Each is tested when a search first comes beside it.

use rustc_hash::FxHashMap;
use tampr_collision::{Checker, Contacts, Glide};
use tampr_robot::Config;
use tampr_robot::math::{Lanes, Mask, wrap_angle};

use super::headings::HEADING_STEP;

/// A tile is 2 to this power cells wide.
const TILE_BITS: i32 = 4;
const TILE_CELLS: usize = 1 << (2 * TILE_BITS);

pub(super) struct Cells {
    origin: [f64; 2],
    /// One cell's step along the start's heading.
    forward: [f64; 2],
    configs: Vec<Lanes>,
    /// Made for the first test, by when the checker has its load.
    glide: Option<Glide>,
    /// Where each tile's cells begin, and the same for the tile that was last used.
    tiles: FxHashMap<[i32; 2], usize>,
    recent: ([i32; 2], usize),
    cells: Vec<Option<Cell>>,
    touches: Vec<(usize, Mask)>,
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The headings that touch nothing solid, and those that the search has come to.
    pub(super) free: Mask,
    pub(super) reached: Mask,
    /// Its run of `touches`.
    touches: [u32; 2],
}

impl Cells {
    pub(super) fn new(start: &Config, spacing: f64) -> Self {
        let mut configs: Vec<Lanes> = start.iter().map(|&value| Lanes::splat(value)).collect();
        configs[..2].fill(Lanes::default());
        configs[2].0 = std::array::from_fn(|lane| (wrap_angle(start[2]) + lane as f64 * HEADING_STEP) as f32);
        Self {
            origin: [start[0], start[1]],
            forward: [spacing * start[2].cos(), spacing * start[2].sin()],
            configs,
            glide: None,
            tiles: FxHashMap::default(),
            recent: ([i32::MAX; 2], 0),
            cells: Vec::new(),
            touches: Vec::new(),
        }
    }

    pub(super) fn centre(&self, at: [i32; 2]) -> [f64; 2] {
        let ([along, across], [x, y]) = (at.map(f64::from), self.forward);
        [self.origin[0] + along * x - across * y, self.origin[1] + along * y + across * x]
    }

    /// A cell, and the soft bodies there, each with the headings that touch it.
    #[inline]
    pub(super) fn at(&mut self, checker: &Checker, at: [i32; 2]) -> (&mut Cell, &[(usize, Mask)]) {
        // The start is in the middle of its tile, so a short search needs only that one.
        let shifted = at.map(|along| along + (1 << (TILE_BITS - 1)));
        let tile = shifted.map(|along| along >> TILE_BITS);
        if tile != self.recent.0 {
            self.enter(tile);
        }
        let [x, y] = shifted.map(|along| (along & ((1 << TILE_BITS) - 1)) as usize);
        let index = self.recent.1 + (x << TILE_BITS) + y;
        let known = self.cells[index].unwrap_or_else(|| self.test(checker, at));
        (self.cells[index].insert(known), &self.touches[known.touches[0] as usize..known.touches[1] as usize])
    }

    fn enter(&mut self, tile: [i32; 2]) {
        let first = *self.tiles.entry(tile).or_insert(self.cells.len());
        self.cells.resize(self.cells.len().max(first + TILE_CELLS), None);
        self.recent = (tile, first);
    }

    fn test(&mut self, checker: &Checker, at: [i32; 2]) -> Cell {
        let (centre, variables) = (self.centre(at), checker.kinematics().variables());
        let is_within_limits = (0..2).all(|axis| {
            let [low, high] = checker.arena[axis];
            variables[axis].clamp(centre[axis]).clamp(low, high) == centre[axis]
        });
        let glide = self.glide.get_or_insert_with(|| checker.glide(&self.configs));
        let Contacts { free, touched } =
            if is_within_limits { checker.rough_contacts(glide, centre) } else { Contacts::default() };
        let first = self.touches.len() as u32;
        self.touches.extend_from_slice(&touched);
        Cell { free, reached: 0, touches: [first, self.touches.len() as u32] }
    }
}
