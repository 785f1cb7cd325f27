//! Seeded properties of kinematics and collision checking, on random robots among random obstacles.

use std::fmt::Write;

use parry3d_f64::math::Pose as OraclePose;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr_collision::{BodySet, Checker, Contacts, Form, Obstacles, Pressure, Robot, audit};
use tampr_robot::math::{ALL_LANES, Frame, LANES, Lanes, Pose, Vector, lanes_of, pose};
use tampr_robot::{Base, Config, InverseKinematics, JointKind, Kinematics, Mesh, Model, Part, Shape, interpolate};

use crate::oracle::{self, Shapes};

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn triple(&mut self, low: f64, high: f64) -> [f64; 3] {
        [(); 3].map(|()| self.0.random_range(low..high))
    }

    fn words(&mut self, low: f64, high: f64) -> String {
        self.triple(low, high).map(|value| value.to_string()).join(" ")
    }

    fn origin(&mut self, distance: f64) -> String {
        format!(r#"<origin xyz="{}" rpy="{}"/>"#, self.words(-distance, distance), self.words(-3.0, 3.0))
    }

    /// A branching robot with every kind of joint and shape.
    fn model(&mut self) -> Model {
        let mut urdf = String::from(r#"<robot name="random"><link name="0"/>"#);
        for link in 1..=7 {
            let [a, b, _] = self.triple(0.01, 0.12);
            let shape = match self.0.random_range(0..7) {
                0 => format!(r#"<box size="{}"/>"#, self.words(0.002, 0.3)),
                1 => format!(r#"<cylinder radius="{}" length="{}"/>"#, a / 2.0, 3.0 * b),
                2 => format!(r#"<sphere radius="{a}"/>"#),
                5 => format!(r#"<capsule radius="{}" length="{b}"/>"#, a / 2.0),
                6 => {
                    (0..self.0.random_range(1..20))
                        .map(|_| {
                            format!(
                                r#"<sphere radius="{}"/></geometry></collision><collision>{}<geometry>"#,
                                a / 4.0,
                                self.origin(0.1)
                            )
                        })
                        .collect::<String>()
                        + r#"<sphere radius="0.01"/>"#
                }
                3 => format!(r#"<mesh filename="wedge.stl" scale="{}"/>"#, self.words(0.05, 0.3)),
                _ => format!(r#"<mesh filename="bridge.obj" scale="{}"/>"#, self.words(0.001, 0.004)),
            };
            let kind = ["revolute", "revolute", "continuous", "prismatic", "fixed"]
                [self.0.random_range(0..if link < 3 { 4 } else { 5 })];
            let mimic = if link == 5 { r#"<mimic joint="2" multiplier="-0.7" offset="0.1"/>"# } else { "" };
            let kind = if link == 2 { "revolute" } else { kind };
            let limit = if kind == "prismatic" { 0.3 } else { 2.5 };
            let parent = if self.0.random_bool(0.8) { link - 1 } else { self.0.random_range(0..link) };
            let (collision, joint, axis) = (self.origin(0.1), self.origin(0.3), self.words(-1.0, 1.0));
            write!(
                urdf,
                r#"<link name="{link}"><collision>{collision}<geometry>{shape}</geometry></collision></link>
                <joint name="{link}" type="{kind}"><parent link="{parent}"/><child link="{link}"/>{joint}{mimic}
                <axis xyz="{axis}"/><limit lower="-{limit}" upper="{limit}"/></joint>"#
            )
            .unwrap();
        }
        let model = Model::parse_urdf(&(urdf + "</robot>"), &crate::repository("tests/scenes")).unwrap();
        let pairs = model.links().iter().skip(1).zip(model.joints());
        let pairs = pairs.map(|(link, joint)| {
            format!(r#"<disable_collisions link1="{}" link2="{}"/>"#, link.name, model.links()[joint.parent].name)
        });
        let srdf = format!("<robot>{}</robot>", pairs.collect::<String>());
        model.parse_srdf(&srdf).unwrap()
    }

    fn obstacle(&mut self) -> Part {
        let [a, b, _] = self.triple(0.02, 0.2);
        let shapes = [
            Shape::Box(self.triple(0.02, 0.5)),
            Shape::Box([0.0016, 1.0, 1.0]),
            Shape::Cylinder { radius: a, length: b },
            Shape::Sphere(a),
            Shape::Capsule { radius: a / 2.0, length: 2.0 * b },
            Shape::Mesh(
                Mesh::load(&crate::repository("tests/scenes/bridge.obj"), self.triple(0.002, 0.01).into())
                    .unwrap()
                    .into(),
            ),
        ];
        Part {
            shape: shapes[self.0.random_range(0..6)].clone(),
            pose: pose(self.triple(-0.9, 0.9), self.triple(-3.0, 3.0)),
        }
    }

    fn config(&mut self, kinematics: &Kinematics) -> Config {
        let spans = kinematics.variables().iter().map(|variable| variable.span_around(0.0));
        spans.map(|[low, high]| self.0.random_range(low..high)).collect()
    }
}

struct Case {
    random: Random,
    oracle: oracle::Robot,
    robot: Robot,
    obstacles: Obstacles,
    all: BodySet,
    shapes: Shapes,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut random = Random(Xoshiro256PlusPlus::seed_from_u64(seed));
        let model = random.model();
        let is_free =
            |&joint: &usize| model.joints()[joint].kind != JointKind::Fixed && model.joints()[joint].mimic.is_none();
        let planned: Vec<usize> = (0..model.joints().len()).filter(is_free).collect();
        let base = if seed.is_multiple_of(3) {
            Base::Mobile { x: [-0.5, 0.5], y: [-0.5, 0.5], rolls: false }
        } else {
            Base::Fixed(Pose::identity())
        };
        let robot = Robot::new(&model, Kinematics::new(&model, base, &planned, &vec![0.0; model.joints().len()]));
        let parts: Vec<Part> = (0..6).map(|_| random.obstacle()).collect();
        let mut forms: Vec<Form> = parts.chunks(1).map(Form::of_parts).collect();
        let mut shapes = oracle::stock_parts(&parts);
        if seed.is_multiple_of(4) {
            let points: Vec<Vector> = (0..30).map(|_| random.triple(-0.9, 0.9).into()).collect();
            forms.push(Form::cloud(
                &Vec::from_iter(points.iter().map(|&it| it.into())),
                &Vec::from_iter(0..points.len() as u32),
                0.01,
            ));
            let balls: Vec<Part> =
                points.iter().map(|&at| Part { shape: Shape::Sphere(0.01), pose: at.into() }).collect();
            shapes.extend(oracle::stock_parts(&balls));
        }
        let obstacles = Obstacles::new(forms.iter().map(|form| form.at(&Pose::identity())).collect());
        Self {
            random,
            oracle: oracle::Robot::of(model),
            robot,
            all: obstacles.set_of(0..forms.len()),
            obstacles,
            shapes,
        }
    }

    /// A checker leaves what no joint can change to this one test.
    fn can_be_clear(&self) -> bool {
        audit::rigid(&self.robot, (&self.obstacles, &self.all)).is_none()
    }

    fn checker(&self) -> Checker<'_> {
        Checker::new(&self.robot, &self.obstacles, self.all.clone())
    }

    fn links(&self, config: &[f64]) -> Vec<OraclePose> {
        let names = self.robot.kinematics().variables().iter().map(|variable| variable.name.as_str());
        self.oracle.links(names.zip(config.iter().copied()).collect())
    }

    fn collides(&self, config: &[f64]) -> bool {
        let links: Vec<_> = self.links(config).into_iter().zip(&self.oracle.shapes).collect();
        let kinematics = self.robot.kinematics();
        (1..links.len()).any(|link| {
            let is_checked = |&other: &usize| {
                other != self.oracle.model.joints()[link - 1].parent
                    && kinematics.link(other).frame != kinematics.link(link).frame
            };
            oracle::touch(links[link], (OraclePose::IDENTITY, &self.shapes))
                || (1..link).filter(is_checked).any(|other| oracle::touch(links[link], links[other]))
        })
    }
}

fn lanes(configs: &[Config]) -> Vec<Lanes> {
    (0..configs[0].len()).map(|joint| Lanes(std::array::from_fn(|lane| configs[lane][joint] as f32))).collect()
}

#[test]
fn kinematics_match_the_textbook_and_keep_within_their_travel_bounds() {
    for mut case in (0..100).map(Case::new) {
        let kinematics = case.robot.kinematics();
        let [from, to] = [(); 2].map(|()| case.random.config(kinematics));
        for (link, expected) in case.links(&from).into_iter().enumerate() {
            assert!(
                oracle::convert(&kinematics.pose(&from, &kinematics.link(link)))
                    .to_mat4()
                    .abs_diff_eq(expected.to_mat4(), 1e-9)
            );
        }
        let [frame, observer] = [(); 2].map(|()| case.random.0.random_range(0..kinematics.frame_count()));
        let point = Vector::from(case.random.triple(-0.3, 0.3));
        let to = interpolate(&from, &to, case.random.0.random::<f64>().powi(3));
        let travel = kinematics
            .levers(frame, point, 0.0, observer)
            .travel(&tampr_robot::Course::pace(&[&from[..], &to[..]], [0.0, 1.0]));
        let at = |fraction: f64| {
            let frames = kinematics.frames(&interpolate(&from, &to, fraction));
            Vector::from(frames[observer].unapply(frames[frame].apply(point.into())))
        };
        for fraction in (1..20).map(|step| f64::from(step) / 20.0) {
            assert!((at(fraction) - at(fraction - 0.05)).norm() <= travel.length * 0.05 + 1e-12);
            assert!((at(fraction) - at(0.0).lerp(&at(1.0), fraction)).norm() <= travel.bulge + 1e-12);
        }
    }
}

#[test]
fn inverse_kinematics_reaches_what_it_says_within_the_limits() {
    let mut solved_count = 0;
    for mut case in (0..60).map(Case::new) {
        let kinematics = case.robot.kinematics();
        let (tool, mut targets) = (kinematics.link(7), Frame::default());
        let target = kinematics.pose(&case.random.config(kinematics), &tool);
        (0..LANES).for_each(|lane| targets.set_lane(lane, &target));
        let mut configs = lanes(&[(); LANES].map(|()| case.random.config(kinematics)));
        let solved = InverseKinematics::new(kinematics, &tool).solve(&targets, &mut configs, LANES, 60);
        solved_count += usize::from(solved != 0);
        for lane in lanes_of(solved) {
            let config: Config = configs.iter().map(|values| f64::from(values.0[lane])).collect();
            let error = kinematics.pose(&config, &tool).inv_mul(&target);
            assert!(error.translation.vector.norm() < 5e-5 && error.rotation.angle() < 2e-4);
            assert!(
                kinematics
                    .variables()
                    .iter()
                    .zip(&config)
                    .all(|(variable, &value)| (variable.clamp(value) - value).abs() < 1e-6)
            );
        }
    }
    assert!(solved_count >= 55, "{solved_count} of 60");
}

/// A mobile robot gets there by gliding from elsewhere.
fn rough_contacts(case: &Case, configs: &[Config; LANES]) -> Contacts {
    let (mut elsewhere, checker) = (configs.clone(), case.checker());
    let offset = if case.robot.kinematics().is_mobile() { [3.0, -7.0] } else { [0.0; 2] };
    elsewhere.iter_mut().for_each(|config| (0..2).for_each(|axis| config[axis] -= offset[axis]));
    checker.rough_contacts(&mut checker.glide(&lanes(&elsewhere)), offset)
}

#[test]
fn batches_agree_with_parry() {
    let mut counts = [0; 2];
    for mut case in (0..300).map(Case::new).filter(Case::can_be_clear) {
        let configs = [(); LANES].map(|()| case.random.config(case.robot.kinematics()));
        let (exact, rough) = (case.checker().contacts(&lanes(&configs), ALL_LANES), rough_contacts(&case, &configs));
        for (lane, config) in configs.iter().enumerate() {
            let (is_free, collides) = (exact.free >> lane & 1 == 1, case.collides(config));
            assert!(
                !(is_free && collides),
                "a collision was missed: {:?}",
                audit::motion(&case.robot, None, (&case.obstacles, &case.all), &Default::default(), [config; 2])
            );
            // parry3d's meshes are hollow, so it misses a small shape wholly inside one.
            counts[usize::from(is_free == collides)] += 1;
            let links = case.links(config).into_iter().zip(&case.oracle.shapes);
            let hits_obstacle = links.into_iter().any(|link| oracle::touch(link, (OraclePose::IDENTITY, &case.shapes)));
            assert!(!(rough.free >> lane & 1 == 1 && hits_obstacle));
        }
    }
    assert!(counts[1] * 200 < counts[0], "{counts:?}");
}

/// Lines that end a hair either side of a first contact, where a loose bound would show.
#[test]
fn proofs_never_pass_a_collision_and_never_invent_one() {
    let (mut proved, mut refuted) = (0, 0);
    for mut case in (0..400).map(Case::new).filter(Case::can_be_clear) {
        let [from, to] = [(); 2].map(|()| case.random.config(case.robot.kinematics()));
        let mut checker = case.checker();
        if audit::motion(&case.robot, None, (&case.obstacles, &checker.solid), &checker.clearance, [&from; 2]).is_some()
        {
            continue;
        }
        let at = |step: i32| interpolate(&from, &to, f64::from(step) / 2000.0);
        let contact = (0..=2000).find(|&step| case.collides(&at(step)));
        for end in contact.map_or(vec![2000], |step| vec![step - 1, step, 2000]) {
            let (end, must_collide) = (at(end), contact.is_some_and(|step| step <= end));
            let fast = !checker.prove(&from, &end);
            let exact =
                audit::motion(&case.robot, None, (&case.obstacles, &checker.solid), &checker.clearance, [&from, &end]);
            assert!(fast == exact.is_some() && (fast || !must_collide));
            // The oracle's samples can miss a graze, but then it must see it where it is pointed out.
            assert!(exact.is_none_or(|hit| must_collide || case.collides(&interpolate(&from, &end, hit.fraction))));
            *(if fast { &mut refuted } else { &mut proved }) += 1;
        }
    }
    assert!(proved > 100 && refuted > 100, "{proved} proved and {refuted} refuted");
}

#[test]
fn proofs_with_a_load_and_a_clearance_agree_with_the_exact_layer() {
    let mut counts = [0; 2];
    for mut case in (0..3000).map(Case::new) {
        let kinematics = case.robot.kinematics();
        let [from, far] = [(); 2].map(|()| case.random.config(kinematics));
        let to = interpolate(&from, &far, case.random.0.random::<f64>().powi(2));
        let (load, distance) = (Form::of_parts(&[case.random.obstacle()]), case.random.0.random_range(0.0..0.05));
        let mut checker = case.checker();
        (checker.load, checker.clearance.distance) = (Some(case.robot.load(&load, &kinematics.link(7))), distance);
        let exact = audit::motion(
            &case.robot,
            checker.load.as_ref(),
            (&case.obstacles, &case.all),
            &checker.clearance,
            [&from, &to],
        );
        assert_eq!(checker.prove(&from, &to), exact.is_none());
        counts[usize::from(exact.is_none())] += 1;
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn relief_is_the_slope_of_the_pressure() {
    const STEP: f64 = 2e-4;
    let (mut agreeing, mut pressed) = (0, 0);
    for seed in 0..60 {
        let Case { mut random, robot, obstacles, all, .. } = Case::new(seed);
        let (mut checker, config) = (Checker::new(&robot, &obstacles, all), random.config(robot.kinematics()));
        let mut press = |joint: usize, change: f64| {
            let (mut config, mut pressure) = (config.clone(), Pressure::default());
            config[joint] += change;
            checker.press(&config, &config, Lanes::splat(0.1), &mut pressure);
            [pressure.squared.0[0] / 2.0, pressure.relief[joint].0[0]].map(f64::from)
        };
        for joint in 0..config.len() {
            let (fall, relief) =
                ((press(joint, -STEP)[0] - press(joint, STEP)[0]) / (2.0 * STEP), press(joint, 0.0)[1]);
            pressed += usize::from(fall.abs() > 1e-3);
            agreeing += usize::from(fall.abs() > 1e-3 && (fall - relief).abs() < 0.05 * fall.abs() + 5e-4);
        }
    }
    // The distance has creases, where no slope is right.
    assert!(pressed > 100 && agreeing * 100 > pressed * 97, "{agreeing} of {pressed}");
}

/// A block on a slide stands 0.3 mm from a plate on another, which go a metre together. One also drifts towards the other.
#[test]
fn solids_that_move_together_are_still_seen_to_drift_into_each_other() {
    let urdf = r#"<robot name="slide"><link name="rail"/>
        <link name="block"><collision><geometry><box size="0.02 0.02 0.02"/></geometry></collision></link>
        <joint name="along" type="prismatic"><parent link="rail"/><child link="block"/><axis xyz="1 0 0"/>
        <limit lower="0" upper="2"/></joint></robot>"#;
    let model = Model::parse_urdf(urdf, ".".as_ref()).unwrap();
    let robot = Robot::new(&model, Kinematics::new(&model, Base::Fixed(Pose::identity()), &[0], &[0.0]));
    let (both, mounting) = robot.with_axis(&Pose::translation(0.0203, 0.0, 0.0), Vector::x(), true, [0.0, 2.0]);
    let obstacles = Obstacles::new(Vec::new());
    let mut checker = Checker::new(&both, &obstacles, obstacles.set_of([]));
    checker.load = Some(both.load(&Form::new(&Shape::Box([0.02; 3]), 0.0), &mounting));
    // In short lines, each proof finds the gap that an earlier one has measured.
    for lines in [1, 50] {
        for (drift, is_clear) in [(0.0, true), (2.9e-4, true), (3.1e-4, false), (-1e-3, true)] {
            let at = |line: u32| [1.0, 1.0 - drift].map(|end| end * f64::from(line) / f64::from(lines));
            assert_eq!((0..lines).all(|line| checker.prove(&at(line), &at(line + 1))), is_clear, "{drift} in {lines}");
        }
    }
}

#[test]
fn a_ray_meets_a_primitive_where_parry_says() {
    use parry3d_f64::query::Ray;
    use tampr_scene::geometry::Primitive;
    let (mut random, mut hits) = (Random(Xoshiro256PlusPlus::seed_from_u64(0)), 0);
    for case in 0..600 {
        let half @ [radius, half_length, _] = random.triple(0.002, 0.03);
        let length = 2.0 * half_length;
        let (primitive, shape) = [
            (Primitive::Box { half: half.into() }, Shape::Box(half.map(|it| 2.0 * it))),
            (Primitive::Cylinder { radius, half_length }, Shape::Cylinder { radius, length }),
            (Primitive::Capsule { radius, half_length }, Shape::Capsule { radius, length }),
        ][case % 3]
            .clone();
        let origin = Vector::from(random.triple(-1.0, 1.0)).normalize() * 0.1;
        let direction = (Vector::from(random.triple(-0.02, 0.02)) - origin).normalize();
        let (pose, stock) = &oracle::stock_parts(&[Part { shape, pose: Pose::identity() }])[0];
        let [from, along] = [origin, direction].map(|it| parry3d_f64::math::Vector::new(it.x, it.y, it.z));
        match (primitive.cast(origin, direction, 0.2), stock.cast_ray(pose, &Ray::new(from, along), 0.2, true)) {
            (Some(own), Some(theirs)) if (own - theirs).abs() < 1e-5 => hits += 1,
            (own, theirs) => assert_eq!(own, theirs, "{primitive:?} from {origin} along {direction}"),
        }
    }
    assert!(hits > 200);
}
