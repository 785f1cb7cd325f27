//! Bodies that are put down another way up than they were picked.

use std::f64::consts::{FRAC_PI_2, PI};

use parry3d_f64::math::Vector;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use tampr::{Body, CauseKind, Mesh, Part, Planner, Robot, Scene, Status};

use crate::arrangements::{ARM, table_with, thing};
use crate::planning::picks;
use crate::{cases, checked, edited, generated, oracle, scene, text};

fn on_table(goal: &str, entries: &str, height: f64) -> String {
    let regions =
        [("mat", 0.0), ("tray", 0.35)].map(|(name, y)| thing("region", name, "size = [0.4, 0.3]", [0.5, y, 0.0]));
    table_with(ARM, goal, regions.into_iter().chain([thing("movable", "item", entries, [0.5, 0.0, height])]))
}

/// Where a body's own z axis points at the end, by the oracle.
fn last_z(text: &str, plan: &tampr::Plan, body: &str) -> Vector {
    oracle::end_poses(0.005, text, plan, 5e-4)[body].rotation * Vector::Z
}

#[test]
fn a_lying_can_takes_one_grasp_and_an_upside_down_cube_two() {
    let can = on_table(
        "(up item +z)",
        &format!("cylinder = {{ radius = 0.025, length = 0.14 }}\nrpy = [0, {FRAC_PI_2}, 1]"),
        0.025,
    );
    let cube = on_table(
        "(and (in item tray) (up item +z))",
        &format!("box = [0.05, 0.05, 0.05]\nrpy = [{PI}, 0, 0.3]"),
        0.025,
    );
    for (text, count) in [(can, 1), (cube, 2)] {
        for seed in 0..3 {
            let plan = checked(&scene(&text), seed);
            assert_eq!(picks(&plan).len(), count);
            assert!(last_z(&text, &plan, "item").z > 0.9999);
        }
    }
}

#[test]
fn a_leaning_carton_is_put_down_flat_and_may_not_be_left_tilted() {
    let text = generated("piles", 2, 1);
    let plan = checked(&scene(&text), 0);
    assert!(last_z(&text, &plan, "carton2").z > 0.9999);

    let mut put_back = plan.clone();
    put_back.steps.truncate(1);
    put_back.steps.push(tampr::Step::default());
    put_back.steps[1].release = Some("carton2".to_owned());
    assert!(scene(&text).check(&put_back).unwrap_err().message.contains("still tilted"));
}

#[test]
fn only_a_body_that_may_turn_is_turned() {
    let (entries, goal) = ("box = [0.05, 0.05, 0.14]", "(in item tray)");
    let plan = checked(&scene(&on_table("(and (in item tray) (up item +x))", entries, 0.07)), 0);
    let fault = scene(&on_table(goal, entries, 0.07)).check(&plan).unwrap_err();
    assert!(fault.message.contains("not the same way up"), "{fault}");
    scene(&on_table(goal, &format!("{entries}\nturnable = true"), 0.07)).check(&plan).unwrap();
}

#[test]
fn a_turnable_body_is_stood_up_to_fit() {
    let text = on_table("(in item tray)", "box = [0.14, 0.05, 0.05]\nturnable = true", 0.025);
    let text = text.replace("0.35, 0.0]\nsize = [0.4, 0.3]", "0.35, 0.0]\nsize = [0.08, 0.08]");
    assert!(last_z(&text, &checked(&scene(&text), 0), "item").z.abs() < 1e-3);
}

#[test]
fn a_way_up_that_cannot_be_had_is_named() {
    let ell = "parts = [{ box = [0.2, 0.03, 0.03] }, { box = [0.03, 0.03, 0.2], position = [0.085, 0, 0.115] }]";
    let upright = "box = [0.05, 0.05, 0.1]\nupright = true";
    for (text, words) in
        [(on_table("(up item -z)", ell, 0.015), "cannot stand"), (on_table("(up item -z)", upright, 0.05), "`upright`")]
    {
        let failure = Planner::new().plan(&scene(&text)).unwrap_err();
        assert_eq!((failure.status(), failure.causes()[0].kind), (Status::Impossible, CauseKind::WrongWayUp));
        assert!(failure.reason().contains(words), "{failure}");
    }
    let error = Scene::parse(&on_table("(up item z)", ell, 0.015), ".").unwrap_err();
    assert!(error.to_string().contains("`z` is not an axis"), "{error}");
}

/// A stance is a way up in which the centre of mass is lower than in any that is near.
#[test]
fn the_stances_of_random_meshes_are_the_low_points_of_their_centres_of_mass() {
    for seed in 0..cases(20) {
        let rng = &mut Rng::seed_from_u64(seed);
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
        let corners = corners.map(|corner: [f64; 3]| corner.map(|it| it * rng.random_range(0.02..0.04)));
        let mesh =
            Mesh::new([[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]].map(|face| face.map(|it| corners[it]))).unwrap();
        let body = Body::new("stone", [Part::mesh(mesh)]).at([0.6, 0.0, 0.5]).turnable();
        let scene = Scene::builder(Robot::arm()).movable(body).goal("(and)").build().unwrap();
        let (stone, centre) = (
            &scene.bodies[0],
            tampr_robot::math::Vector::from_fn(|axis, _| corners.iter().map(|it| it[axis] / 4.0).sum()),
        );
        let height = |way: tampr_robot::math::Vector| {
            corners
                .iter()
                .map(|&it| (centre - tampr_robot::math::Vector::from(it)).dot(&way.normalize()))
                .fold(0.0, f64::max)
        };
        assert_eq!(stone.stances().count(), 4, "seed {seed}");
        for way in stone.stances() {
            assert!(
                (0..50).all(|_| height(way + tampr_robot::math::Vector::from_fn(|_, _| rng.random_range(-0.05..0.05)))
                    > height(way))
            );
        }
    }
}

#[test]
fn a_predicate_of_the_users_own_may_be_named_up() {
    let domain = "domain = '(define (domain lift) (:predicates (up)) (:action rise :effect (up)))'\n";
    let plan = checked(&scene(&(domain.to_owned() + &on_table("(up)", "box = [0.05, 0.05, 0.05]", 0.025))), 0);
    assert_eq!(plan.steps[0].action, "(rise)");
}

#[test]
fn the_shipped_scenes_end_the_right_way_up() {
    let mug = text("scenes/mug.toml");
    assert!(last_z(&mug, &checked(&scene(&mug), 0), "mug").z < -0.9999);
    let pallet = scene(&edited(&text("scenes/pallet.toml"), "bin.obj", "../../scenes/bin.obj"));
    assert_eq!(picks(&checked(&pallet, 0)).len(), 6);
}

#[test]
fn two_tools_change_pockets_by_way_of_a_spare_one() {
    let pocket = |name: &str, y: f64| {
        format!(
            r#"{{ name = "{name}", position = [0.5, {y}, 0.08], held_by = ["rack"], approach = {{ direction = [0, 0, -1] }} }},"#
        )
    };
    let tool = |name: &str, y: f64| {
        format!(
            r#"{{ name = "{name}", cylinder = {{ radius = 0.015, length = 0.12 }}, position = [0.5, {y}, 0.08] }},"#
        )
    };
    let text = format!(
        r#"goal = "(and (at worn second) (at fresh first))"
        robot = {{ builtin = "arm" }}
        fixed = [{{ name = "rack", box = [0.08, 0.5, 0.05], position = [0.5, 0, 0.025] }}]
        pose = [{}]
        movable = [{}]"#,
        [pocket("first", -0.15), pocket("second", 0.0), pocket("spare", 0.15)].concat(),
        [tool("worn", -0.15), tool("fresh", 0.0)].concat(),
    );
    let plan = crate::checked(&scene(&text), 0);
    assert!(plan.steps.len() == 6 && plan.steps[1].action.ends_with(" spare)"), "{:?}", plan.steps[1].action);
}

#[test]
fn a_turnable_ball_that_is_taken_from_the_side_is_put_down_from_above() {
    let text = r#"
        goal = "(in ball bottom)"
        robot = { builtin = "arm" }
        fixed = [
          { name = "cubby", position = [0.65, 0, 0.4], parts = [{ box = [0.1, 0.3, 0.01], position = [0, 0, -0.005] }, { box = [0.5, 0.6, 0.01], position = [0.05, 0, 0.115] }] },
          { name = "well", position = [0.1, 0.5, 0.1], parts = [
            { box = [0.01, 0.2, 0.2], position = [0.1, 0, 0] }, { box = [0.01, 0.2, 0.2], position = [-0.1, 0, 0] },
            { box = [0.2, 0.01, 0.2], position = [0, 0.1, 0] }, { box = [0.2, 0.01, 0.2], position = [0, -0.1, 0] },
          ] },
        ]
        region = [{ name = "bottom", size = [0.1, 0.1], position = [0.1, 0.5, 0] }]
        movable = [{ name = "ball", sphere = { radius = 0.03 }, position = [0.62, 0, 0.43], turnable = true }]"#;
    assert_eq!(crate::checked(&scene(text), 0).steps.len(), 2);
}
