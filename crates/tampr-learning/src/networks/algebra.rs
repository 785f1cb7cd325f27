//! The few operations that the networks are made of.

use nalgebra::DMatrix;

/// A batch of items, each a list of numbers of one width.
pub(crate) trait Algebra: Sized {
    /// From one item's numbers after another's.
    fn items(width: usize, numbers: &[f32]) -> Self;

    /// Each item as a weighted sum of the items of `weights`, plus the one item of `biases`.
    fn affine(&self, weights: &Self, biases: &Self) -> Self;

    fn relu(self) -> Self;

    /// The items of batches of one length, joined end to end.
    fn joined(batches: &[&Self]) -> Self;

    /// The items at these places.
    fn gathered(&self, places: &[u32]) -> Self;

    /// `count` items. Each is the mean of those whose place it is, or zero.
    fn averaged(&self, places: &[u32], count: usize) -> Self;
}

/// An item is a column.
pub(crate) type Plain = DMatrix<f32>;

impl Algebra for Plain {
    fn items(width: usize, numbers: &[f32]) -> Self {
        Self::from_column_slice(width, numbers.len() / width, numbers)
    }

    fn affine(&self, weights: &Self, biases: &Self) -> Self {
        let mut sums = Self::from_vec(biases.len(), self.ncols(), biases.as_slice().repeat(self.ncols()));
        sums.gemm(1.0, weights, self, 1.0);
        sums
    }

    fn relu(mut self) -> Self {
        self.as_mut_slice().iter_mut().for_each(|value| *value = value.max(0.0));
        self
    }

    fn joined(batches: &[&Self]) -> Self {
        let (width, count) = (batches.iter().map(|batch| batch.nrows()).sum(), batches[0].ncols());
        let mut numbers = Vec::with_capacity(width * count);
        (0..count).for_each(|at| batches.iter().for_each(|batch| numbers.extend_from_slice(item(batch, at))));
        Self::from_vec(width, count, numbers)
    }

    fn gathered(&self, places: &[u32]) -> Self {
        let mut numbers = Vec::with_capacity(self.nrows() * places.len());
        places.iter().for_each(|&place| numbers.extend_from_slice(item(self, place as usize)));
        Self::from_vec(self.nrows(), places.len(), numbers)
    }

    fn averaged(&self, places: &[u32], count: usize) -> Self {
        summed(self, places, shares(places, count), count)
    }
}

/// `count` items. Each is the weighted sum of those whose place it is.
pub(crate) fn summed(batch: &Plain, places: &[u32], weights: impl IntoIterator<Item = f32>, count: usize) -> Plain {
    let mut sums = Plain::zeros(batch.nrows(), count);
    for (at, (&place, weight)) in places.iter().zip(weights).enumerate() {
        sums.column_mut(place as usize).axpy(weight, &batch.column(at), 1.0);
    }
    sums
}

fn item(batch: &Plain, at: usize) -> &[f32] {
    &batch.as_slice()[at * batch.nrows()..][..batch.nrows()]
}

/// What each item counts for in the mean at its place.
pub(crate) fn shares(places: &[u32], count: usize) -> Vec<f32> {
    let mut crowds = vec![0.0f32; count];
    places.iter().for_each(|&place| crowds[place as usize] += 1.0);
    places.iter().map(|&place| crowds[place as usize].recip()).collect()
}
