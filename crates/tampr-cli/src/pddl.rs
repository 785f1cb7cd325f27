use std::path::PathBuf;
use std::time::Duration;

use tampr::pddl::{NoPlan, Solution, Solver, TimedPlan, Violation, load, load_timed_plan};

use crate::options::{check_outputs, duration, save, seconds};
use crate::{Outcome, interruption, say, warn};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Find a plan for a PDDL problem
    Solve(Solve),
    /// Say whether a plan solves a PDDL problem, and if not, which step fails and why
    Validate(Validate),
}

#[derive(clap::Args)]
struct Files {
    /// The domain file (PDDL)
    domain: PathBuf,
    /// The problem file (PDDL)
    problem: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct Solve {
    #[command(flatten)]
    files: Files,
    /// Write the plan to this file instead of standard output; without a plan, the file is left alone
    #[arg(short, long, value_name = "PLAN")]
    output: Option<PathBuf>,
    /// Find a cheapest plan
    #[arg(long)]
    optimal: bool,
    /// Go on lowering the cost of the first plan for this long; Ctrl-C keeps the best so far
    #[arg(long, value_name = "SECONDS", value_parser = duration, conflicts_with = "optimal")]
    improve: Option<Duration>,
    /// Give up after this long [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Give up when the ground task and the search hold this much
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(default_value_t = (Solver::DEFAULT_MEMORY_LIMIT >> 20) as u32)]
    memory_limit: u32,
}

#[derive(clap::Args)]
pub(crate) struct Validate {
    #[command(flatten)]
    files: Files,
    /// The plan file, with one `(action object …)` for each step
    plan: PathBuf,
    /// Steps whose times differ by no more than a tenth of this are simultaneous, as with VAL's -t
    #[arg(short, long, value_name = "TIME", value_parser = seconds, default_value_t = TimedPlan::DEFAULT_TOLERANCE)]
    tolerance: f64,
}

pub(crate) fn run(command: &Command) -> Outcome {
    match command {
        Command::Solve(arguments) => solve(arguments),
        Command::Validate(arguments) => validate(arguments),
    }
}

fn solve(arguments: &Solve) -> Outcome {
    let Solve { files, output, .. } = arguments;
    let (domain, problem) = load(&files.domain, &files.problem)?;
    let inputs = [&files.domain, &files.problem];
    check_outputs(output, inputs)?;
    let cancellation = interruption()?;
    let solver = Solver::new()
        .cancel_when(|| cancellation.is_cancelled())
        .optimal(arguments.optimal)
        .improve(arguments.improve.unwrap_or_default())
        .time_limit(arguments.time_limit.unwrap_or(Duration::MAX))
        .memory_limit((arguments.memory_limit as usize).saturating_mul(1 << 20));
    let solution = match solver.solve(&domain, &problem) {
        Ok(solution) => solution,
        Err(NoPlan::Malformed(cause)) => return Err(format!("{}: {cause}", files.problem.display()).into()),
        Err(failure) => {
            warn(&format!("no plan: {failure}"));
            return Ok(false);
        }
    };
    let measure = if problem.uses_costs { "general" } else { "unit" };
    let text = format!("{}; cost = {} ({measure} cost)", solution.plan, solution.cost);
    match output {
        Some(output) => save(output, &(text + "\n"), inputs)?,
        None => say(&text)?,
    }
    warn(&summary(&solution));
    Ok(true)
}

fn summary(Solution { plan, cost, is_optimal, statistics, .. }: &Solution) -> String {
    let [grounding, search] = [statistics.grounding, statistics.search].map(|time| 1e3 * time.as_secs_f64());
    format!(
        "{} step{}, cost {cost}{}; grounding {grounding:.2} ms, {} operators; \
         search {search:.2} ms, {} states evaluated",
        plan.steps.len(),
        if plan.steps.len() == 1 { "" } else { "s" },
        if *is_optimal { ", optimal" } else { "" },
        statistics.operators,
        statistics.evaluations,
    )
}

fn validate(Validate { files, plan, tolerance }: &Validate) -> Outcome {
    let (domain, problem) = load(&files.domain, &files.problem)?;
    let mut plan = load_timed_plan(plan)?;
    plan.tolerance = *tolerance;
    let verdict = plan.validate(&domain, &problem);
    match &verdict {
        Ok(cost) => say(&format!("valid, cost {cost}"))?,
        Err(Violation::Unchecked(cause)) => return Err(format!("{}: {cause}", files.problem.display()).into()),
        Err(violation) => say(&format!("invalid: {violation}"))?,
    }
    Ok(verdict.is_ok())
}
