//! Learning curves.

use super::chart::{Axis, Chart, Panel, Point, Series, Style};

/// The learning curves of one plot.
#[derive(Clone, Debug)]
pub struct Curves {
    /// What was learned.
    pub title: String,
    /// For each method, its runs. A run is each share of problems solved, from 0 to 1, after the interactions that it
    /// took.
    pub runs: Vec<Vec<Vec<(usize, f64)>>>,
    /// The interactions in a whole run.
    pub end: usize,
}

/// An SVG with a plot for each of `plots`, and in it the mean of each method's runs.
pub fn learning_curves(methods: &[&str], plots: &[Curves]) -> String {
    let panel = |Curves { title, runs, end }: &Curves| {
        let series = runs.iter().enumerate().map(|(name, runs)| Series { name, points: mean(runs, *end) });
        Panel { title: title.clone(), series: series.collect() }
    };
    let chart = Chart {
        title: "Learning curves".to_owned(),
        style: Style::Steps,
        axes: [Axis::Logarithmic("interactions"), Axis::Percent("solved (%)")],
        names: methods.iter().map(|&name| name.to_owned()).collect(),
        panels: plots.iter().map(panel).collect(),
    };
    chart.to_svg()
}

fn mean(runs: &[Vec<(usize, f64)>], end: usize) -> Vec<Point> {
    let mut times: Vec<usize> = runs.iter().flatten().map(|(time, _)| *time).chain([end]).collect();
    times.sort_unstable();
    times.dedup();
    let point = |time: usize| {
        let shares = runs.iter().filter_map(|run| run.iter().rfind(|(since, _)| *since <= time));
        Point::at(time.max(1) as f64, 100.0 * shares.map(|(_, share)| share).sum::<f64>() / runs.len().max(1) as f64)
    };
    times.into_iter().map(point).collect()
}
