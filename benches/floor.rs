//! Planning time beside its floor: the time that the motion planner needs for just the motions of the plan.
//!
//! It measures the scenes in `scenes/`, or those given as `-- SCENE…`, and prints medians for each folder.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use tampr::{Planner, Scene};

const SEEDS: u64 = 3;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut files: Vec<PathBuf> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).map(PathBuf::from).collect();
    if files.is_empty() {
        files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../scenes"))?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<_>>()?;
    }
    let mut runs: BTreeMap<String, Vec<[f64; 2]>> = BTreeMap::new();
    for file in files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "toml")) {
        let (scene, folder) =
            (Scene::load(file)?, file.parent().and_then(|folder| folder.file_name()).unwrap_or_default());
        for seed in 0..SEEDS {
            let plan = Planner::new().seed(seed).plan(&scene)?;
            let began = Instant::now();
            let found = tampr_bench::motion_floor(&scene, &plan);
            let floor = began.elapsed().as_secs_f64();
            // Time spent on a motion that was not found would flatter the ratio.
            if found == plan.steps.iter().filter(|step| !step.path.is_empty()).count() {
                runs.entry(folder.to_string_lossy().into()).or_default().push([1e3 * plan.stats.seconds, 1e3 * floor]);
            }
        }
    }
    for (folder, runs) in runs {
        let [time, floor] = [0, 1].map(|column| median(runs.iter().map(|run| run[column]).collect()));
        let ratio = median(runs.iter().map(|[time, floor]| time / floor).collect());
        writeln!(
            std::io::stdout(),
            "{folder}: {} runs, {time:.1} ms, floor {floor:.1} ms, ratio {ratio:.1}",
            runs.len()
        )?;
    }
    Ok(())
}
