//! Every reader gets damaged copies of a good file. It may take one or refuse it, but must not panic or hang.

use std::path::Path;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tampr::operators::{Explorer, Learner, PddlSimulator, load_log};
use tampr::pddl::{self, Domain, Problem};
use tampr::{Body, Experience, Mesh, Plan, Planner, PointCloud, Robot, Scene, seeds, streams};

use crate::{cases, repository, text};

const NUMBERS: [&str; 12] = ["0", "-1", "1", "7", "1e-30", "1e7", "1e300", "nan", "-inf", "4294967295", "-0.0", ""];
const MARKS: [&str; 14] = ["(", ")", "()", "[", "]", "{}", "\"", "\n", ",", "?", "é", "\0", "null", " - "];
/// What a damaged file that loads is given to plan in.
const MOMENT: Duration = Duration::from_millis(5);

/// One to three edits, mostly of whole words, since those get past the syntax.
fn damaged(text: &str, rng: &mut Rng) -> String {
    let is_in_word = |it: char| it.is_alphanumeric() || "_-.?:+".contains(it);
    let characters: Vec<char> = text.chars().collect();
    let mut words: Vec<String> =
        characters.chunk_by(|&a, &b| is_in_word(a) && is_in_word(b)).map(String::from_iter).collect();
    for _ in 0..rng.random_range(1..=3) {
        let [at, other] = [(); 2].map(|()| rng.random_range(0..words.len()));
        let next = |from: usize, is_wanted: &dyn Fn(&str) -> bool| {
            (from..words.len()).find(|&it| is_wanted(&words[it])).unwrap_or(from)
        };
        let number = next(at, &|word| word.parse::<f64>().is_ok());
        let [name, other_name] = [at, other].map(|from| next(from, &|word| word.starts_with(is_in_word)));
        let line = at..next(at, &|word| word == "\n").max(at + 1);
        match rng.random_range(0..10) {
            0..4 => words[number] = NUMBERS.choose(rng).unwrap().to_string(),
            4..6 => words[name] = words[other_name].clone(),
            6 => words[at] = MARKS.choose(rng).unwrap().to_string(),
            7 => words[line].fill(String::new()),
            8 => words[other] = words[line].concat(),
            _ => words[name].clear(),
        }
    }
    words.concat()
}

/// `read` says whether it took the file. It must take the sample, and refuse some of the copies.
fn fuzz(name: &str, sample: &str, read: impl Fn(&Path, &str) -> bool) {
    let folder = tempfile::tempdir().unwrap();
    for mesh in ["bridge.obj", "wedge.stl"] {
        std::fs::copy(repository("tests/scenes").join(mesh), folder.path().join(mesh)).unwrap();
    }
    let (file, mut rng) = (folder.path().join(name), Rng::seed_from_u64(0));
    let takes = |text: &str| {
        std::fs::write(&file, text).unwrap();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(&file, text)));
        outcome.unwrap_or_else(|_| panic!("this {name} caused a panic:\n{text}"))
    };
    assert!(takes(sample), "{name}");
    assert!((0..cases(200)).filter(|_| !takes(&damaged(sample, &mut rng))).count() > 0, "{name}");
}

fn plans(scene: Result<Scene, tampr::InputError>) -> bool {
    scene.map(|scene| Planner::new().time_limit(MOMENT).plan(&scene).map(|plan| scene.check(&plan).unwrap())).is_ok()
}

#[test]
fn scenes() {
    for name in ["tests/stored/scene-1.toml", "scenes/button.toml", "scenes/hidden.toml"] {
        fuzz("scene.toml", &text(name), |file, _| plans(Scene::load(file)));
    }
    let kitchen = text("scenes/kitchen.toml");
    fuzz("kitchen.pddl", &text("scenes/kitchen.pddl"), |file, _| plans(Scene::parse(&kitchen, file.parent().unwrap())));
}

#[test]
fn plans_and_experience() {
    let scene = Scene::load(repository("tests/stored/scene-1.toml")).unwrap();
    fuzz("plan.json", &text("tests/stored/plan-1.json"), |file, _| {
        Plan::load(file).map(|plan| (scene.check(&plan), plan.to_csv(1.0), plan.to_ros())).is_ok()
    });
    for name in ["tests/stored/experience-1.json", "tests/stored/networks-1.json", "tests/stored/experience-2.json"] {
        fuzz("experience.json", &text(name), |file, _| {
            let plan =
                |it| Planner::new().time_limit(MOMENT).experience(&it).plan(&scene).map(|it| scene.check(&it).unwrap());
            Experience::load(file, scene.robot()).map(plan).is_ok()
        });
    }
}

#[test]
fn robots() {
    let gantry = text("tests/scenes/gantry.toml");
    fuzz("gantry.urdf", &text("tests/scenes/gantry.urdf"), |file, _| {
        plans(Scene::parse(&gantry, file.parent().unwrap()))
    });
    let srdf = "<robot name='arm'>\n<disable_collisions link1='hand' link2='wrist' reason='Never'/>\n</robot>";
    fuzz("arm.srdf", srdf, |file, _| Robot::arm().with_srdf(file).is_ok());
}

#[test]
fn xacro_and_mjcf() {
    let xacro = r#"<robot name="r">
        <xacro:property name="sizes" value="${dict(a=[0.3, 1 / 4], b='0 0 %.1f' % 2)}"/>
        <xacro:macro name="arm" params="n parent:=^|base *limit">
          <link name="l${n}"><collision><geometry><sphere radius="${sizes.a[n - 1] ** 2}"/></geometry></collision></link>
          <joint name="j${n}" type="revolute"><parent link="${parent}"/><child link="l${n}"/>
            <origin xyz="${' '.join([x for x in sizes['b'].split()[0:3:1] if x])}"/><xacro:insert_block name="limit"/></joint>
          <xacro:if value="${n > 1 and n not in range(7, 9)}">
            <xacro:arm n="${n - 1}" parent="l${n}"><xacro:insert_block name="limit"/></xacro:arm>
          </xacro:if>
        </xacro:macro>
        <link name="base"/><xacro:arm n="2"><limit lower="${-pi}" upper="$(optenv TAMPR_UNSET 1)"/></xacro:arm></robot>"#;
    fuzz("arm.xacro", xacro, |file, _| Robot::from_urdf(file).and_then(|robot| robot.report(&[])).is_ok());
    let scene = "goal = '(in cube tray)'\nmjcf = 'cell.xml'
        robot = { urdf = 'cell.xml', gripper = { kind = 'contact', link = 'palm', approach = '-z' }, start = { x = 0 }, locked = { left = 0.03 } }";
    fuzz("cell.xml", &text("tests/scenes/cell.xml"), |file, _| {
        Robot::from_urdf(file).and_then(|robot| robot.report(&[])).is_ok()
            && plans(Scene::parse(scene, file.parent().unwrap()))
    });
}

#[test]
fn meshes_and_clouds() {
    let robot = Robot::arm().prepare().unwrap();
    let touch = |body: Body| drop(robot.among(&[body]).map(|workspace| workspace.contact(&robot.start())));
    for name in ["bridge.obj", "wedge.stl", "tents.dae", "spikes.gltf", "arrow.ply"] {
        fuzz(name, &text(&format!("tests/scenes/{name}")), |file, _| {
            Mesh::load(file, [1.0; 3]).map(|it| touch(Body::mesh("it", it))).is_ok()
        });
    }
    let ply =
        "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
    let pcd =
        "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 2\nHEIGHT 1\nPOINTS 2\nDATA ascii\n";
    let binary = [ply.replace("ascii", "binary_little_endian"), pcd.replace("ascii", "binary")];
    for (name, header) in [("cloud.ply", ply), ("cloud.pcd", pcd), ("cloud.ply", &binary[0]), ("cloud.pcd", &binary[1])]
    {
        fuzz(name, &format!("{header}0.1 0.2 0.3\n0.4 0.5 0.6\n"), |file, _| {
            PointCloud::load(file, 0.01).map(|it| touch(Body::cloud("it", it))).is_ok()
        });
    }
}

#[test]
fn pddl_and_logs() {
    let [domain, problem] =
        ["domain", "train-1"].map(|it| text(&format!("crates/tampr-operators/domains/blocks/{it}.pddl")));
    let solve = |domain: &str, problem: &str| {
        let domain = Domain::parse(domain).ok()?;
        let problem = Problem::parse(&domain, problem).ok()?;
        let solution = pddl::Solver::new().time_limit(MOMENT).solve(&domain, &problem);
        Some(solution.map(|solution| solution.plan.validate(&domain, &problem).unwrap()))
    };
    fuzz("domain.pddl", &domain, |_, domain| solve(domain, &problem).is_some());
    fuzz("problem.pddl", &problem, |_, problem| solve(&domain, problem).is_some());
    let parsed = Domain::parse(&domain).unwrap();
    fuzz("plan.txt", "(pick-up a)\n(stack a b)\n; cost = 2\n", |_, plan| {
        pddl::Plan::parse(plan).map(|plan| plan.validate(&parsed, &Problem::parse(&parsed, &problem).unwrap())).is_ok()
    });
    let chancy =
        ["domain", "train-1"].map(|it| text(&format!("crates/tampr-operators/domains/exploding-blocks/{it}.pddl")));
    fuzz("domain.ppddl", &chancy[0], |_, domain| {
        let explore = |mut world: PddlSimulator| {
            world.add_problem(&chancy[1]).ok()?;
            let mut explorer = Explorer::new(world.vocabulary()).ok()?;
            (0..3).try_for_each(|_| explorer.step(&mut world)).ok()
        };
        PddlSimulator::new(domain).map(explore).is_ok()
    });
    let world = PddlSimulator::new(&domain).unwrap();
    fuzz("moves.log", &text("tests/stored/transitions-1.log"), |file, _| {
        let mut learner = Learner::new(world.vocabulary()).unwrap();
        load_log(&mut learner, file).map(|()| learner.model().to_string()).is_ok()
    });
}

#[test]
fn streams_and_tables() {
    let domain = "(define (domain line)\n(:action hop :parameters (?a ?b) :precondition (and (at ?a) (step ?a ?b))
        :effect (and (at ?b) (not (at ?a)) (increase (total-cost) (far ?a ?b)))))";
    let declared = "(define (stream line)\n(:stream next :inputs (?a) :domain (spot ?a) :fluents (at) :outputs (?b) :certified (step ?a ?b))
        (:rule :inputs (?a ?b) :domain (link ?a ?b) :certified (spot ?b))\n(:function (far ?a ?b) (and (spot ?a) (spot ?b))))";
    let solve = |domain: &str, declared: &str| {
        let mut problem = streams::Problem::parse(domain, &[declared]).ok()?;
        problem.fact("spot", [0.into()]).fact("at", [0.into()]).goal("(at $0)", [2.into()]);
        problem.sampler("next", |_| (0..3).map(|it| vec![streams::Value::from(it)])).function("far", |_| Ok(1.0));
        Some(streams::Solver::new().time_limit(MOMENT).solve(problem))
    };
    fuzz("domain.pddl", domain, |_, domain| solve(domain, declared).is_some());
    fuzz("stream.pddl", declared, |_, declared| solve(domain, declared).is_some());
    fuzz("table.csv", "scene,top,side,\"low, left\"\na,1,0,0.5\nb,0,1,0.25\nc,1,1,0\n", |file, _| {
        seeds::Sheet::load(file, None).map(|sheet| sheet.table.order().count()).is_ok()
    });
}
