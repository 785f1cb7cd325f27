use std::path::PathBuf;

use tampr::Scene;
use tampr::acting::{Ending, Episode, Executive, News, Outcomes, Simulation};
use tampr_view::Page;

use crate::options::{Search, check_outputs};
use crate::{Outcome, interruption, say, warn};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file (TOML); its [uncertainty] table says what is hidden and what goes wrong
    scene: PathBuf,
    /// Write a web page that replays the episode in 3D, with what the robot believed
    #[arg(long, value_name = "PAGE", conflicts_with = "episodes")]
    html: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
    /// Run this many episodes, with the seed and those after it, and count the successes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    episodes: Option<u64>,
    /// Give up after this many steps
    #[arg(long, value_name = "N", default_value_t = Executive::DEFAULT_STEP_LIMIT)]
    step_limit: usize,
    /// Never look, but act as though each hidden body were at its likeliest pose
    #[arg(long)]
    assume_likeliest: bool,
    /// Learn from this many other episodes how steps and looks turn out, and take those with the least expected time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    hedge: Option<u32>,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let (scene, cancellation) = (Scene::load(&arguments.scene)?, interruption()?);
    check_outputs(&arguments.html, scene.sources())?;
    let in_scene = |error: tampr::InputError| error.in_file(&arguments.scene);
    let is_cancelled = move || cancellation.is_cancelled();
    let mut executive = Executive::new(&scene)
        .map_err(in_scene)?
        .time_limit(arguments.search.time_limit())
        .step_limit(arguments.step_limit)
        .assume_likeliest(arguments.assume_likeliest)
        .cancel_when(is_cancelled.clone());
    if let Some(episodes) = arguments.hedge {
        let scenes = std::slice::from_ref(&scene);
        let outcomes = Outcomes::learn_until(scenes, episodes as usize, arguments.search.seed, is_cancelled);
        executive = executive.hedging(outcomes.map_err(in_scene)?);
    }
    let play = |seed: u64| {
        let mut world = Simulation::new(&scene, seed).map_err(in_scene)?;
        let episode = executive.clone().seed(seed).run(&mut world);
        Ok::<_, tampr::InputError>((episode, world))
    };

    let Some(count) = arguments.episodes else {
        let (episode, world) = play(arguments.search.seed)?;
        if let Some(output) = &arguments.html {
            let page = |title: &str| Page::of_episode(title, &world.chronicle(&episode));
            crate::view::save_page(output, page, &arguments.scene, scene.sources())?;
        }
        say(&listing(&episode))?;
        return Ok(world.failure(&episode).inspect(|failure| warn(failure)).is_none());
    };
    let (mut played, mut successes) = (0, 0);
    for seed in (0..count).map(|index| arguments.search.seed.wrapping_add(index)) {
        let (episode, world) = play(seed)?;
        match world.failure(&episode) {
            Some(_) if matches!(episode.ending, Ending::Cancelled) => break,
            Some(failure) => say(&format!("seed {seed}: {failure}"))?,
            None => successes += 1,
        }
        played += 1;
    }
    say(&format!("{successes} of {played} episodes reached the goal"))?;
    Ok(successes == count)
}

fn listing(episode: &Episode) -> String {
    let line =
        |title: String, news: &[News]| format!("{}\n", format!("{title:32} {}", News::in_words(news)).trim_end());
    let first =
        Some(&episode.first_news).filter(|news| !news.is_empty()).map(|news| line("     at the start".into(), news));
    let turns = (1..).zip(&episode.turns).map(|(number, turn)| {
        let arm = turn.step.gripper.as_ref().map_or(String::new(), |arm| format!("{arm}: "));
        line(format!("{number:3}. {arm}{}", turn.step.action), &turn.news)
    });
    let (steps, afresh) = (episode.turns.len(), episode.turns.iter().filter(|turn| !turn.keeps_to_plan).count());
    format!(
        "{}Steps: {steps}. Plans made afresh: {afresh}. Planning and proving: {:.1} ms",
        first.into_iter().chain(turns).collect::<String>(),
        1e3 * episode.planning_time()
    )
}
