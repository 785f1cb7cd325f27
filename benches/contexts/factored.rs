//! Every method on a factored simulator.

use std::io::{Write, stdout};
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use tampr::contexts::{Abstraction, Agent, Context, Sampling, Search, Selector, Simulator, Training};
use tampr::learn::Trainer;
use tampr_benches::sized;

use crate::{Outcome, Score, cloned, nearest, report};

const HORIZON: usize = 60;
const LIMBO: f32 = -100.0;
/// How many to train on, and how many others to test on.
const TASKS: usize = 500;

/// A family of tasks, which differ only in the state that they start from.
pub(crate) trait Tasks: Simulator {
    const SAMPLING: Sampling;
    /// The variables that describe a task. A plain policy sees only the others.
    const TASK: &[usize];
    /// The variables whose first values the selector sees.
    const FEATURES: &[usize];

    fn contexts() -> Vec<Context>;
    fn draw(rng: &mut Rng) -> Vec<u32>;
}

/// A state to start from, and the seed of its luck.
type Task = (Vec<u32>, u64);

pub(crate) fn compare<T: Tasks>(title: &str, mut world: T, search: Search) -> Outcome {
    let (mut rng, sizes, began) = (Rng::seed_from_u64(0), world.space().sizes, Instant::now());
    let [training, test] =
        [sized(TASKS, 8); 2].map(|count| Vec::from_iter((0..count).map(|_| (T::draw(&mut rng), rng.random()))));
    let one_hot = |state: &[u32], variables: &[usize]| -> Vec<f32> {
        variables.iter().flat_map(|&at| (0..sizes[at]).map(move |value| f32::from(state[at] == value))).collect()
    };
    let learned = T::contexts().into_iter().map(|context| Abstraction::learn(&mut world, context, T::SAMPLING));
    let learned: Vec<Abstraction> = learned.collect::<Result<_, _>>()?;
    let limbos = T::contexts().into_iter().map(|context| Abstraction::limbo_only(&world, context));
    let limbos: Vec<Abstraction> = limbos.collect::<Result<_, _>>()?;
    let whole = [Abstraction::limbo_only(&world, Context::default())?];
    writeln!(stdout(), "{title}; {} abstractions learned in {:.2} s", learned.len(), began.elapsed().as_secs_f64())?;

    let run = |world: &mut T, abstraction: &Abstraction, (start, seed): &Task, began: Instant| -> Outcome<_> {
        let episode = Agent { search, horizon: HORIZON, seed: *seed }.run(world, abstraction, start)?;
        let seconds = began.elapsed().as_secs_f64();
        Ok((Score { reward: episode.reward, seconds, is_success: episode.is_success }, episode))
    };
    for (method, abstractions) in [("CAMP", &learned[..]), ("limbo only", &limbos), ("pure planning", &whole)] {
        let mut scored = Vec::new();
        for task in &training {
            let mut scores = Vec::new();
            for abstraction in abstractions {
                // To start outside a context, or to have to leave it, is limbo.
                let is_within = abstraction.context().admits(&task.0);
                let episode = is_within.then(|| run(&mut world, abstraction, task, Instant::now())).transpose()?;
                scores.push(
                    episode.filter(|(_, episode)| episode.fallbacks == 0).map(|(score, _)| score.objective() as f32),
                );
            }

            scored.push((one_hot(&task.0, T::FEATURES), scores.into_iter().map(|it| it.unwrap_or(LIMBO)).collect()));
        }
        let selector = Selector::train(
            &scored,
            Training { seed: 0, steps: sized(3 * Trainer::DEFAULT_STEPS, 10), on_step: &mut |_| true },
        )?;
        let mut score = |task: &Task| {
            let (began, choice) = (Instant::now(), selector.select(&one_hot(&task.0, T::FEATURES)));
            Ok(run(&mut world, &abstractions[choice.unwrap_or(0)], task, began)?.0)
        };
        report(method, &test.iter().map(&mut score).collect::<Outcome<Vec<_>>>()?)?;
    }

    let mut solved = Vec::new();
    for task in &training {
        let (score, episode) = run(&mut world, &whole[0], task, Instant::now())?;
        solved.extend(score.is_success.then(|| (task, one_hot(&task.0, T::FEATURES), episode.actions)));
    }
    let transfer = |task: &Task| {
        let (_, _, actions) = &solved[nearest(solved.iter().map(|it| &it.1[..]), &one_hot(&task.0, T::FEATURES))];
        play(&mut world, task, |step, _| actions.get(step).copied())
    };
    report("plan transfer", &test.iter().map(transfer).collect::<Outcome<Vec<_>>>()?)?;
    for (method, unseen) in [("policy", T::TASK), ("task-conditioned policy", &[])] {
        let (seen, count) = (Vec::from_iter((0..sizes.len()).filter(|it| !unseen.contains(it))), world.space().actions);
        let mut examples = Vec::new();
        for (task, _, actions) in &solved {
            play(&mut world, task, |step, state| {
                let taken = *actions.get(step)?;
                examples.push((one_hot(state, &seen), (0..count).map(|it| f32::from(it == taken)).collect()));
                Some(taken)
            })?;
        }
        let policy = cloned(examples);
        let act = |_, state: &[u32]| {
            let scores = policy.predict(&one_hot(state, &seen));
            (0..count).max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
        };
        report(method, &test.iter().map(|task| play(&mut world, task, act)).collect::<Outcome<Vec<_>>>()?)?;
    }
    Ok(())
}

/// An episode with no planning, which meets the luck that an [`Agent`] with the task's seed does.
fn play(
    world: &mut impl Tasks,
    (start, seed): &Task,
    mut act: impl FnMut(usize, &[u32]) -> Option<usize>,
) -> Outcome<Score> {
    let (began, mut state, mut luck) = (Instant::now(), start.clone(), Rng::seed_from_u64(!seed));
    let (mut score, all) = (Score { reward: 0.0, seconds: 0.0, is_success: false }, vec![true; start.len()]);
    for step in 0..HORIZON {
        let Some(action) = act(step, &state) else { break };
        let outcome = world.step(&mut state, action, luck.random(), &all).map_err(|fault| fault.to_string())?;
        (score.reward, score.is_success) = (score.reward + outcome.reward, outcome.reward > 0.0);
        if outcome.is_final {
            break;
        }
    }
    Ok(Score { seconds: began.elapsed().as_secs_f64(), ..score })
}
