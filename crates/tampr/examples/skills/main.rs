//! An arm has three opaque skills: pick, place and stack. It learns their operators by exploring a small workcell, and
//! then reaches stacking and shelf goals in a larger one.
//!
//! The arguments are how many seeds to run, and a strategy. With one seed, the learned domain is shown.

mod layout;
mod workcell;

use std::io::Write;
use std::time::Instant;

use layout::{DEPTH, Layout, tin_name};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::SliceRandom;
use tampr::operators::{Explorer, Fault, Model, Simulator, Skills, Strategy, Vocabulary};
use workcell::Workcell;

const TRAINING: Layout = Layout { lanes: 2, pads: 3, tins: 4 };
const TESTING: Layout = Layout { lanes: 3, pads: 6, tins: 6 };
const STEPS: usize = 300;
const GOALS: u64 = 10;

fn main() -> Result<(), Fault> {
    let mut arguments = std::env::args().skip(1);
    let seeds: u64 = arguments.next().map_or(Ok(1), |word| word.parse())?;
    let strategy = arguments.next().map_or(Ok(Strategy::default()), |word| word.parse())?;
    let mut out = std::io::stdout();
    for seed in 0..seeds {
        let began = Instant::now();
        let model = learn(seed, strategy)?;
        let (learning, began) = (began.elapsed().as_secs_f64(), Instant::now());
        if seeds == 1 {
            writeln!(out, "{model}")?;
        }
        let results: Vec<_> = (0..GOALS).map(|goal| test(&model, GOALS * seed + goal)).collect::<Result<_, _>>()?;
        let (reached, direct) = (results.iter().flatten().count(), results.iter().filter(|&&it| it == Some(0)).count());
        let each = began.elapsed().as_secs_f64() / GOALS as f64;
        writeln!(
            out,
            "seed {seed}: learned in {learning:.1} s; {reached} of {GOALS} goals reached, {direct} by the first plan; \
             {each:.2} s a goal"
        )?;
    }
    Ok(())
}

fn learn(seed: u64, strategy: Strategy) -> Result<Model, Fault> {
    let vocabulary = Vocabulary::parse(include_str!("vocabulary.pddl"))?;
    let (mut explorer, mut workcell) =
        (Explorer::new(&vocabulary)?.seed(seed).strategy(strategy), Workcell::new(TRAINING)?);
    (0..STEPS).try_for_each(|_| explorer.step(&mut workcell))?;
    Ok(explorer.learner().model().clone())
}

/// The surprises on the way to a goal, if it was reached. The motions must then pass the plan checker.
fn test(model: &Model, seed: u64) -> Result<Option<usize>, Fault> {
    let mut workcell = Workcell::new(TESTING)?;
    workcell.reset(seed)?;
    let mut tins: Vec<String> = (0..TESTING.tins).map(tin_name).collect();
    tins.shuffle(&mut Rng::seed_from_u64(!seed));
    let goal = if seed.is_multiple_of(2) {
        let tower =
            |tins: &[String], pad| format!("(in {0} {pad}) (on {1} {0}) (on {2} {1})", tins[0], tins[1], tins[2]);
        format!("(and {} {})", tower(&tins[..3], "pad1"), tower(&tins[3..], "pad2"))
    } else {
        let slots = workcell.spots.iter().take(2 * DEPTH);
        format!(
            "(and {})",
            tins.iter().zip(slots).map(|(tin, it)| format!("(in {tin} {})", it.name)).collect::<String>()
        )
    };
    let execution = Skills::from_model(model).achieve(&mut workcell, &goal)?;
    if execution.is_achieved {
        workcell.check(&goal)?;
    }
    Ok(execution.is_achieved.then_some(execution.surprises))
}

#[test]
fn learns_that_a_blocked_tin_cannot_be_picked_and_reaches_unseen_goals() {
    use tampr::pddl::{Plan, Problem};

    let model = learn(0, Strategy::default()).unwrap();
    let can_pick = |tin: &str| {
        let text = "(define (problem lane) (:objects a b - tin front back - spot) (:goal (and))
            (:init (in a front) (in b back) (shelved front) (shelved back) (before front back) (blocks a b)
                   (clear a) (clear b) (hand-empty)))";
        let plan = Plan::parse(&format!("(pick {tin})")).unwrap();
        plan.validate(model.domain(), &Problem::parse(model.domain(), text).unwrap()).is_ok()
    };
    assert!(can_pick("a") && !can_pick("b"), "{model}");
    assert!((0..2).all(|seed| test(&model, seed).unwrap().is_some()), "{model}");
}
