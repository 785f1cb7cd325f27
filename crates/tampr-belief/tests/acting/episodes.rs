use tampr_actions::Actions;
use tampr_belief::setting::Setting;
use tampr_belief::{Ending, Episode, News, Observation, Simulation, World, WorldError};
use tampr_plan::{Plan, Step};
use tampr_scene::{Camera, Scene};

use crate::situation_at;

use crate::{HIDDEN, actions, calm, changed, executive, hidden, hide, play};

#[test]
fn the_can_is_delivered_95_times_in_100_and_less_often_if_its_likeliest_pose_is_assumed() {
    let scene = hidden(|_| {});
    let successes = |assumes: bool| {
        let succeeds = |&seed: &u64| {
            let mut world = Simulation::new(&scene, seed).unwrap();
            let episode = executive(&scene, seed).assume_likeliest(assumes).run(&mut world);
            let can = world.pose("can").unwrap().translation;
            let is_in_tray = (can.x - 0.3).abs().max((can.y + 0.55).abs()) <= 0.053 && (can.z - 0.06).abs() < 0.003;
            assert!(is_in_tray || !world.is_success(), "seed {seed}");
            world.failure(&episode).is_none()
        };
        (0..100).filter(succeeds).count()
    };
    let (looking, assuming) = (successes(false), successes(true));
    assert!(looking >= 95 && assuming < looking && assuming > 0, "{looking} and {assuming}");
}

#[test]
fn every_step_is_clear_of_the_believed_bodies_and_of_wherever_the_can_may_well_be() {
    let scene = hidden(|_| {});
    let (setting, mut fogged) = (Setting::new(&scene), 0);
    for seed in 0..12 {
        let (episode, _) = play(&scene, seed);
        for (turn, before) in episode.turns.iter().zip(episode.chronicle().entries) {
            let likely = before.particles.iter().filter(|particle| particle.weight > 0.002);
            let fog: Vec<_> = likely.map(|particle| (particle.body, particle.position.into())).collect();
            assert_eq!(setting.fault(&situation_at(&setting, &before), &fog, &turn.step), None, "seed {seed}");
            fogged += usize::from(!fog.is_empty());
        }
    }
    assert!(fogged >= 24);
}

/// Gives back what another world showed, and so has no truth to give away.
struct Recording(Vec<Observation>, Option<Simulation>);

impl World for Recording {
    fn observe(&mut self) -> Result<Observation, WorldError> {
        let Some(world) = &mut self.1 else { return Ok(self.0.remove(0)) };
        self.0.push(world.observe()?);
        Ok(self.0[self.0.len() - 1].clone())
    }

    fn execute(&mut self, step: &Step) -> Result<(), WorldError> {
        self.1.as_mut().map_or(Ok(()), |world| world.execute(step))
    }
}

#[test]
fn the_steps_depend_on_the_observations_alone_and_not_on_the_pose_in_the_file() {
    let (scene, elsewhere) = (hidden(|_| {}), HIDDEN.replace("[0.76, -0.24, 0.36]", "[0.3, 0.6, 0.06]"));
    let steps = |episode: Episode| episode.turns.into_iter().map(|turn| turn.step).collect::<Vec<_>>();
    assert_ne!(elsewhere, HIDDEN);
    for seed in 0..4 {
        let mut world = Recording(Vec::new(), Some(Simulation::new(&scene, seed).unwrap()));
        let live = executive(&scene, seed).run(&mut world);
        let replayed = executive(&changed(&elsewhere, |_| {}), seed).run(&mut Recording(world.0, None));
        assert_eq!(steps(live), steps(replayed));
    }
}

#[test]
fn the_likeliest_place_is_uncovered_first_and_no_box_is_moved_twice() {
    let scene = hidden(calm);
    let mut lengths = Vec::new();
    for seed in 0..12 {
        let (episode, world) = play(&scene, seed);
        let picked: Vec<&str> = episode.turns.iter().filter_map(|turn| turn.step.attach.as_deref()).collect();
        assert!(world.is_success(), "{}", episode.ending);
        assert_eq!(picked[0], "oats");
        assert!((1..picked.len()).all(|at| !picked[..at].contains(&picked[at])), "{picked:?}");
        lengths.push(picked.len());
    }
    assert!(lengths.contains(&2) && lengths.contains(&4), "{lengths:?}");
}

#[test]
fn with_nothing_uncertain_one_plan_is_kept_to_and_its_steps_are_a_valid_plan() {
    for text in [
        include_str!("../../../../scenes/shelf.toml"),
        include_str!("../../../../scenes/namo.toml"),
        include_str!("../../../../scenes/kitchen.toml"),
        include_str!("../../../../scenes/button.toml"),
        include_str!("../../../../scenes/tower.toml"),
    ] {
        let scene = changed(text, |_| {});
        let (episode, world) = play(&scene, 0);
        assert!(world.is_success(), "{}", episode.ending);
        assert!(episode.turns[1..].iter().all(|turn| turn.keeps_to_plan), "{:?}", actions(&episode));
        Actions::default()
            .check(&scene, &Plan::new(scene.joints(), episode.turns.into_iter().map(|turn| turn.step).collect()))
            .unwrap();
    }
}

#[test]
fn a_camera_on_the_wrist_is_carried_to_where_it_sees() {
    let rpy = [0.0, -std::f64::consts::FRAC_PI_2, 0.0];
    let wrist = Camera { link: Some("hand".into()), position: [0.04, 0.0, 0.03], rpy, ..Camera::default() };
    let scene = hidden(|it| {
        calm(it);
        it.cameras = vec![Camera { range: [0.12, 1.0], ..wrist }];
    });
    for seed in 0..4 {
        let (episode, world) = play(&scene, seed);
        assert!(world.is_success(), "{}", episode.ending);
        assert!(episode.turns.iter().any(|turn| turn.step.action == "(look can)" && turn.step.path.len() > 1));
    }
}

#[test]
fn a_mobile_robot_drives_round_walls_to_look() {
    let text = r#"
        goal = "(in parcel dock)"
        robot = { builtin = "mobile-base", base = { x = [-1, 5], y = [-3, 3] } }
        fixed = [
          { name = "screen", box = [0.1, 4.5, 1], position = [2, 0, 0.5] },
          { name = "divider", box = [2, 0.1, 1], position = [3, 0, 0.5] },
        ]
        region = [
          { name = "dock", size = [1, 1], position = [0, 1.5, 0] },
          { name = "north", size = [0.8, 0.8], position = [3.2, 1.2, 0] },
          { name = "south", size = [0.8, 0.8], position = [3.2, -1.2, 0] },
        ]
        movable = [{ name = "parcel", box = [0.3, 0.3, 0.4], position = [0, -2, 0.2] }]
        [uncertainty]
        position_noise = 0.002
        hidden = { parcel = { north = 1, south = 1 } }
        camera = [{ link = "chassis", position = [0.2, 0, 0.4], range = [0.3, 2] }]
    "#;
    let looks = [0, 1, 2, 3].map(|seed| {
        let (episode, world) = play(&Scene::parse(text, ".").unwrap(), seed);
        assert!(world.is_success(), "{}", episode.ending);
        actions(&episode).iter().filter(|action| action.starts_with("(look")).count()
    });
    assert!(looks.iter().all(|&count| count >= 1) && looks.iter().any(|&count| count >= 2), "{looks:?}");
}

#[test]
fn two_hidden_bodies_are_both_found() {
    let text = HIDDEN.replace("(in can tray)", "(and (in can tray) (in jar counter))")
        + "[[movable]]\nname = 'jar'\ncylinder = { radius = 0.025, length = 0.1 }\nposition = [0, 1, 0.05]";
    let scene = changed(&text, |it| {
        calm(it);
        hide(it, "can", &["behind-oats", "behind-rice"]);
        hide(it, "jar", &["behind-tea", "behind-rice"]);
    });
    for seed in [0, 1] {
        let (episode, world) = play(&scene, seed);
        assert!(world.is_success(), "{}", episode.ending);
    }
}

#[test]
fn a_can_that_is_in_none_of_its_places_is_looked_for_elsewhere() {
    let [told, real] = ["behind-oats", "behind-tea"].map(|place| hidden(|it| (calm(it), hide(it, "can", &[place])).1));
    let mut world = Simulation::new(&real, 0).unwrap();
    let episode = executive(&told, 0).run(&mut world);
    assert!(world.is_success(), "{}: {:?}", episode.ending, actions(&episode));
}

#[test]
fn grasps_that_fail_are_tried_again_and_bodies_that_move_are_followed() {
    let scene = hidden(|it| (it.grasp_failure_rate, it.move_rate) = (0.4, 0.4));
    let successes = (0..10).map(|seed| play(&scene, seed)).filter(|(_, world)| world.is_success());
    let news: Vec<Vec<News>> =
        successes.map(|(it, _)| it.turns.into_iter().flat_map(|turn| turn.news).collect()).collect();
    let count = |is_kind: fn(&News) -> bool| news.iter().filter(|news| news.iter().any(is_kind)).count();
    assert!(
        count(|it| matches!(it, News::Fumbled(_))) >= 4 && count(|it| matches!(it, News::Moved(_))) >= 4,
        "{news:?}"
    );
}

#[test]
fn each_way_to_stop_says_why() {
    let (blind, scene) =
        (hidden(|it| it.cameras.iter_mut().for_each(|camera| camera.range = [0.01, 0.02])), hidden(calm));
    let refusal = tampr_belief::Executive::new(&hidden(|it| it.cameras.clear())).err().unwrap();
    assert!(refusal.message().contains("no `camera`"));
    assert!(matches!(play(&blind, 0).0.ending, Ending::NotFound(body) if body == "can"));

    let narrow = changed(&HIDDEN.replace("size = [0.16, 0.16]", "size = [0.03, 0.03]"), calm);
    assert!(play(&narrow, 0).0.ending.to_string().contains("`tray` is too small for `can`"));

    let world = || Simulation::new(&scene, 0).unwrap();
    assert!(matches!(executive(&scene, 0).step_limit(1).run(&mut world()).ending, Ending::OutOfSteps(1)));
    assert!(matches!(executive(&scene, 0).cancel_when(|| true).run(&mut world()).ending, Ending::Cancelled));
    assert!(matches!(executive(&scene, 0).time_limit(Default::default()).run(&mut world()).ending, Ending::NoPlan(_)));
}
