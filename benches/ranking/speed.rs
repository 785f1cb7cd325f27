//! How long it takes to order large tables, to train, and to predict. The data are random.

use std::hint::black_box;
use std::io::{Write, stdout};

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use tampr::seeds::{Method, Ranker, ScoreSpace, Table};
use tampr_benches::sized;

use crate::{Outcome, least_time};

const FEATURES: usize = 20;

pub(crate) fn run() -> Outcome {
    let mut rng = SmallRng::seed_from_u64(0);
    let large = [0.001, 0.01, 0.1, 0.5].map(|density| (100_000, 10_000, Some(density)));
    for (scenes, candidates, density) in
        [(10_000, 2_000, Some(0.01)), (5_000, 5_000, None)].into_iter().chain(large).take(sized(9, 1))
    {
        let table = random_table(&mut rng, scenes, candidates, density)?;
        let [first, all] = [100, candidates].map(|count| least_time(3, || table.order().take(count).last()) * 1e3);
        let kind = density.map_or("scores".into(), |density| format!("{}% ones", density * 100.0));
        writeln!(stdout(), "{scenes} x {candidates}, {kind}: the first 100 in {first:.1} ms, all in {all:.1} ms")?;
    }

    let table = random_table(&mut rng, 1000, 30, Some(0.2))?;
    let features: Vec<f32> = (0..1000 * 30 * FEATURES).map(|_| rng.random()).collect();
    for method in [Method::Regressor, Method::Mixture, Method::ConSeqOpt, Method::Scp] {
        let train = || Ranker::train(method, &table, &features, 8);
        let (training, ranker) = (least_time(3, train) * 1e3, train()?);
        let [first, eight] = [1, 8].map(|length| {
            let list = |scene| ranker.list(scene).map(|list| list.take(length).sum::<usize>());
            least_time(100, || features.chunks(30 * FEATURES).flat_map(list).sum::<usize>()) * 1e3
        });
        writeln!(stdout(), "{method:?}: trained in {training:.0} ms; the first in {first:.2} µs, 8 in {eight:.2} µs")?;
    }

    let space = ScoreSpace::fit(&table)?;
    let fail = |count| {
        let mut trials = space.trials();
        (0..count).for_each(|_| trials.best().into_iter().for_each(|candidate| trials.observe(candidate, 0.0)));
        trials
    };
    let each = |work: &dyn Fn()| least_time(100, || (0..1000).for_each(|_| work())) * 1e3;
    let trials = fail(8);
    let [eight, clone] = [each(&|| drop(black_box(fail(8)))), each(&|| drop(black_box(trials.clone())))];
    Ok(writeln!(stdout(), "BOX: 8 choices and updates in {eight:.2} µs; a clone after them in {clone:.2} µs")?)
}

/// Ones at a density, or else scores from 0 to 1.
fn random_table(rng: &mut SmallRng, scenes: usize, candidates: usize, density: Option<f32>) -> Outcome<Table> {
    let cell = |uniform: f32| density.map_or(uniform, |density| f32::from(uniform < density));
    let rows = (0..scenes).map(|_| Vec::from_iter((0..candidates).map(|_| cell(rng.random()))));
    Ok(Table::from_rows(candidates, rows)?)
}
