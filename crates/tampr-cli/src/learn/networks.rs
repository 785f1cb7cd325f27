//! `learn guide` and `learn contexts`, which differ only in what they train.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tampr::learn::{Event, Trainer};
use tampr::{Experience, InputError, Scene};
use tampr_bench::report::plot_curves;

use super::corpus::{Corpus, announce};
use crate::options::{check_outputs, save};
use crate::{Outcome, say, warn};

/// How many points the learning curve has.
const POINTS: usize = 75;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    corpus: Corpus,
    /// How many batches each network learns from
    #[arg(long, value_name = "N", default_value_t = Trainer::DEFAULT_STEPS as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    steps: u32,
    /// Draw the learning curve in this file
    #[arg(long, value_name = "SVG")]
    curve: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct ContextArguments {
    #[command(flatten)]
    common: Arguments,
    /// What a second of planning costs, in seconds of execution
    #[arg(long, value_name = "SECONDS", default_value_t = Trainer::DEFAULT_PRICE, value_parser = price)]
    price: f64,
}

fn price(text: &str) -> Result<f64, String> {
    let price = text.parse().ok().filter(|price| (0.0..=Trainer::MAX_PRICE).contains(price));
    price.ok_or(format!("expected from 0 to {:e} seconds", Trainer::MAX_PRICE))
}

pub(crate) fn guide(arguments: &Arguments) -> Outcome {
    arguments.train(|trainer, scenes| Ok(trainer.guide(scenes)?.into()))
}

pub(crate) fn contexts(ContextArguments { common, price }: &ContextArguments) -> Outcome {
    common.train(|trainer, scenes| Ok(trainer.price(*price).contexts(scenes)?.into()))
}

impl Arguments {
    fn train(&self, train: impl FnOnce(Trainer, &[&Scene]) -> Result<Experience, InputError>) -> Outcome {
        let (corpus, (scenes, files)) = (&self.corpus, self.corpus.load()?);
        let (known, [learned, held_out], [names, _]) =
            (corpus.known(&scenes, &files)?, corpus.split(&scenes), corpus.split(&files));
        // The output may be the experience that it adds to, but the curve may not.
        check_outputs([&corpus.output].into_iter().chain(&self.curve), scenes.iter().flat_map(Scene::sources))?;
        check_outputs(&self.curve, &corpus.experiences.files)?;
        let bar = ProgressBar::new(learned.len() as u64).with_message("Solving").with_finish(ProgressFinish::AndClear);
        bar.set_style(ProgressStyle::with_template("{msg:12} {wide_bar} {pos}/{len}")?);
        let losses: Mutex<Vec<(&str, Vec<f32>)>> = Mutex::default();
        let solved = AtomicUsize::new(0);
        let on_event = |event| match (event, losses.lock().as_deref_mut()) {
            (Event::Trained(network, loss), Ok(losses)) => {
                if losses.last().is_none_or(|(last, _)| *last != network) {
                    losses.push((network, Vec::new()));
                    bar.set_message(network);
                    bar.set_length(self.steps.into());
                    bar.reset();
                }
                losses.last_mut().into_iter().for_each(|(_, losses)| losses.push(loss));
                bar.inc(1);
            }
            (Event::LeftOut(scene), _) => {
                bar.suspend(|| {
                    warn(&format!("{}: left out; `tampr plan` says why it has no plan", names[scene].display()))
                });
                bar.inc(1);
            }
            _ => {
                solved.fetch_add(1, Ordering::Relaxed);
                bar.inc(1);
            }
        };
        let trainer = || corpus.trainer(known.as_ref());
        let trained = train(trainer().steps(self.steps as usize).on_event(on_event), &learned);
        drop(bar);
        let Ok(trained) = trained.map_err(|error| warn(error.message())) else { return Ok(false) };
        let (trained, verdicts) = trainer().vet(trained, &held_out);

        let experience = known.clone().unwrap_or_default().and(trained);
        if !corpus.is_worth_writing(&experience, &verdicts)? {
            return announce(&verdicts, held_out.len()).map(|()| true);
        }
        save(&corpus.output, &experience.to_json(), &files)?;
        let curves = Vec::from_iter(losses.into_inner()?.into_iter().map(|(name, losses)| (name, curve(&losses))));
        let lines =
            curves.iter().map(|(name, it)| format!("\n  {name}: {:.3} to {:.3}", it[0][1], it[it.len() - 1][1]));
        say(&format!(
            "{}: from {} solved scenes of {}, with these losses{}",
            corpus.output.display(),
            solved.into_inner(),
            learned.len(),
            String::from_iter(lines)
        ))?;
        if let Some(file) = &self.curve {
            let share = |points: &[[f64; 2]]| {
                points.iter().map(|[step, loss]| [*step, 100.0 * loss / points[0][1].max(1e-12)]).collect()
            };
            let curves = Vec::from_iter(curves.iter().map(|(name, points)| (*name, share(points))));
            save(file, &plot_curves("Training", ["steps", "loss (% of the first)"], &curves), &files)?;
        }
        announce(&verdicts, held_out.len())?;
        say(&corpus.compare(&scenes, [known.as_ref(), Some(&experience)]))?;
        Ok(true)
    }
}

fn curve(losses: &[f32]) -> Vec<[f64; 2]> {
    let mean = |losses: &[f32]| f64::from(losses.iter().sum::<f32>()) / losses.len() as f64;
    let steps = losses.len().div_ceil(POINTS);
    losses.chunks(steps).enumerate().map(|(at, losses)| [(at * steps) as f64, mean(losses)]).collect()
}
