//! A grid of small plots as SVG.

use maud::{Markup, html};

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLORS: [&str; 8] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#999999"];
const COLUMNS: usize = 4;
// In pixels.
const PLOT: [f64; 2] = [176.0, 140.0];
const LONE_PLOT: [f64; 2] = [620.0, 300.0];
const GAP: [f64; 2] = [54.0, 65.0];
const MARGIN: [f64; 2] = [62.0, 58.0];

pub(super) struct Chart {
    pub(super) title: String,
    pub(super) style: Style,
    pub(super) axes: [Axis; 2],
    /// The legend.
    pub(super) names: Vec<String>,
    pub(super) panels: Vec<Panel>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// A staircase that rises from the bottom and runs on to the right edge.
    Steps,
    Lines,
    Dots,
}

#[derive(Clone, Copy)]
pub(super) enum Axis {
    Linear(&'static str),
    Logarithmic(&'static str),
    Percent(&'static str),
}

pub(super) struct Panel {
    pub(super) title: String,
    pub(super) series: Vec<Series>,
}

pub(super) struct Series {
    /// Its place in the legend.
    pub(super) name: usize,
    pub(super) points: Vec<Point>,
}

pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
    /// The ends of a vertical whisker.
    pub(super) spread: Option<[f64; 2]>,
}

impl Point {
    pub(super) fn at(x: f64, y: f64) -> Self {
        Self { x, y, spread: None }
    }
}

const FONTS: &str = "Inter, system-ui, sans-serif";

/// Whether `text` starts as the SVG of a chart does.
pub fn is_chart(text: &str) -> bool {
    let tag = text.split('>').next().unwrap_or_default();
    tag.starts_with("<svg xmlns=") && tag.contains(&format!(r#"role="img" font-family="{FONTS}""#))
}

impl Chart {
    pub(super) fn to_svg(&self) -> String {
        let plot = if self.panels.len() == 1 { LONE_PLOT } else { PLOT };
        let cell = [0, 1].map(|axis| plot[axis] + GAP[axis]);
        let (columns, rows) = (self.panels.len().clamp(1, COLUMNS), self.panels.len().div_ceil(COLUMNS));
        let legend: Vec<f64> = self.names.iter().map(|name| 40.0 + 7.0 * name.chars().count() as f64).collect();
        let width = (MARGIN[0] + columns as f64 * cell[0] - 35.0).max(MARGIN[0] + legend.iter().sum::<f64>());
        let height = MARGIN[1] + rows as f64 * cell[1] - 20.0;
        let corner = |index: usize| [index % COLUMNS, index / COLUMNS].map(|count| count as f64);
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width) role="img"
                font-family=(FONTS) font-size="11" fill="#4a5565" {
                title { (self.title) }
                rect width="100%" height="100%" fill="#fff" {}
                @for (index, name) in self.names.iter().enumerate() {
                    @let x = MARGIN[0] + legend[..index].iter().sum::<f64>();
                    rect x=(x) y="11" width="14" height="10" rx="2" fill=(color(index)) {}
                    text x=(x + 20.0) y="20" font-size="12.5" { (name) }
                }
                @for (index, panel) in self.panels.iter().enumerate() {
                    @let [x, y] = [0, 1].map(|axis| MARGIN[axis] + corner(index)[axis] * cell[axis]);
                    g transform={ "translate(" (x) " " (y) ")" } { (self.panel(panel, plot, index % COLUMNS == 0)) }
                }
            }
        };
        svg.into_string()
    }

    fn panel(&self, panel: &Panel, plot: [f64; 2], is_leftmost: bool) -> Markup {
        let points = || panel.series.iter().flat_map(|series| &series.points);
        let across = Scale::new(self.axes[0], points().map(|point| point.x));
        let up =
            Scale::new(self.axes[1], points().flat_map(|point| point.spread.into_iter().flatten().chain([point.y])));
        let pixels = |pixels: f64| (pixels * 10.0).round() / 10.0;
        let (x, y) = (|value| pixels(across.share(value) * plot[0]), |value| pixels((1.0 - up.share(value)) * plot[1]));
        let line = |points: &[Point]| match self.style {
            Style::Steps => {
                let stairs: String = points.iter().map(|point| format!("H{}V{}", x(point.x), y(point.y))).collect();
                format!("M0 {}{stairs}H{}", plot[1], plot[0])
            }
            Style::Lines => points
                .iter()
                .enumerate()
                .map(|(at, it)| format!("{}{} {}", ["M", "L"][at.min(1)], x(it.x), y(it.y)))
                .collect(),
            Style::Dots => String::new(),
        };
        let has_dots = |points: &[Point]| self.style == Style::Dots || self.style == Style::Lines && points.len() <= 60;
        let [across_name, up_name] =
            self.axes.map(|(Axis::Linear(name) | Axis::Logarithmic(name) | Axis::Percent(name))| name);
        html! {
            text y="-10" font-size="12.5" font-weight="600" fill="#1c2430" { (panel.title) }
            @for &tick in &across.ticks {
                path d={ "M" (x(tick)) " 0V" (plot[1]) } stroke="#e3e7ed" {}
                text x=(x(tick)) y=(plot[1] + 15.0) text-anchor="middle" { (tick) }
            }
            @for &tick in &up.ticks {
                path d={ "M0 " (y(tick)) "H" (plot[0]) } stroke="#e3e7ed" {}
                text x="-6" y=(y(tick) + 4.0) text-anchor="end" { (tick) }
            }
            text x=(plot[0] / 2.0) y=(plot[1] + 31.0) text-anchor="middle" { (across_name) }
            @if is_leftmost {
                text transform="rotate(-90)" x=(-plot[1] / 2.0) y="-44" text-anchor="middle" { (up_name) }
            }
            // The first planner is drawn last, on top.
            @for Series { name, points } in panel.series.iter().rev() {
                g stroke=(color(*name)) fill=(color(*name)) {
                    path d=(line(points)) fill="none" stroke-width="1.8" stroke-linejoin="round" {}
                    @for point in points.iter().filter(|_| has_dots(points)) {
                        @if let Some([low, high]) = point.spread {
                            path d={ "M" (x(point.x)) " " (y(low)) "V" (y(high)) } {}
                        }
                        circle cx=(x(point.x)) cy=(y(point.y)) r="2.8" stroke="none" fill-opacity="0.8" {}
                    }
                }
            }
        }
    }
}

fn color(index: usize) -> &'static str {
    COLORS[index % COLORS.len()]
}

/// An axis that runs from its first tick to its last.
struct Scale {
    axis: Axis,
    ticks: Vec<f64>,
}

impl Scale {
    /// The finest round numbers that take in the values with few ticks.
    fn new(axis: Axis, values: impl Iterator<Item = f64>) -> Self {
        if let Axis::Percent(_) = axis {
            return Self { axis, ticks: vec![0.0, 25.0, 50.0, 75.0, 100.0] };
        }
        if let Axis::Linear(_) = axis {
            let high = values.filter(|value| value.is_finite()).fold(1e-9, f64::max);
            let power = high.log10().floor() - 1.0;
            let tick = |steps: u32| format!("{steps}e{power}").parse().unwrap_or(high);
            let step = [2, 5, 10].into_iter().find(|step| tick(8 * step) >= high).unwrap_or(20);
            let last = (1..8).find(|count| tick(count * step) >= high * (1.0 - 1e-9)).unwrap_or(8);
            return Self { axis, ticks: (0..=last).map(|count| tick(count * step)).collect() };
        }
        let values: Vec<f64> = values.filter(|value| value.is_finite()).map(|value| value.clamp(1e-3, 1e8)).collect();
        let [low, high] = [f64::min, f64::max].map(|extreme| values.iter().copied().reduce(extreme).unwrap_or(1.0));
        let ladder = |rungs: &[u32], decades: usize| {
            let powers = (-6..=12).step_by(decades);
            let all: Vec<f64> = powers
                .flat_map(|power| rungs.iter().flat_map(move |rung| format!("{rung}e{}", power - 1).parse()))
                .collect();
            let first = all.partition_point(|&tick| tick <= low) - 1;
            all[first..=all.partition_point(|&tick| tick < high).max(first + 1)].to_vec()
        };
        let ladders = [(&[10, 15, 20, 30, 50, 70][..], 1), (&[10, 20, 50], 1), (&[10], 1), (&[10], 2)];
        let fitting = ladders.into_iter().map(|(rungs, decades)| ladder(rungs, decades)).find(|ticks| ticks.len() <= 6);
        Self { axis, ticks: fitting.unwrap_or_else(|| ladder(&[10], 3)) }
    }

    /// How far along a value is, from 0 to 1.
    fn share(&self, value: f64) -> f64 {
        let bend = |value: f64| if let Axis::Logarithmic(_) = self.axis { value.ln() } else { value };
        let [first, last] = [self.ticks[0], self.ticks[self.ticks.len() - 1]].map(bend);
        ((bend(value) - first) / (last - first)).clamp(0.0, 1.0)
    }
}
