use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tampr::operators::{Curve, Explorer, Strategy, load_log, load_simulator};
use tampr_bench::report::{Curves, learning_curves};

use crate::options::{check_outputs, save};
use crate::{Outcome, interruption, say, warn};

/// Every transition is kept, so this bounds the memory.
const MAX_STEPS: i64 = 1_000_000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The domain (PDDL or PPDDL) that acts as the world; the learner sees only its predicates and action signatures
    domain: PathBuf,
    /// The problems that episodes start from; their goals matter only to the curve
    #[arg(value_name = "PROBLEM", required_unless_present = "log")]
    problems: Vec<PathBuf>,
    /// Write the learned domain to this file
    #[arg(short, long, value_name = "LEARNED")]
    output: PathBuf,
    /// Write plain PDDL even for a chancy world, with the likeliest outcome of each action
    #[arg(long)]
    likeliest: bool,
    /// Try this many actions; Ctrl-C keeps what has been learned so far
    #[arg(long, value_name = "N", default_value_t = 200, requires = "problems")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=MAX_STEPS))]
    steps: u32,
    /// The seed of every random choice; the same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How to choose the actions
    #[arg(long, default_value = Strategy::default().name(), requires = "problems")]
    #[arg(value_parser = PossibleValuesParser::new(Strategy::ALL.map(Strategy::name)).try_map(|it| it.parse::<Strategy>()))]
    strategy: Strategy,
    /// Start again from the next problem after this many actions
    #[arg(long, value_name = "N", default_value_t = Explorer::DEFAULT_EPISODE_LENGTH as u32, requires = "problems")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    episode_length: u32,
    /// Measure the learning curve on these problems, in place of those that are explored
    #[arg(long, value_name = "PROBLEM", num_args = 1..)]
    test: Vec<PathBuf>,
    /// Draw the learning curve in this file; it needs a PROBLEM to explore
    #[arg(long, value_name = "SVG", requires = "problems")]
    curve: Option<PathBuf>,
    /// Learn from the transitions in these files first; with no problem, from them alone
    #[arg(long, value_name = "LOG", num_args = 1..)]
    log: Vec<PathBuf>,
    /// Write every transition to this file, as a log
    #[arg(long, value_name = "LOG")]
    record: Option<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let Arguments { domain, problems, output, strategy, test, log, .. } = arguments;
    let inputs = || [domain].into_iter().chain(problems).chain(test).chain(log);
    check_outputs([output].into_iter().chain(&arguments.record).chain(&arguments.curve), inputs())?;
    let tests = if test.is_empty() { problems } else { test };
    let (mut simulator, examiner) = (load_simulator(domain, problems)?, load_simulator(domain, tests)?);
    let in_domain = |error| format!("{}: {error}", domain.display());
    let cancellation = interruption()?;
    let mut explorer = Explorer::new(simulator.vocabulary())
        .map_err(in_domain)?
        .seed(arguments.seed)
        .strategy(*strategy)
        .episode_length(arguments.episode_length as usize)
        .cancel_when(move || cancellation.is_cancelled());
    log.iter().try_for_each(|file| load_log(explorer.learner(), file))?;
    let (logged, steps) = (explorer.learner().transitions(), if problems.is_empty() { 0 } else { arguments.steps });
    let curve = explorer.run(&mut simulator, steps as usize, |model| examiner.score(model)).map_err(in_domain)?;

    let learner = explorer.learner();
    let (count, misses) = (learner.transitions(), learner.misses().map_err(in_domain)?);
    // Where nothing is left to chance, what looks like chance is a rule that the learner cannot express.
    let is_certain = simulator.is_deterministic() && !problems.is_empty();
    let text = if is_certain || arguments.likeliest {
        learner.model().likeliest().to_owned()
    } else {
        learner.model().to_string()
    };
    save(output, &text, inputs())?;
    if let Some(file) = &arguments.record {
        save(file, &learner.log(), inputs())?;
    }
    let title = if test.is_empty() { "training problems" } else { "test problems" };
    if let Some(file) = &arguments.curve {
        let panel = Curves { title: title.to_owned(), runs: vec![vec![curve.points.clone()]], end: count - logged };
        save(file, &learning_curves(&[strategy.name()], &[panel]), inputs())?;
    }
    if !tests.is_empty() {
        say(&table(&curve, title, tests.len()))?;
    }
    let outcome = if text.contains(":probabilistic-effects") { "'s likeliest outcomes match" } else { " predicts" };
    warn(&format!("the learned domain{outcome} {} of {count} transitions", count - misses));
    Ok(true)
}

fn table(curve: &Curve, title: &str, problems: usize) -> String {
    let row = |(interactions, share): &(usize, f64)| {
        format!("\n{interactions:>12}  {:.0} of {problems}", share * problems as f64)
    };
    format!("interactions  {title} solved{}", curve.points.iter().map(row).collect::<String>())
}
