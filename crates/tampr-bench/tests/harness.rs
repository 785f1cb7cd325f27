//! What a sweep makes of planners that misbehave, and what counts as a regression.

use std::path::Path;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use tampr::{Plan, Scene};
use tampr_bench::harness::{Measurement, Outcome, Row, Setup, Variant, measure, read_results};
use tampr_bench::report::{compare, summarize};

const SCENE: &str = "../../scenes/namo.toml";

#[test]
fn no_planner_is_taken_at_its_word() {
    let liar = Variant { name: "liar", summary: "", plan: |scene, _| Some(Plan::new(scene.joints(), Vec::new())) };
    let measured = measure(&liar, Scene::load(SCENE), None, 0, Duration::MAX);
    assert_eq!((measured.outcome, measured.bodies), (Outcome::Invalid, Some(4)));

    let plan = |scene: &_, setup: Setup| {
        (Variant::named("default").unwrap().plan)(scene, Setup { time_limit: Duration::MAX, ..setup })
    };
    let tardy = Variant { name: "tardy", summary: "", plan };
    assert_eq!(measure(&tardy, Scene::load(SCENE), None, 0, Duration::ZERO).outcome, Outcome::Timeout);
    assert_eq!(measure(&tardy, Scene::load(SCENE), None, 0, Duration::MAX).outcome, Outcome::Solved);
}

#[cfg(unix)]
#[test]
fn a_crash_or_a_hang_is_one_row() {
    use tampr_bench::harness::{Journal, SceneFile, Sweep, Trial};

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("runs.csv");
    let mut journal = Journal::open(&file).unwrap();
    assert!(Journal::open(&file).unwrap_err().message().contains("another sweep"));
    let mut sweep = Sweep {
        planners: vec![Variant::named("default").unwrap()],
        scenes: SceneFile::find(Path::new(SCENE)).unwrap(),
        seeds: 0..1,
        time_limit: 0.01,
        grace: Duration::ZERO,
        jobs: 2.try_into().unwrap(),
        experience: None,
    };
    let answer = Measurement { outcome: Outcome::Solved, seconds: Some(0.005), ..Measurement::default() }.to_json();
    let scripts = ["exec sleep 600", "echo oh; echo no >&2; exit 101", "kill -KILL $$", &format!("echo '{answer}'")];
    let command = |trial: &Trial| {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", scripts[trial.seed as usize]]);
        command
    };
    // Only the hang is given so little time.
    for (seeds, grace) in [(0..1, Duration::ZERO), (0..4, Duration::MAX)] {
        (sweep.seeds, sweep.grace) = (seeds, grace);
        sweep.run(&sweep.pending(&journal).unwrap(), &mut journal, command, |_| {}).unwrap();
    }
    let mut rows = read_results(&file).unwrap();
    rows.sort_by_key(|row| row.seed);
    let outcomes: Vec<Outcome> = rows.iter().map(|row| row.measured.outcome).collect();
    assert_eq!(outcomes, [Outcome::Timeout, Outcome::Crashed, Outcome::Crashed, Outcome::Solved]);
    assert_eq!(rows[1].measured.detail, "exit status: 101: oh no");

    sweep.seeds = 0..5;
    let foreign = Measurement { build: Some("v9".to_owned()), ..Measurement::default() };
    let refusal = sweep.record(&sweep.pending(&journal).unwrap()[0], foreign, &mut journal).unwrap_err();
    assert!(refusal.message().contains("made by the build v9") && read_results(&file).unwrap().len() == 4);
}

#[test]
fn results_survive_a_spreadsheet() {
    let clean = "planner,scene,seed,outcome,seconds,steps,length,duration,bodies,time_limit,detail,fingerprint\n\
                 default,a/b.toml,0,solved,0.25,2,3.5,9,4,10,,h1\n\
                 default,a/b.toml,1,timeout,10,,,,4,10,too hard,h1\n";
    let folder = tempfile::tempdir().unwrap();
    let read = |text: &str| {
        std::fs::write(folder.path().join("runs.csv"), text).unwrap();
        read_results(&folder.path().join("runs.csv"))
    };
    let rows = read(clean).unwrap();
    assert_eq!((rows[0].solved_in(), rows[1].solved_in(), rows[0].family()), (Some(0.25), None, "a"));
    let resaved =
        format!("\u{feff}{}", clean.replace(",4,", ",4.0,").replace(',', ";").replace('\n', "\r\n;;;\r\n\r\n"));
    assert_eq!(read(&resaved).unwrap(), rows);
    let with_commas = clean.replace(',', ";").replace("0.25", "0,25").replace("3.5", "3,5");
    for text in [
        format!("sep=;\n{with_commas}"),
        format!("Runs of May; planner, scene and seed\n\n{clean}"),
        with_commas.replace(';', "\t"),
        clean.replace("0.25", "\"0,25\"").replace("3.5", "\"3,5\""),
        clean.lines().map(|line| format!(",{},\n", line.replacen(',', ",,", 1))).collect(),
        clean.replacen("default", "Default", 1).replace("time_limit", "Time limit"),
    ] {
        assert_eq!(read(&text).unwrap(), rows, "{text}");
    }
    let unmarked = read(&clean.replace("h1", "")).unwrap();
    assert!(compare(&rows, &unmarked, 0.1).unwrap().document.to_text().contains("cannot be shown to be unchanged"));
    assert!(compare(&rows, &read(&clean.replace("h1", "h2")).unwrap(), 0.1).is_err());
    let late_mark = with_commas.replace(';', "\t").replace("0,25", "1,250");
    assert_eq!(read(&late_mark).unwrap()[0].solved_in(), Some(1.25));
    let own = read(&clean.replacen("default", "Mine", 1).replace("default", "MINE")).unwrap();
    assert_eq!([&own[0].planner, &own[1].planner], ["Mine"; 2]);
    assert!(compare(&own, &read(&clean.replace("default", "mine")).unwrap(), 0.1).is_ok());

    for (text, line, cause) in [
        (resaved.replace("0.25", "0,25"), 4, "another decimal mark"),
        (clean.replace("0.25", "\"1,250\"").replace("3.5", "3"), 2, "thousands separator"),
        (clean.replace("0.25", "NaN"), 2, "`seconds` cannot be `NaN`"),
        (clean.replace("0.25", ""), 2, "no `seconds`"),
        (clean.replace(",1,timeout", ",0,timeout"), 3, "an earlier row"),
        (clean.replace("outcome", "result"), 1, "no `outcome`"),
    ] {
        let error = read(&text).unwrap_err();
        assert!(error.line() == Some(line) && error.message().contains(cause), "{error}");
    }
}

/// Eight scenes of very different difficulty, five seeds each, with up to 40% of noise either way.
fn noisy_rows(noise_seed: u64, slowdown: f64) -> Vec<Row> {
    let mut rng = tampr_search::Rng::seed_from_u64(noise_seed);
    let row = |index: u64| Row {
        planner: "default".to_owned(),
        scene: format!("family{}/{}.toml", index / 20, index / 5),
        seed: index % 5,
        time_limit: 10.0,
        fingerprint: "h".to_owned(),
        measured: Measurement {
            outcome: Outcome::Solved,
            seconds: Some(slowdown * 1e-3 * f64::from(1 << (index / 5)) * rng.random_range(0.6..1.4)),
            ..Measurement::default()
        },
    };
    (0..40).map(row).collect()
}

#[test]
fn noise_is_no_regression_but_a_real_loss_is() {
    let regresses = |after: &[Row]| compare(&noisy_rows(0, 1.0), after, 0.1).unwrap().has_regression;
    for seed in 1..=20 {
        assert!(!regresses(&noisy_rows(seed, 1.0)) && !regresses(&noisy_rows(seed, 0.5)), "{seed}");
        assert!(regresses(&noisy_rows(seed, 1.6)), "{seed}");
    }
    let with_timeouts = |indices: &[usize]| {
        let mut rows = noisy_rows(1, 1.0);
        indices.iter().for_each(|&index| rows[index].measured.outcome = Outcome::Timeout);
        rows
    };
    assert!(!regresses(&with_timeouts(&[3, 22])));
    assert!(regresses(&with_timeouts(&[0, 1, 2, 3, 4])));
    assert!(regresses(&with_timeouts(&[0, 5, 10, 15, 20, 25, 30])));
}

#[test]
fn a_report_compares_planners_on_the_runs_that_both_solve() {
    let mut rival = noisy_rows(0, 3.0);
    rival.iter_mut().for_each(|row| row.planner = "a|<b>".to_owned());
    rival[0].measured.outcome = Outcome::Timeout;
    rival[1].measured.outcome = Outcome::Unsupported;
    let report = summarize(&[rival, noisy_rows(0, 1.0)].concat(), None);
    let markdown = report.to_markdown("plots");
    assert!(markdown.contains(r"| a\|\<b\> | all | 39 | 1 | 0 | 3.00 (3.00–3.00) |"), "{markdown}");
    assert!(!report.to_html().contains("<b>"));
    let words =
        "default beats a|<b>. Of 39 runs, default solves 39 and a|<b> solves 38. Where both do, default plans 3.00";
    assert!(report.to_text().contains(words), "{markdown}");
}

#[test]
fn a_report_names_a_planner_that_supports_nothing_and_calls_no_tie_a_win() {
    let renamed =
        |name: &str| Vec::from_iter(noisy_rows(0, 1.0).into_iter().map(|row| Row { planner: name.to_owned(), ..row }));
    let mut idle = renamed("idle");
    idle.iter_mut().for_each(|row| row.measured.outcome = Outcome::Unsupported);
    let text = summarize(&[idle, renamed("twin"), renamed("default")].concat(), None).to_text();
    assert!(text.contains("idle supports none of the scenes"), "{text}");
    assert!(text.contains("Neither default nor twin clearly wins"), "{text}");
}
