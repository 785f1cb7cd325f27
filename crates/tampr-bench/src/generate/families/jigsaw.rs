//! The pieces are cut from one rectangle, so they fit in a tray that is a little larger.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Build, Draft, Family, Kind, Rng, SUCTION_ARM};
use crate::generate::draft::{Shape, nth_color, polar};
use crate::generate::furniture::any_heading;

pub(super) const FAMILY: Family = Family {
    name: "jigsaw",
    summary: "Fill a tray to 90% with pieces that were cut from one rectangle, among them L and T shapes.",
    counts: "pieces",
    sizes: 2..=8,
    suite: [3, 5, 7],
    kind: Kind::Arm,
    robot: SUCTION_ARM,
    lay_out,
};

const FILL: f64 = 0.9;

/// A run of cells along each axis, from the first to one past the last.
type Block = [[i32; 2]; 2];

/// Each as one block or two.
const PIECES: [&[Block]; 7] = [
    &[[[0, 1], [0, 1]]],
    &[[[0, 2], [0, 1]]],
    &[[[0, 3], [0, 1]]],
    &[[[0, 2], [0, 2]]],
    &[[[0, 2], [0, 1]], [[0, 1], [1, 2]]],
    &[[[0, 3], [0, 1]], [[0, 1], [1, 2]]],
    &[[[0, 3], [0, 1]], [[1, 2], [1, 2]]],
];

fn lay_out(size: usize, build: &Build, rng: &mut Rng) -> Draft {
    let (mut draft, reach) = (Draft::bench(build), build.reach);
    let rows = (3 * size).isqrt();
    let counts = [rows, 3 * size / rows];
    // The rows and the columns differ in width, so no grid gives the answer away.
    let edges = counts.map(|count| {
        let widths = Vec::from_iter((0..count).map(|_| rng.random_range(0.034..0.046)));
        Vec::from_iter((0..=count).map(|edge| widths[..edge].iter().sum::<f64>()))
    });
    let is_varied = |pieces: &Vec<Vec<Block>>| pieces.len() == size && pieces.iter().any(|piece| piece.len() > 1);
    let pieces = std::iter::repeat_with(|| cut(counts, rng)).find(is_varied).unwrap_or_default();

    let [length, width] = [0, 1].map(|axis| edges[axis][counts[axis]] / FILL.sqrt());
    let tray = polar(rng.random_range(-0.9..-0.6), 0.52 * reach);
    draft.rim("tray", [length, width, 0.015], 0.008, tray, 0.0);
    draft.region("tray", [length, width], tray, 0.0);
    let arc = |(distance, count): (f64, u32)| {
        (0..count).map(move |index| polar(0.25 + 0.19 / distance * f64::from(index) / reach, distance * reach))
    };
    let mut spots = Vec::from_iter([(0.42, 4), (0.64, 5)].into_iter().flat_map(arc));
    spots.shuffle(rng);
    for (index, (piece, spot)) in pieces.into_iter().zip(spots).enumerate() {
        let spans = |block: Block| [0, 1].map(|axis| block[axis].map(|edge| edges[axis][edge as usize]));
        let shape = match (spans(piece[0]), piece.get(1).copied().map(spans)) {
            ([x, y], None) => Shape::Box([x[1] - x[0], y[1] - y[0], 0.025]),
            (first, Some(second)) => Shape::joined([first, second], 0.025),
        };
        draft.goal.push(format!("(in piece{} tray)", index + 1));
        draft.movable(format!("piece{}", index + 1), shape, spot * any_heading(rng), 0.0).color =
            Some(nth_color(index));
    }
    draft
}

/// Cuts a grid into random pieces, by covering its first free cell again and again.
fn cut(counts: [usize; 2], rng: &mut Rng) -> Vec<Vec<Block>> {
    let cells = |piece: &[Block]| -> Vec<[i32; 2]> {
        piece.iter().flat_map(|&[x, y]| (x[0]..x[1]).flat_map(move |x| (y[0]..y[1]).map(move |y| [x, y]))).collect()
    };
    let (mut free, mut pieces) = (cells(&[counts.map(|count| [0, count as i32])]), Vec::new());
    while let Some(&first) = free.iter().min() {
        let mut piece = PIECES.choose(rng).map_or(Vec::new(), |piece| piece.to_vec());
        for _ in 0..rng.random_range(0..4) {
            piece.iter_mut().for_each(|[x, y]| (*x, *y) = ([-y[1], -y[0]], *x));
        }
        let corner = cells(&piece).into_iter().min().unwrap_or_default();
        for block in &mut piece {
            *block = [0, 1].map(|axis| block[axis].map(|edge| edge + first[axis] - corner[axis]));
        }
        let covered = cells(&piece);
        if covered.iter().all(|cell| free.contains(cell)) {
            free.retain(|cell| !covered.contains(cell));
            pieces.push(piece);
        }
    }
    pieces
}
