//! Fits outlines of rectangles together. Each goes as low as it can, and then as far left. A depth-first search tries the
//! orders and the turns, and goes back as soon as more room is lost below than there is to spare.

use ordered_float::OrderedFloat;
use rand::RngExt;
use smallvec::SmallVec;
use tampr_search::{Rng, Sampler};

use super::spread::spread;
use super::{Outline, Rectangle, Room, Slot, area, bounds, common, padded_area};
use crate::sampling::surface::SNUG_GAP;

/// How often one search may look for the place of an outline, at the least effort. Wide gaps are only nice to have, so they
/// get a small share of that.
const FITTINGS: usize = 20_000;

/// A slot for each outline, with gaps about as wide as there is room for.
pub(super) fn with_widest_gaps(room: &Room, outlines: &[Outline], sampler: &mut Sampler) -> Option<Vec<Slot>> {
    let least = 3.0 * SNUG_GAP;
    let gaps = std::iter::successors(Some(room.half[0].min(room.half[1])), |gap| Some(gap * 0.7));
    // The gaps take no more than half of the area that is left.
    let fullest = room.fill(outlines, 0.0).midpoint(1.0);
    let mut wide = gaps.take_while(|&gap| gap > least).filter(|&gap| room.fill(outlines, gap) <= fullest);
    let fittings = (4 * outlines.len().pow(2)).max(FITTINGS / 64) * sampler.effort;
    let widest = wide.find_map(|gap| search(room, outlines, gap, fittings, &mut sampler.rng));
    // Pieces that were cut from one whole fit together only if they touch, give or take the rounding of their sizes.
    let shares = [64, 64, 16, 16, 4, 1].map(|share| FITTINGS * sampler.effort / share);
    let mut closest = shares.into_iter().filter_map(|fittings| {
        let rng = &mut sampler.rng;
        search(room, outlines, least, fittings, rng)
            .or_else(|| spread(room, outlines, &search(room, outlines, -SNUG_GAP / 4.0, fittings, rng)?))
    });
    widest.or_else(|| closest.next())
}

/// A slot for each outline, with this gap from the others and from the edges.
pub(super) fn with_gap(room: &Room, outlines: &[Outline], gap: f64, sampler: &mut Sampler) -> Option<Vec<Slot>> {
    search(room, outlines, gap, FITTINGS * sampler.effort, &mut sampler.rng)
}

/// An early mistake is never mended in time, so the search begins again and again, with ever longer tries.
fn search(room: &Room, outlines: &[Outline], gap: f64, mut fittings: usize, rng: &mut Rng) -> Option<Vec<Slot>> {
    // With the gap added to the upper and the right side of everything, outlines may touch.
    let padded = |[x, y]: Rectangle| [[x[0], x[1] + gap], [y[0], y[1] + gap]];
    let pieces = Vec::from_iter(
        outlines.iter().map(|it| it.iter().map(|parts| parts.iter().copied().map(padded).collect()).collect()),
    );
    let frame = room.half.map(|half| [gap - half, half]);
    let spare = area(&frame) - outlines.iter().map(|it| padded_area(&it[0], gap)).sum::<f64>();
    for round in (1usize..).take_while(|_| spare >= 0.0 && !(room.is_halted)()) {
        let allowed = (2 * outlines.len().pow(2)) << round.trailing_zeros();
        let placed = room.taken.iter().copied().map(padded).collect();
        let mut tiling = Tiling {
            pieces: &pieces,
            frame,
            spare,
            is_even: gap < 0.0,
            placed,
            fixed: room.taken.len(),
            is_halted: room.is_halted,
            slots: vec![None; pieces.len()],
            fittings: allowed,
            rng,
        };
        if tiling.extend() {
            return tiling.slots.into_iter().collect();
        }
        // A try that ends with some of its allowance left has been through every order.
        fittings = fittings.checked_sub(allowed).filter(|_| tiling.fittings == 0)?;
    }
    None
}

struct Tiling<'a> {
    pieces: &'a [Outline],
    frame: Rectangle,
    /// The area that the pieces leave.
    spare: f64,
    /// Whether the pieces are taken to fit each other, so that the lower part gets no more than its share of that area.
    is_even: bool,
    /// What is in the frame. The first `fixed` of these were there already.
    placed: Vec<Rectangle>,
    fixed: usize,
    slots: Vec<Option<Slot>>,
    fittings: usize,
    rng: &'a mut Rng,
    is_halted: &'a dyn Fn() -> bool,
}

impl Tiling<'_> {
    /// Places the pieces that are left, and says whether it could.
    fn extend(&mut self) -> bool {
        let (pieces, mut options) = (self.pieces, Vec::new());
        let open = Vec::from_iter((0..pieces.len()).filter(|&piece| self.slots[piece].is_none()));
        for (index, &piece) in open.iter().enumerate() {
            if (self.is_halted)() {
                self.fittings = 0;
                return false;
            } else if open[..index].iter().any(|&other| pieces[other] == pieces[piece]) {
                continue;
            }
            let known = options.len();
            self.fittings = self.fittings.saturating_sub(1);
            for (quarters, parts) in pieces[piece].iter().enumerate() {
                let Some(origin) = self.lowest_place(parts) else { continue };
                let [x, y] = bounds(parts);
                // The lowest come first, but a large piece is harder to place later.
                let size = ((x[1] - x[0]) * (y[1] - y[0])).sqrt();
                options.push((origin[1] + y[0], size * self.rng.random_range(0.3..1.0), piece, (origin, quarters)));
            }
            if options.len() == known {
                return false;
            }
        }
        let Some(level) = options.iter().map(|option| option.0).reduce(f64::min) else { return true };
        let below = [self.frame[0], [self.frame[1][0], level]];
        let used: f64 = self.placed[self.fixed..].iter().map(|part| area(&common(part, &below))).sum();
        if area(&below) - used > self.spare * if self.is_even { area(&below) / area(&self.frame) } else { 1.0 } + 1e-12
        {
            return false;
        }
        options.sort_by_cached_key(|it| OrderedFloat(2.0 * it.0 - it.1));
        for (_, _, piece, slot @ (origin, quarters)) in options {
            let count = self.placed.len();
            let shifted = |part: &Rectangle| [0, 1].map(|axis| part[axis].map(|end| end + origin[axis]));
            self.placed.extend(pieces[piece][quarters].iter().map(shifted));
            self.slots[piece] = Some(slot);
            if self.fittings == 0 && open.len() > 1 {
                return false;
            } else if self.extend() {
                return true;
            }
            self.slots[piece] = None;
            self.placed.truncate(count);
        }
        false
    }

    /// The origin at which some rectangles are lowest, and then furthest left.
    fn lowest_place(&self, parts: &[Rectangle]) -> Option<[f64; 2]> {
        const ROUNDING: f64 = 1e-9;
        let around = bounds(parts);
        let [x_range, y_range] = [0, 1].map(|axis| [0, 1].map(|end| self.frame[axis][end] - around[axis][end]));
        // Each pair of a part and something placed forbids a rectangle of origins.
        let forbid = |part: &Rectangle, other: &Rectangle| {
            [0, 1].map(|axis| [other[axis][0] - part[axis][1], other[axis][1] - part[axis][0]])
        };
        let mut forbidden: SmallVec<[Rectangle; 32]> =
            parts.iter().flat_map(|part| self.placed.iter().map(move |other| forbid(part, other))).collect();
        forbidden.sort_unstable_by(|a, b| a[0][0].total_cmp(&b[0][0]));
        let mut y = y_range[0];
        while y <= y_range[1] + ROUNDING {
            let (mut x, mut next) = (x_range[0], f64::INFINITY);
            for [across, along] in &forbidden {
                if across[0] + ROUNDING >= x {
                    break;
                } else if along[0] + ROUNDING < y && y < along[1] - ROUNDING && across[1] > x {
                    (x, next) = (across[1], next.min(along[1]));
                }
            }
            if x <= x_range[1] + ROUNDING {
                return Some([x, y]);
            }
            y = next;
        }
        None
    }
}
