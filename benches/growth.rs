//! The Rust side of `growth.py`. For each job and scene file on standard input, it prints the seconds that the job took.

#![allow(clippy::print_stdout)]

use std::hint::black_box;
use std::io::stdin;
use std::time::{Duration, Instant};

use tampr::ros::Program;
use tampr::{Experience, Lesson, Plan, Planner, Scene};
use tampr_export::{Recording, to_mjcf};
use tampr_view::Page;

const PERIOD: f64 = 0.01;

fn main() {
    // Under `cargo bench` alone, nobody is asking.
    let Some(output) = std::env::var_os("TAMPR_GROWTH") else { return };
    let planner = || Planner::new().time_limit(Duration::from_secs(60));
    let mut known: Option<(String, Scene, Plan)> = None;
    for line in stdin().lines().map(Result::unwrap) {
        let (job, file) = line.split_once(' ').unwrap();
        known.take_if(|(other, ..)| other != file);
        let (_, scene, plan) = &*known.get_or_insert_with(|| {
            let scene = Scene::load(file).unwrap();
            let plan = planner().plan(&scene).unwrap();
            (file.to_owned(), scene, plan)
        });
        let began = Instant::now();
        match job {
            "load" => drop(black_box(Scene::load(file).unwrap())),
            "plan" => drop(black_box(planner().plan(scene).unwrap())),
            "check" => scene.check(plan).unwrap(),
            "json" => drop(black_box(Plan::from_json(&plan.to_json()).unwrap())),
            "csv" => plan.csv(PERIOD).unwrap().save(&output).unwrap(),
            "ros" => drop(black_box(Program::new(plan, Some(scene), &[]).unwrap().to_json())),
            "mcap" => {
                let recording = Recording::new(plan, Some(scene), PERIOD).unwrap();
                tampr::stream_atomically(&output, |writer| recording.write_to(writer)).unwrap();
            }
            "mjcf" => drop(black_box(to_mjcf(scene))),
            "page" => drop(black_box(Page::new("", scene, Some(plan)).html)),
            "replan" => drop(black_box(planner().replan(&scene.after(plan, 0).unwrap()).unwrap())),
            "library" => Experience::new(scene.robot()).add(Lesson::Plan(scene, plan)).unwrap(),
            _ => panic!("there is no job `{job}`"),
        }
        println!("{}", began.elapsed().as_secs_f64());
    }
}
