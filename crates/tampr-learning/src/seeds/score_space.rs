//! BOX (Kim, Wang, Kaelbling and Lozano-Pérez 2019): the scores of candidates are jointly Gaussian, so each trial says
//! something about the others.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::seeds::{Error, Table, best_of, ensure};

/// The noise in a score, as a share of the largest variance. It keeps a singular covariance usable.
const JITTER: f64 = 1e-6;

/// The mean and covariance of the candidates' scores over past scenes. Clones share them.
///
/// ```
/// use tampr_learning::seeds::{ScoreSpace, Table};
///
/// let table = Table::from_rows(3, [[1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0]])?;
/// let mut trials = ScoreSpace::fit(&table)?.trials();
/// assert_eq!(trials.best(), Some(0));
/// trials.observe(0, 0.0);
/// assert_eq!(trials.best(), Some(2));
/// # Ok::<(), tampr_learning::seeds::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Moments")]
pub struct ScoreSpace(Arc<Moments>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Moments {
    mean: Vec<f64>,
    /// Row after row.
    covariance: Vec<f64>,
}

impl ScoreSpace {
    /// Learns from a table in which failures score below every success.
    pub fn fit(table: &Table) -> Result<Self, Error> {
        let mut scores = table.for_training()?;
        let mean = scores.column_mean();
        scores.column_iter_mut().for_each(|mut scene| scene -= &mean);
        let covariance = &scores * scores.transpose() / (table.scenes() - 1).max(1) as f64;
        Moments { mean: mean.data.into(), covariance: covariance.data.into() }.try_into()
    }

    /// How many candidates it was trained on.
    pub fn candidates(&self) -> usize {
        self.0.mean.len()
    }

    /// Starts on a new scene.
    pub fn trials(&self) -> Trials {
        let variances = self.0.covariance.iter().step_by(self.candidates() + 1);
        let noise = JITTER * variances.clone().copied().fold(f64::MIN_POSITIVE, f64::max);
        let estimates = self.0.mean.iter().zip(variances);
        let estimates = estimates.map(|(&mean, &variance)| Estimate { mean, variance, is_open: true }).collect();
        Trials { space: self.clone(), optimism: Trials::DEFAULT_OPTIMISM, noise, estimates, factors: Vec::new() }
    }
}

impl TryFrom<Moments> for ScoreSpace {
    type Error = Error;

    fn try_from(moments: Moments) -> Result<Self, Error> {
        let Moments { mean, covariance } = &moments;
        let is_square = mean.len().checked_mul(mean.len()) == Some(covariance.len());
        ensure(is_square, || format!("{} means do not go with {} covariances", mean.len(), covariance.len()))?;
        ensure(mean.iter().chain(covariance).all(|it| it.is_finite()), || "a mean or covariance is not finite".into())?;
        ensure(covariance.iter().step_by(mean.len() + 1).all(|&it| it >= 0.0), || "a variance is negative".into())?;
        Ok(Self(Arc::new(moments)))
    }
}

impl Serialize for ScoreSpace {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

/// What the trials so far say about one scene. With `m` candidates and `t` trials, a clone or an update takes about
/// `m · t` steps: the covariance is shared, and never rewritten.
#[derive(Clone, Debug)]
pub struct Trials {
    space: ScoreSpace,
    optimism: f64,
    noise: f64,
    estimates: Vec<Estimate>,
    /// A row for each trial. The covariance is now the prior's, less the outer product of each row with itself.
    factors: Vec<f64>,
}

#[derive(Clone, Debug)]
struct Estimate {
    mean: f64,
    variance: f64,
    is_open: bool,
}

impl Trials {
    /// How many standard deviations a candidate's bound lies above its mean, unless another number is given.
    pub const DEFAULT_OPTIMISM: f64 = 1.96;

    /// Sets how many standard deviations a candidate's bound lies above its mean.
    pub fn with_optimism(self, optimism: f64) -> Self {
        Self { optimism, ..self }
    }

    /// The candidate to try next: the one with the highest bound that has been neither observed nor skipped.
    pub fn best(&self) -> Option<usize> {
        let open = self.estimates.iter().enumerate().filter(|(_, estimate)| estimate.is_open);
        best_of(open.map(|(candidate, it)| (candidate, it.mean + self.optimism * it.variance.sqrt())))
    }

    /// The mean and standard deviation of a candidate's score, if there is such a candidate.
    pub fn estimate(&self, candidate: usize) -> Option<(f64, f64)> {
        self.estimates.get(candidate).map(|estimate| (estimate.mean, estimate.variance.sqrt()))
    }

    /// Takes a candidate out of the running, and learns nothing from it. Returns whether it was still in.
    pub fn skip(&mut self, candidate: usize) -> bool {
        self.estimates.get_mut(candidate).is_some_and(|estimate| std::mem::take(&mut estimate.is_open))
    }

    /// Learns a candidate's score. It ignores a candidate that is out of the running, and skips one whose score is not
    /// finite.
    pub fn observe(&mut self, candidate: usize, score: f64) {
        if !self.skip(candidate) || !score.is_finite() {
            return;
        }
        let (count, known) = (self.estimates.len(), self.factors.len());
        self.factors.extend_from_slice(&self.space.0.covariance[candidate * count..][..count]);
        let (earlier, factor) = self.factors.split_at_mut(known);
        for row in earlier.chunks_exact(count) {
            let share = row[candidate];
            factor.iter_mut().zip(row).for_each(|(covariance, explained)| *covariance -= share * explained);
        }
        let Estimate { mean, variance, .. } = self.estimates[candidate];
        let scale = (variance + self.noise).sqrt().recip();
        let surprise = (score - mean) * scale;
        for (estimate, factor) in self.estimates.iter_mut().zip(factor) {
            *factor *= scale;
            estimate.mean += *factor * surprise;
            estimate.variance = (estimate.variance - *factor * *factor).max(0.0);
        }
    }
}
