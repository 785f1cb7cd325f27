//! Sets bodies out in tidy rows. Each gets a cell that would hold the largest.

use super::{Outline, Rectangle, Room, Slot, area, bounds, common};
use crate::sampling::surface::{GAP, SNUG_GAP};

pub(super) struct Rows<'a> {
    pub(super) outlines: &'a [Outline],
    /// How wide the gripper opens, if it has fingers. They need room on two opposite sides of a body, and none on the others.
    pub(super) fingers: Option<f64>,
    /// Whether the outer bodies need a gap from the edge as well.
    pub(super) is_walled: bool,
}

impl Rows<'_> {
    /// The grid with the widest gaps, as far as wider ones are of any use, in the middle of the room.
    pub(super) fn in_grid(&self, room: &Room) -> Option<Vec<Slot>> {
        let ample = self.cell(0).into_iter().fold(0.0, f64::max).min(self.fingers.unwrap_or(f64::MAX));
        self.best_grid(room, self.fingers.unwrap_or(ample))
    }

    /// A grid on top of a body, over whose edges the outer ones may stand. Their middles stay well inside.
    pub(super) fn overhanging(&self, room: &Room, gap: f64) -> Option<Vec<Slot>> {
        let least = self.cell(0).into_iter().fold(f64::MAX, f64::min);
        let wider = Room { half: room.half.map(|half| half + least / 2.0 - gap), ..*room };
        Rows { is_walled: false, ..*self }.best_grid(&wider, gap)
    }

    /// Rows of discs that nest.
    pub(super) fn staggered(&self, room: &Room) -> Option<Vec<Slot>> {
        let diameter = self.cell(0)[0];
        let gaps = std::iter::successors(Some(diameter), |gap| Some(gap * 0.7)).take_while(|&gap| gap >= SNUG_GAP);
        gaps.flat_map(|gap| [(gap, 0), (gap, 1)]).find_map(|(gap, along)| {
            let (pitch, ends) = (diameter + gap, room.half.map(|half| half - gap - diameter / 2.0));
            let steps = |end: f64, offset: f64, step: f64| {
                (0..).map(move |count| offset - end + step * f64::from(count)).take_while(move |&at| at <= end)
            };
            let rows = steps(ends[1 - along], 0.0, pitch * 0.75f64.sqrt()).zip([0.0, pitch / 2.0].into_iter().cycle());
            let centres =
                rows.flat_map(|(across, offset)| steps(ends[along], offset, pitch).map(move |at| [at, across]));
            self.fill(room, centres.map(|centre| [centre[along], centre[1 - along]]), 0)
        })
    }

    fn best_grid(&self, room: &Room, ample: f64) -> Option<Vec<Slot>> {
        let (count, mut grids) = (self.outlines.len(), Vec::new());
        for quarters in 0..2 {
            let cell = self.cell(quarters);
            let gap = |axis: usize, cells: usize| {
                let spare = 2.0 * room.half[axis] - cells as f64 * cell[axis];
                let (walled, open) = (spare / (cells + 1) as f64, (spare - 2.0 * GAP) / (cells - 1) as f64);
                Some(if self.is_walled { walled } else { open.max(walled) }.min(ample)).filter(|_| walled >= SNUG_GAP)
            };
            for (columns, across) in (1..=count + room.taken.len()).map_while(|it| Some((it, gap(0, it)?))) {
                // Cells may be lost to what is there already, so then there may have to be more rows.
                for rows in (count.div_ceil(columns)..).take(1 + 2 * room.taken.len()) {
                    let Some(along) = gap(1, rows) else { break };
                    let (narrow, wide) = (across.min(along), across.max(along));
                    let worth = if self.fingers.is_some() { wide + narrow / 4.0 } else { narrow + wide / 4.0 };
                    grids.push((worth, columns * rows + columns + rows, quarters, [columns, rows], [across, along]));
                }
            }
        }
        grids.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        grids.into_iter().find_map(|(_, _, quarters, counts, gaps)| {
            let cell = self.cell(quarters);
            let centre = |index: usize| {
                let place = [index / counts[1], index % counts[1]];
                [0, 1].map(|axis| (place[axis] as f64 - (counts[axis] - 1) as f64 / 2.0) * (cell[axis] + gaps[axis]))
            };
            self.fill(room, (0..counts[0] * counts[1]).map(centre), quarters)
        })
    }

    /// Puts each body in the middle of one of the cells around `centres` that are free, if there are enough.
    fn fill(&self, room: &Room, centres: impl Iterator<Item = [f64; 2]>, quarters: usize) -> Option<Vec<Slot>> {
        let cell = self.cell(quarters);
        let is_free = |centre: &[f64; 2]| {
            let space: Rectangle =
                [0, 1].map(|axis| [-1.0, 1.0].map(|side| centre[axis] + side * (cell[axis] / 2.0 + GAP)));
            room.taken.iter().all(|other| area(&common(&space, other)) == 0.0)
        };
        let slot = |(centre, outline): ([f64; 2], &Outline)| {
            let around = bounds(&outline[quarters % outline.len()]);
            ([0, 1].map(|axis| centre[axis] - around[axis][0].midpoint(around[axis][1])), quarters % outline.len())
        };
        Some(Vec::from_iter(centres.filter(is_free).zip(self.outlines).map(slot)))
            .filter(|it| it.len() == self.outlines.len())
    }

    fn cell(&self, quarters: usize) -> [f64; 2] {
        let sizes = self.outlines.iter().map(|it| bounds(&it[quarters % it.len()]).map(|[low, high]| high - low));
        sizes.fold([0.0; 2], |cell, size| [cell[0].max(size[0]), cell[1].max(size[1])])
    }
}
