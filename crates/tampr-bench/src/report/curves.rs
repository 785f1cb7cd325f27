//! One plot of a few curves, for results that do not come from a sweep.

use super::chart::{Axis, Chart, Panel, Point, Series, Style};

/// A longer curve is thinned to about this many points.
const MAX_POINTS: usize = 400;

/// Named curves as SVG, on linear axes that start at 0. The first curve is drawn on top.
pub fn plot_curves(title: &str, axes: [&'static str; 2], curves: &[(&str, Vec<[f64; 2]>)]) -> String {
    let series = curves.iter().enumerate().map(|(name, (_, points))| {
        let stride = points.len().div_ceil(MAX_POINTS);
        let kept = points.iter().enumerate().filter(|&(at, _)| at % stride == 0 || at + 1 == points.len());
        Series { name, points: kept.map(|(_, &[x, y])| Point::at(x, y)).collect() }
    });
    let panels = vec![Panel { title: title.to_owned(), series: series.collect() }];
    let names = curves.iter().map(|&(name, _)| name.to_owned()).collect();
    Chart { title: title.to_owned(), style: Style::Lines, axes: axes.map(Axis::Linear), names, panels }.to_svg()
}
