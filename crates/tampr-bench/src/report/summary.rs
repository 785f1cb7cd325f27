//! The tables and plots of one set of results.

use std::collections::HashMap;

use super::chart::{Axis, Chart, Panel, Point, Series, Style};
use super::comparison::{Contrast, Pair};
use super::document::{Block, Document};
use super::statistics::{Estimate, median};
use super::verdict::{duel, omissions};
use super::{by_family, figure, grouped};
use crate::harness::{Outcome, Row};

const TITLE: &str = "Benchmarks";
const MOST_FAILURES_LISTED: usize = 20;
/// A curve of success has no more corners than this.
const MOST_CORNERS: usize = 200;

/// The report of these results, under a `note` on how they were made. Others are compared with the planner `default`, or
/// else with the first by name.
pub fn summarize(rows: &[Row], note: Option<&str>) -> Document {
    let attempts: Vec<&Row> = rows.iter().filter(|row| row.is_attempt()).collect();
    let mut planners: Vec<&str> = grouped(&attempts, |row| &*row.planner).into_keys().collect();
    planners.sort_by_key(|&planner| planner != "default");
    let results = Results { attempts, planners };

    let mut blocks = Vec::from_iter(note.map(|note| Block::Text(note.to_owned())));
    blocks.push(Block::Text(format!(
        "Scenes: {}. Seeds: {}. Time limit: {} s. A run is solved only if its plan passes the check.",
        grouped(rows, |row| &row.scene).len(),
        grouped(rows, |row| row.seed).len(),
        rows.iter().map(|row| row.time_limit).fold(0.0, f64::max),
    )));
    let builds = grouped(rows, |row| row.measured.build.as_deref().unwrap_or("one that was not recorded"));
    if builds.len() > 1 {
        let names = Vec::from_iter(builds.into_keys()).join(", ");
        blocks.push(Block::Text(format!("These results mix different builds of the planner: {names}.")));
    }
    let duels = results.rivals().into_iter().map(|(rival, pairs)| duel([results.planners[0], rival], &pairs));
    blocks.extend(duels.chain(omissions(rows)).map(Block::Text));
    blocks.extend(results.medians());
    blocks.extend(results.contrasts());
    blocks.extend([results.success(), results.cost(), results.scaling()].into_iter().flatten());
    blocks.extend(failures(rows));
    Document { title: TITLE.to_owned(), blocks }
}

/// Whether `text` starts as the web page of a summary does.
pub fn is_summary_page(text: &str) -> bool {
    text.starts_with("<!DOCTYPE html>") && text.contains(&format!("<title>{TITLE} · tampr</title>"))
}

struct Results<'a> {
    attempts: Vec<&'a Row>,
    planners: Vec<&'a str>,
}

impl<'a> Results<'a> {
    /// The runs among `rows` of each planner that has any, with its place in the list.
    fn by_planner(&self, rows: &[&'a Row]) -> Vec<(usize, Vec<&'a Row>)> {
        let place = |row: &&Row| self.planners.iter().position(|&planner| planner == row.planner).unwrap_or(0);
        grouped(rows.iter().copied(), place).into_iter().collect()
    }

    fn medians(&self) -> [Block; 3] {
        let header = ["Family", "Planner", "Solved", "Time (ms)", "Steps", "Length", "Cost (s)"];
        let mut table = vec![header.map(String::from).to_vec()];
        for (family, rows) in by_family(&self.attempts, |row| row.family()) {
            for (planner, rows) in self.by_planner(&rows) {
                let solved = || rows.iter().filter(|row| row.solved_in().is_some()).map(|row| &row.measured);
                let text = |median: Option<Estimate>| median.map(|it| it.to_string()).unwrap_or_default();
                table.push(vec![
                    family.to_owned(),
                    self.planners[planner].to_owned(),
                    format!("{}/{}", solved().count(), rows.len()),
                    text(milliseconds(&rows)),
                    median(solved().filter_map(|it| Some(it.steps? as f64)))
                        .map(|it| it.value.to_string())
                        .unwrap_or_default(),
                    median(solved().filter_map(|it| it.length)).map(|it| figure(it.value)).unwrap_or_default(),
                    text(median(solved().filter_map(|it| it.duration))),
                ]);
            }
        }
        let text = "In brackets are 95% confidence intervals over runs. For time, a run with no plan counts as endless. The \
                    other columns are of solved runs alone. Length is in joint space, and cost is how long the robot takes.";
        [Block::Heading("Medians".to_owned()), Block::Text(text.to_owned()), Block::Table(table)]
    }

    /// Each planner but the first, with its runs beside the first's.
    fn rivals(&self) -> Vec<(&'a str, Vec<Pair<'a>>)> {
        let own = self.attempts.iter().filter(|row| row.planner == self.planners[0]);
        let own: HashMap<_, &Row> = own.map(|&row| ((&row.scene, row.seed), row)).collect();
        let paired = |(planner, rows): (usize, Vec<&'a Row>)| {
            let pairs = rows.into_iter().filter_map(|row| Some([*own.get(&(&row.scene, row.seed))?, row]));
            (self.planners[planner], pairs.collect())
        };
        self.by_planner(&self.attempts).into_iter().skip(1).map(paired).collect()
    }

    fn contrasts(&self) -> Vec<Block> {
        let [reference, _, ..] = self.planners[..] else { return Vec::new() };
        let header = [
            "Planner",
            "Family",
            "Runs",
            &format!("Only {reference} solves"),
            "Only it solves",
            "Time ratio",
            "Cost ratio",
        ];
        let mut table = vec![header.map(String::from).to_vec()];
        for (planner, pairs) in self.rivals() {
            for (family, pairs) in by_family(&pairs, |[row, _]| row.family()) {
                let names = [planner, family].map(String::from);
                table.push(names.into_iter().chain(Contrast::new(&pairs, 0.95).cells()).collect());
            }
        }
        let text = format!(
            "Geometric means over the runs that both solve, with 95% bootstrap intervals. Above 1, {reference} is better."
        );
        vec![Block::Heading(format!("Against {reference}")), Block::Text(text), Block::Table(table)]
    }

    /// A panel for each family, with the points that `plot` makes of each planner's runs in it.
    fn panels(&self, plot: impl Fn(&[&Row]) -> Vec<Point>) -> Vec<Panel> {
        let panel = |(family, rows): (&str, Vec<&'a Row>)| Panel {
            title: family.to_owned(),
            series: self
                .by_planner(&rows)
                .iter()
                .map(|(name, rows)| Series { name: *name, points: plot(rows) })
                .collect(),
        };
        grouped(self.attempts.iter().copied(), |row| row.family()).into_iter().map(panel).collect()
    }

    fn chart(&self, [title, text]: [&str; 2], style: Style, axes: [Axis; 2], panels: Vec<Panel>) -> [Block; 2] {
        let names = self.planners.iter().map(|&name| name.to_owned()).collect();
        let chart = Chart { title: title.to_owned(), style, axes, names, panels };
        let (text, file) = (text.to_owned(), title.to_lowercase().replace(' ', "-") + ".svg");
        [Block::Heading(title.to_owned()), Block::Figure { text, file, svg: chart.to_svg() }]
    }

    fn success(&self) -> [Block; 2] {
        let curve = |rows: &[&Row]| {
            let mut times: Vec<f64> = rows.iter().filter_map(|row| row.solved_in()).collect();
            times.sort_by(f64::total_cmp);
            let corner =
                |(index, time): (usize, &f64)| Point::at(1e3 * time, 100.0 * (index + 1) as f64 / rows.len() as f64);
            times
                .iter()
                .enumerate()
                .rev()
                .step_by(times.len().div_ceil(MOST_CORNERS).max(1))
                .rev()
                .map(corner)
                .collect()
        };
        let words = ["Success against time", "The share of runs that have a plan by each time."];
        self.chart(
            words,
            Style::Steps,
            [Axis::Logarithmic("time (ms)"), Axis::Percent("solved (%)")],
            self.panels(curve),
        )
    }

    fn cost(&self) -> [Block; 2] {
        let rivals = grouped(&self.attempts, |row| &row.scene);
        let scatter = |rows: &[&Row]| {
            let point = |(scene, rows): (&String, Vec<&&Row>)| {
                let time = median(rows.iter().filter_map(|row| row.solved_in()))?.value;
                let typical = median(rows.iter().filter_map(|row| row.cost()))?.value;
                let shortest = rivals.get(scene)?.iter().filter_map(|row| row.cost()).reduce(f64::min)?;
                Some(Point::at(1e3 * time, typical / shortest))
            };
            grouped(rows, |row| &row.scene).into_iter().filter_map(point).collect()
        };
        let words = [
            "Plan cost against time",
            "A point for each scene, at the medians of its solved runs. Cost is over the least that any run found.",
        ];
        self.chart(
            words,
            Style::Dots,
            [Axis::Logarithmic("time (ms)"), Axis::Logarithmic("cost")],
            self.panels(scatter),
        )
    }

    fn scaling(&self) -> [Block; 2] {
        let line = |rows: &[&Row]| {
            let point = |(bodies, rows): (Option<usize>, Vec<&Row>)| {
                let time = milliseconds(&rows).filter(|time| time.value.is_finite())?;
                Some(Point { x: bodies.filter(|&bodies| bodies > 0)? as f64, y: time.value, spread: time.interval })
            };
            grouped(rows.iter().copied(), |row| row.measured.bodies).into_iter().filter_map(point).collect()
        };
        let words = ["Time against bodies", "Medians with 95% intervals. There is no point where half the runs fail."];
        self.chart(
            words,
            Style::Lines,
            [Axis::Logarithmic("movable bodies"), Axis::Logarithmic("time (ms)")],
            self.panels(line),
        )
    }
}

fn milliseconds(rows: &[&Row]) -> Option<Estimate> {
    median(rows.iter().map(|row| row.solved_in().map_or(f64::INFINITY, |seconds| 1e3 * seconds)))
}

/// Defects first, then the default planner's failures.
fn failures(rows: &[Row]) -> Vec<Block> {
    let failed = rows.iter().filter(|row| !matches!(row.measured.outcome, Outcome::Solved | Outcome::Unsupported));
    let groups = grouped(failed, |row| {
        (
            row.is_attempt() && !row.is_defect(),
            row.planner != "default",
            &row.planner,
            row.family(),
            row.measured.outcome,
        )
    });
    if groups.is_empty() {
        return Vec::new();
    }
    let mut table = vec![["Planner", "Outcome", "Runs", "For example"].map(String::from).to_vec()];
    for ((.., planner, _, outcome), rows) in groups.iter().take(MOST_FAILURES_LISTED) {
        let Row { scene, seed, measured, .. } = rows.iter().min_by_key(|row| row.key()).unwrap_or(&rows[0]);
        let example = format!("{scene}, seed {seed}: {}", measured.detail.split("; ").next().unwrap_or_default());
        table.push(vec![(*planner).clone(), outcome.to_string(), rows.len().to_string(), example]);
    }
    let mut blocks = vec![Block::Heading("Runs with no plan".to_owned()), Block::Table(table)];
    blocks
        .extend((groups.len() > MOST_FAILURES_LISTED).then(|| Block::Text("The file of results has more.".to_owned())));
    blocks
}
