//! Estimates that assume nothing of the shape of a distribution, since planning times have long tails.

use std::fmt;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use tampr_search::Rng;

use super::figure;

const RESAMPLES: usize = 2000;
/// With fewer values than this, a bootstrap says nothing.
const LEAST_VALUES: usize = 5;

/// A value, and a confidence interval if there are enough data for one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Estimate {
    pub(super) value: f64,
    pub(super) interval: Option<[f64; 2]>,
}

/// The median, with the order statistics that hold the true one with a chance of at least 95%. Values may be infinite.
pub(super) fn median(values: impl IntoIterator<Item = f64>) -> Option<Estimate> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    let outside = coin_tails(values.len()).take_while(|&chance| chance <= 0.025).count().checked_sub(1);
    Some(Estimate {
        value: (values[last / 2] + values[last.div_ceil(2)]) / 2.0,
        interval: outside.map(|outside| [values[outside], values[last - outside]]),
    })
}

/// The chances of at most 0, 1, 2… heads in so many fair tosses.
pub(super) fn coin_tails(tosses: usize) -> impl Iterator<Item = f64> {
    (0..=tosses).scan((-(tosses as f64) * std::f64::consts::LN_2, 0.0), move |(log_chance, sum), heads| {
        *sum += f64::exp(*log_chance);
        *log_chance += ((tosses - heads) as f64 / (heads + 1) as f64).ln();
        Some(*sum)
    })
}

/// The geometric mean of ratios, with each scene's weighing the same. Seeds of one scene are alike, so the bootstrap
/// draws scenes first and then their seeds.
pub(super) fn geometric_mean(scenes: &[Vec<f64>], confidence: f64) -> Option<Estimate> {
    let logs: Vec<Vec<f64>> = scenes.iter().map(|ratios| ratios.iter().map(|ratio| ratio.ln()).collect()).collect();
    let mut rng = Rng::seed_from_u64(0);
    let mut resample = || {
        let scene = |_| {
            let logs = logs.choose(&mut rng)?;
            Some(mean(logs.iter().filter_map(|_| logs.choose(&mut rng).copied())))
        };
        mean((0..logs.len()).filter_map(scene)).exp()
    };
    let interval = (scenes.iter().flatten().count() >= LEAST_VALUES).then(|| {
        let mut means: Vec<f64> = (0..RESAMPLES).map(|_| resample()).collect();
        means.sort_by(f64::total_cmp);
        let outside = ((1.0 - confidence) / 2.0 * RESAMPLES as f64) as usize;
        [means[outside], means[RESAMPLES - 1 - outside]]
    });
    let value = mean(logs.iter().map(|logs| mean(logs.iter().copied()))).exp();
    (!scenes.is_empty()).then_some(Estimate { value, interval })
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&figure(self.value))?;
        self.interval
            .filter(|[low, _]| low.is_finite())
            .map_or(Ok(()), |[low, high]| write!(f, " ({}–{})", figure(low), figure(high)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_has_the_textbook_interval() {
        let of = |count: u32| median((1..=count).rev().map(f64::from));
        assert_eq!(of(0), None);
        assert_eq!(of(5), Some(Estimate { value: 3.0, interval: None }));
        assert_eq!(of(10), Some(Estimate { value: 5.5, interval: Some([2.0, 9.0]) }));
        assert_eq!(of(100).unwrap().interval, Some([40.0, 61.0]));
        assert_eq!(of(10_000).unwrap().interval, Some([4902.0, 5099.0]));
    }

    #[test]
    fn scenes_weigh_the_same_however_many_seeds_they_have() {
        let estimate = geometric_mean(&[vec![8.0; 9], vec![0.5]], 0.95).unwrap();
        assert_eq!(estimate.to_string(), "2.00 (0.500–8.00)");
    }
}
