//! Deterministic optimistic optimisation: evaluates the centres of cells, and halves the one that could hold the most.

pub(super) struct Doo<const N: usize> {
    slope: f64,
    /// With the value at each centre.
    evaluated: Vec<(Cell<N>, f64)>,
    /// The last of these was handed out last.
    waiting: Vec<Cell<N>>,
}

#[derive(Clone, Copy)]
struct Cell<const N: usize> {
    centre: [f64; N],
    half: [f64; N],
}

impl<const N: usize> Doo<N> {
    pub(super) fn new(slope: f64) -> Self {
        Self { slope, evaluated: Vec::new(), waiting: Vec::new() }
    }

    /// The next point of the unit cube, given the value at the one before.
    pub(super) fn next(&mut self, value: Option<f64>) -> [f64; N] {
        self.evaluated.extend(self.waiting.pop().zip(value));
        if self.waiting.is_empty() {
            let bound = |(cell, value): &(Cell<N>, f64)| {
                value + self.slope * cell.half.iter().map(|half| half * half).sum::<f64>().sqrt()
            };
            match (0..self.evaluated.len())
                .max_by(|&a, &b| bound(&self.evaluated[a]).total_cmp(&bound(&self.evaluated[b])))
            {
                Some(best) => self.waiting.extend(self.evaluated.swap_remove(best).0.halves()),
                None => self.waiting.push(Cell { centre: [0.5; N], half: [0.5; N] }),
            }
        }
        self.waiting[self.waiting.len() - 1].centre
    }
}

impl<const N: usize> Cell<N> {
    fn halves(mut self) -> [Self; 2] {
        let longest = (0..N).max_by(|&a, &b| self.half[a].total_cmp(&self.half[b])).unwrap_or(0);
        self.half[longest] /= 2.0;
        [-1.0, 1.0].map(|side| {
            let mut half = self;
            half.centre[longest] += side * self.half[longest];
            half
        })
    }
}
