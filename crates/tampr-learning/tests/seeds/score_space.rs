use nalgebra::{DMatrix, DVector};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use tampr_learning::seeds::{ScoreSpace, Table, Trials};

use crate::{lecture, random_rows, total_depth};

#[track_caller]
fn check_means(trials: &Trials, expected: &[f64]) {
    for (candidate, expected) in expected.iter().enumerate() {
        assert!((trials.estimate(candidate).unwrap().0 - expected).abs() < 1e-3, "{trials:?}");
    }
}

fn play(space: &ScoreSpace, table: &Table, scene: usize) -> Vec<usize> {
    let mut trials = space.trials();
    std::iter::from_fn(|| trials.best().inspect(|&it| trials.observe(it, table.get(scene, it).unwrap().into())))
        .collect()
}

#[test]
fn plays_the_lecture_table() {
    let (table, space) = (lecture(), ScoreSpace::fit(&lecture()).unwrap());
    let mut trials = space.trials();
    let (mean, deviation) = trials.estimate(3).unwrap();
    assert!((mean + Trials::DEFAULT_OPTIMISM * deviation - 1.548).abs() < 1e-3);
    assert_eq!(space.trials().with_optimism(-50.0).best(), Some(1));
    trials.observe(3, 0.0);
    check_means(&trials, &[0.25, 0.25, 0.25, 0.0, 0.75]);
    trials.observe(4, 0.0);
    check_means(&trials, &[0.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(play(&space, &table, 6)[..3], [3, 4, 1]);
    assert_eq!(total_depth(&table, |scene| play(&space, &table, scene)), 13);
}

#[test]
fn agrees_with_conditioning_on_all_trials_at_once() {
    let rows = random_rows(&mut SmallRng::seed_from_u64(3), 200, 9, 9);
    let scores = DMatrix::from_fn(9, 200, |candidate, scene| f64::from(rows[scene][candidate]));
    let mean = scores.column_mean();
    let covariance = (&scores * scores.transpose() - &mean * mean.transpose() * 200.0) / 199.0;
    let observed = DVector::from_vec(vec![3.0, 0.0, 7.0, 1.0]);
    let gain = covariance.columns(0, 4) * covariance.view((0, 0), (4, 4)).try_inverse().unwrap();

    let mut trials = ScoreSpace::fit(&Table::from_rows(9, &rows).unwrap()).unwrap().trials();
    [2, 0, 3, 1].into_iter().for_each(|candidate| trials.observe(candidate, observed[candidate]));
    check_means(&trials, (&mean + &gain * (observed - mean.rows(0, 4))).as_slice());
    let left = &covariance - gain * covariance.rows(0, 4);
    assert!((4..9).all(|it| (trials.estimate(it).unwrap().1.powi(2) - left[(it, it)]).abs() < 1e-3));
}

#[test]
fn tries_each_candidate_once_when_the_covariance_is_singular() {
    let mut rng = SmallRng::seed_from_u64(4);
    for scenes in 1..6 {
        let [past, new] = [scenes, 1].map(|scenes| Table::from_rows(40, random_rows(&mut rng, scenes, 40, 3)).unwrap());
        let mut order = play(&ScoreSpace::fit(&past).unwrap(), &new, 0);
        order.sort_unstable();
        assert_eq!(order, Vec::from_iter(0..40));
    }
}

#[test]
fn learns_nothing_from_a_skip_or_from_nonsense() {
    let mut trials = ScoreSpace::fit(&lecture()).unwrap().trials();
    assert!(trials.skip(3));
    [(3, 1.0), (0, f64::NAN), (99, 1.0)].into_iter().for_each(|(candidate, score)| trials.observe(candidate, score));
    check_means(&trials, &[0.375, 0.25, 0.25, 0.5, 0.375]);
    assert_eq!(trials.best(), Some(4));
}

#[test]
fn is_stored_and_checked() {
    let space = ScoreSpace::fit(&lecture()).unwrap();
    assert_eq!(serde_json::from_str::<ScoreSpace>(&serde_json::to_string(&space).unwrap()).unwrap(), space);
    let error = |text| serde_json::from_str::<ScoreSpace>(text).unwrap_err().to_string();
    assert!(error(r#"{"mean": [1, 2], "covariance": [1]}"#).contains("2 means do not go with 1"));
    assert!(error(r#"{"mean": [1], "covariance": [-1]}"#).contains("negative"));
    assert!(ScoreSpace::fit(&Table::new(3)).is_err());
}
