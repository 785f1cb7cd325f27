//! Moves outlines that touch apart, until their gaps are as wide as the room allows. Each pair of parts stays on the sides
//! that it was on, which makes this a problem of longest paths.

use super::{Outline, Rectangle, Room, Slot, bounds};
use crate::sampling::surface::SNUG_GAP;

/// That the origin of the second outline lies at least this far, and a gap, beyond that of the first.
type Order = (usize, usize, f64);

/// The same slots with the widest gaps, unless those would be too narrow.
pub(super) fn spread(room: &Room, outlines: &[Outline], slots: &[Slot]) -> Option<Vec<Slot>> {
    // What is there already counts as one more outline, whose origin is that of the room.
    let fixed = outlines.len();
    let own = slots.iter().zip(outlines).map(|(&(origin, quarters), outline)| (origin, &outline[quarters][..]));
    let items: Vec<([f64; 2], &[Rectangle])> = own.chain([([0.0; 2], room.taken)]).collect();
    let parts = Vec::from_iter((0..).zip(&items).flat_map(|(item, it)| it.1.iter().map(move |part| (item, part))));
    let mut orders: [Vec<Order>; 2] = Default::default();
    for (index, &one) in parts.iter().enumerate() {
        for &other in parts[..index].iter().filter(|other| other.0 != one.0) {
            let sides = [(0, one, other), (0, other, one), (1, one, other), (1, other, one)];
            let orders_of =
                sides.map(|(axis, (first, low), (second, high))| (axis, (first, second, low[axis][1] - high[axis][0])));
            let apart =
                |&(axis, (first, second, least)): &(usize, Order)| items[second].0[axis] - items[first].0[axis] - least;
            let (axis, order) = orders_of.into_iter().max_by(|a, b| apart(a).total_cmp(&apart(b)))?;
            orders[axis].push(order);
        }
    }
    let [xs, ys] = [0, 1].map(|axis| {
        for (item, (_, parts)) in items[..fixed].iter().enumerate() {
            let [low, high] = bounds(parts)[axis];
            orders[axis].extend([(fixed, item, -room.half[axis] - low), (item, fixed, high - room.half[axis])]);
        }
        let gaps = std::iter::successors(Some(room.half[axis] / 8.0), |gap| Some(gap * 0.8));
        gaps.take_while(|&gap| gap >= SNUG_GAP).find_map(|gap| lowest_origins(&orders[axis], fixed, gap))
    });
    Some(xs?.into_iter().zip(ys?).zip(slots).map(|((x, y), slot)| ([x, y], slot.1)).collect())
}

/// The lowest origins that keep the orders with this gap (Bellman and Ford), if the `fixed` one can stay at zero.
fn lowest_origins(orders: &[Order], fixed: usize, gap: f64) -> Option<Vec<f64>> {
    let mut origins = vec![f64::NEG_INFINITY; fixed + 1];
    origins[fixed] = 0.0;
    for _ in 0..=fixed + 1 {
        let before = origins.clone();
        orders
            .iter()
            .for_each(|&(first, second, least)| origins[second] = origins[second].max(origins[first] + least + gap));
        if origins == before {
            return (origins[fixed] == 0.0).then_some(origins);
        }
    }
    None
}
