use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use tampr::seeds::{Pick, Sheet, Table};
use tampr_bench::report::plot_curves;

use crate::options::save;
use crate::{Outcome, say, warn};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Print a table's candidates, best first, each with the coverage of the list so far
    Order(Order),
}

#[derive(clap::Args)]
pub(crate) struct Order {
    /// CSV with a header of candidates' names, and a row of 0 and 1, or of scores, for each scene
    table: PathBuf,
    /// CSV with the same names, and one or more rows of what a trial of each costs, such as its time
    #[arg(long, value_name = "FILE")]
    costs: Option<PathBuf>,
    /// Keep only a set that costs at most this much; without --costs, this many candidates
    #[arg(long, value_name = "COST")]
    budget: Option<f64>,
    /// Whether the table's first column holds names; judged from the table by default
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    row_names: Option<bool>,
    /// Write the curve of coverage as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

pub(crate) fn run(Command::Order(arguments): &Command) -> Outcome {
    let Sheet { names, table, left_out, .. } = Sheet::load(&arguments.table, arguments.row_names)?;
    left_out.iter().for_each(|name| warn(&format!("the column `{name}` holds no scores, and is left out")));
    let costs = match &arguments.costs {
        Some(file) => Sheet::load(file, None)?.mean_costs(&names).map_err(|error| error.in_file(file))?,
        None => vec![1.0; names.len()],
    };
    let picks = match arguments.budget {
        Some(budget) => table.select(&costs, budget)?,
        None => table.order_by_cost(&costs)?.collect(),
    };
    let whole =
        if table.is_binary() { table.scenes() as f64 } else { table.coverage(0..names.len()).last().unwrap_or(0.0) };
    let percent = |coverage: f64| if whole > 0.0 { 100.0 * coverage / whole } else { 0.0 };

    if let Some(file) = &arguments.plot {
        let across = if arguments.costs.is_some() { "cost of the list" } else { "length of the list" };
        let svg = plot(&table, &picks, &costs, across, percent);
        save(file, &svg, arguments.costs.iter().chain([&arguments.table]))?;
    }
    if picks.is_empty() {
        warn("no candidate within the budget covers anything");
        return Ok(true);
    }
    let lines = picks.iter().map(|pick| {
        // Scores have the digits of `f32`, and any more would be noise.
        let coverage = if table.is_binary() { pick.coverage.to_string() } else { rounded(pick.coverage) };
        let spent = arguments.costs.as_ref().map(|_| format!("\t{}", rounded(pick.spent))).unwrap_or_default();
        format!("{}\t{coverage}\t{:.1}%{spent}", names[pick.candidate], percent(pick.coverage))
    });
    say(&Vec::from_iter(lines).join("\n"))?;
    Ok(true)
}

/// Six significant digits.
fn rounded(value: f64) -> String {
    format!("{value:.5e}").parse().unwrap_or(value).to_string()
}

/// The coverage of the picks beside that of sorting by mean score, for as long as either rises.
fn plot(table: &Table, picks: &[Pick], costs: &[f64], across: &'static str, percent: impl Fn(f64) -> f64) -> String {
    let greedy: Vec<[f64; 2]> = picks.iter().map(|pick| [pick.spent, percent(pick.coverage)]).collect();
    let (order, mut spent) = (table.order_by_mean(), 0.0);
    let sorted = order.iter().zip(table.coverage(order.iter().copied())).map(|(&candidate, coverage)| {
        spent += costs[candidate];
        [spent, percent(coverage)]
    });
    let allowed = picks.last().map_or(0.0, |last| last.spent * (1.0 + 1e-9));
    let curves = [("greedy", greedy), ("by mean score", sorted.take_while(|point| point[0] <= allowed).collect())];
    let rises = curves.iter().flat_map(|(_, curve)| curve.iter().find(|point| point[1] >= curve[curve.len() - 1][1]));
    let end = rises.map(|point| point[0]).fold(0.0, f64::max);
    let curves = curves.map(|(name, curve)| {
        (name, Vec::from_iter([[0.0; 2]].into_iter().chain(curve).take_while(|point| point[0] <= end)))
    });
    let up = if table.is_binary() { "scenes covered (%)" } else { "share of the whole library's score (%)" };
    plot_curves(&format!("{} candidates in {} scenes", table.candidates(), table.scenes()), [across, up], &curves)
}
