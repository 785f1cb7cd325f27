//! The Rust side of `calls.py`. For each name on standard input, it makes that call and prints the seconds that one
//! took, and a number from its result, which must be the same from Python.

#![allow(clippy::print_stdout)]

use std::hint::black_box;
use std::io::stdin;
use std::time::Instant;

use tampr::{Body, Planner, Robot, Scene, pddl, pose};

fn main() {
    // Under `cargo bench` alone, nobody is asking.
    let Some(folder) = std::env::var_os("TAMPR_CALLS") else { return };
    let file = |name: &str| format!("{}/../scenes/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    let [shelf, table, namo] = ["shelf", "table", "namo"].map(|name| Scene::load(file(name)).unwrap());
    let plan = Planner::new().plan(&shelf).unwrap();
    let [domain, problem] = ["domain.pddl", "problem.pddl"].map(|name| std::path::Path::new(&folder).join(name));
    let (domain, problem) = pddl::load(domain, problem).unwrap();

    let robot = Robot::arm().prepare().unwrap();
    let wall = [Body::cuboid("wall", [0.4, 0.02, 0.5]).at([0.6, -0.2, 0.25])];
    let (workspace, start) = (robot.among(&wall).unwrap(), robot.start());
    let target = pose([0.5, -0.4, 0.2], [std::f64::consts::PI, 0.0, 0.0]);
    let goal = workspace.reach("tool", target, &start).unwrap().unwrap();
    let turned = |share: f64| start.iter().zip(&goal).map(|(from, to)| from + (to - from) * share).collect();
    let configs: Vec<Vec<f64>> = (0..1000).map(|index| turned(f64::from(index) / 999.0)).collect();

    let call = |name: &str| match name {
        "plan shelf" => Planner::new().plan(&shelf).unwrap().duration(),
        "plan table" => Planner::new().plan(&table).unwrap().duration(),
        "plan namo" => Planner::new().plan(&namo).unwrap().duration(),
        "load" => Scene::load(file("shelf")).unwrap().joints().len() as f64,
        "check" => f64::from(shelf.check(&plan).is_ok()),
        "pddl" => pddl::Solver::new().solve(&domain, &problem).unwrap().cost,
        "path" => Planner::new().path(&workspace, &start, &[&goal]).unwrap().len() as f64,
        "are_clear" => configs.iter().filter(|config| workspace.contact(config).unwrap().is_none()).count() as f64,
        "reach" => workspace.reach("tool", target, &start).unwrap().unwrap().len() as f64,
        "contact" => f64::from(workspace.contact(black_box(&start)).unwrap().is_none()),
        "link_pose" => black_box(robot.link_pose("tool", black_box(&start)).unwrap()).to_matrix().nrows() as f64,
        _ => panic!("there is no call `{name}`"),
    };
    for line in stdin().lines().map(Result::unwrap) {
        let (repeats, name) = line.split_once(' ').unwrap();
        let (repeats, began) = (repeats.parse::<u32>().unwrap(), Instant::now());
        let result = (0..repeats).fold(0.0, |_, _| black_box(call(name)));
        println!("{} {result}", began.elapsed().as_secs_f64() / f64::from(repeats));
    }
}
