//! The algebra on candle's tensors, where an item is a row.

use candle_core::{DType, Device, Result, Tensor};

use crate::networks::algebra::{Algebra, shares};

/// On the processor, candle fails only where shapes do not agree, and the networks' own code makes them agree.
pub(super) fn sure<T>(work: impl FnOnce() -> Result<T>) -> T {
    work().expect("the shapes agree")
}

pub(super) fn indices(places: &[u32]) -> Tensor {
    sure(|| Tensor::from_slice(places, places.len(), &Device::Cpu))
}

impl Algebra for Tensor {
    fn items(width: usize, numbers: &[f32]) -> Self {
        sure(|| Self::from_slice(numbers, (numbers.len() / width, width), &Device::Cpu))
    }

    fn affine(&self, weights: &Self, biases: &Self) -> Self {
        sure(|| self.matmul(weights)?.broadcast_add(biases))
    }

    fn relu(self) -> Self {
        sure(|| Self::relu(&self))
    }

    fn joined(batches: &[&Self]) -> Self {
        sure(|| Self::cat(batches, 1)?.contiguous())
    }

    fn gathered(&self, places: &[u32]) -> Self {
        sure(|| self.index_select(&indices(places), 0))
    }

    fn averaged(&self, places: &[u32], count: usize) -> Self {
        sure(|| {
            let weighted = self.broadcast_mul(&Self::items(1, &shares(places, count)))?;
            Self::zeros((count, self.dim(1)?), DType::F32, &Device::Cpu)?.index_add(&indices(places), &weighted, 0)
        })
    }
}
