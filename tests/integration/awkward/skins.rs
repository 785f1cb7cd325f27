//! Meshes may rest and slide on things, and no more than that.

use tampr::{Body, Planner, Region, Robot, Scene};

use super::brute::Triangle;
use super::figures::{cuboid, flipped, lathed};
use super::{Config, gimbal, is_refused, mesh};

/// Whether the planner's proofs and the checker, in that order, let a load follow a path.
fn can_carry(load: &[Triangle], obstacle: &Body, path: &[[f64; 3]]) -> [bool; 2] {
    let path: Vec<Config> = path.iter().map(|&[x, y, z]| [x, y, z, 0.0, 0.0]).collect();
    let (robot, load) = (gimbal([], path[0]), Body::mesh("load", mesh(load)));
    let prepared = robot.prepare().unwrap();
    let workspace = prepared.among(std::slice::from_ref(obstacle)).unwrap().carrying("tip", &load).unwrap();
    let is_proved = path.windows(2).all(|line| workspace.contact_between(&line[0], &line[1]).unwrap().is_none());
    [is_proved, !is_refused(robot, Some(&load), obstacle, &path)]
}

fn block() -> Vec<Triangle> {
    cuboid([-0.02, -0.02, 0.0], [0.02, 0.02, 0.08])
}

fn sheet(half: f64) -> Vec<Triangle> {
    cuboid([-half, -half, -1.0], [half, half, 0.0])[10..].to_vec()
}

#[test]
fn any_mesh_slides_on_any_table_and_none_sinks_through_it() {
    let cup = |wall: f64| {
        lathed(&[[0.0, 0.0], [0.03, 0.0], [0.03, 0.08], [0.03 - wall, 0.08], [0.03 - wall, wall], [0.0, wall]], 9)
    };
    let loads = [
        ("block", block()),
        ("flipped block", [&block()[1..], &[flipped(block()[0])]].concat()),
        ("bin", block()[..10].to_vec()),
        ("tube", block()[..8].to_vec()),
        ("sheet", sheet(0.05)),
        ("foil", cuboid([-0.05, -0.05, 0.0], [0.05, 0.05, 2e-5])),
        ("cup", cup(4e-3)),
        ("thin cup", cup(5e-5)),
    ];
    let slab = cuboid([-1.0, -1.0, -0.05], [1.0, 1.0, 0.0]);
    let tables = [
        ("box", Body::cuboid("table", [2.0, 2.0, 0.05]).at([0.0, 0.0, -0.025])),
        ("closed mesh", Body::mesh("table", mesh(&slab))),
        ("sheet", Body::mesh("table", mesh(&sheet(1.0)))),
        ("tray", Body::mesh("table", mesh(&cuboid([-1.0, -1.0, 0.0], [1.0, 1.0, 0.05])[..10]))),
    ];
    for ((load, triangles), (table, body)) in loads.iter().flat_map(|load| tables.iter().map(move |it| (load, it))) {
        let check = |path: &[[f64; 3]], is_clear| {
            assert_eq!(can_carry(triangles, body, path), [is_clear; 2], "{load} on {table}: {path:?}")
        };
        check(&[[0.0; 3], [0.3, 0.1, 0.0], [0.3, 0.1, 0.2]], true);
        check(&[[0.0, 0.0, 0.2], [0.0, 0.0, -0.0012]], false);
        for pause in [1e-5, 0.0, -1e-6, -1e-5, -5e-5, -3e-4] {
            check(&[[0.0, 0.0, 0.2], [0.0, 0.0, pause], [0.0, 0.0, -0.2]], false);
        }
    }
}

#[test]
fn a_wire_does_not_pass_through_a_wire_in_any_number_of_steps() {
    let wire = Body::mesh("wire", mesh(&cuboid([-1e-5, -1.0, -1e-5], [1e-5, 1.0, 1e-5])));
    let load = cuboid([-1e-5, -1e-5, -0.1], [1e-5, 1e-5, 0.1]);
    for pause in [-3e-4, -3e-5, -1e-5, 0.0, 5e-6, 3e-5, 3e-4] {
        assert_eq!(can_carry(&load, &wire, &[[-0.1, 0.0, 0.0], [pause, 0.0, 0.0], [0.1, 0.0, 0.0]]), [false; 2]);
    }
}

#[test]
fn a_peg_leaves_a_hole_that_it_fits_exactly() {
    let socket = lathed(&[[0.0, -0.02], [0.05, -0.02], [0.05, 0.05], [0.02, 0.05], [0.02, 0.0], [0.0, 0.0]], 12);
    let peg = lathed(&[[0.0, 0.0], [0.02, 0.0], [0.02, 0.1], [0.0, 0.1]], 12);
    // Without their last triangles, both are open.
    for cut in [0, 1] {
        let socket = Body::mesh("socket", mesh(&socket[..socket.len() - cut]));
        assert_eq!(can_carry(&peg[..peg.len() - cut], &socket, &[[0.0; 3], [0.0, 0.0, 0.2]]), [true; 2]);
        assert_eq!(can_carry(&peg[..peg.len() - cut], &socket, &[[0.0; 3], [0.002, 0.0, 0.0]]), [false; 2]);
    }
}

#[test]
fn an_open_mesh_that_stands_exactly_on_a_table_is_picked_up() {
    let tables = [
        Body::cuboid("table", [0.6, 0.6, 0.04]).at([0.55, 0.0, -0.02]),
        Body::mesh("table", mesh(&sheet(0.3))).at([0.55, 0.0, 0.0]),
    ];
    for table in tables {
        let builder = Scene::builder(Robot::arm()).fixed(table).goal("(in tin mat)");
        let builder = builder.movable(Body::mesh("tin", mesh(&block()[..10])).at([0.5, -0.15, 0.0]));
        let scene = builder.region(Region::new("mat", [0.2, 0.2]).at([0.5, 0.15, 0.0])).build().unwrap();
        scene.check(&Planner::new().time_limit(std::time::Duration::from_secs(60)).plan(&scene).unwrap()).unwrap();
    }
}
