//! Loads, plans and checks each scene in `scenes/`. Every iteration plans with a new seed.

use criterion::Criterion;
use tampr::{Planner, Scene};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for name in ["shelf", "table", "tower", "namo", "pantry", "kitchen", "button", "regrasp"] {
        let file = format!("{}/../scenes/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        let scene = Scene::load(&file).unwrap();
        let mut plans = (0..).map(|seed| Planner::new().seed(seed).plan(&scene).unwrap());
        let plan = plans.next().unwrap();
        let mut group = criterion.benchmark_group(name);
        group.bench_function("load", |bencher| bencher.iter(|| Scene::load(&file).unwrap()));
        group.bench_function("plan", |bencher| bencher.iter(|| plans.next()));
        group.bench_function("check", |bencher| bencher.iter(|| scene.check(&plan).unwrap()));
    }
    criterion.final_summary();
}
