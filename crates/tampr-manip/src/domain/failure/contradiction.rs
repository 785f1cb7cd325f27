//! Proofs that the parts of a goal cannot hold together.

use std::f64::consts::PI;

use petgraph::{algo::toposort, graphmap::DiGraphMap};
use tampr_robot::math::Vector;

use super::words::about;
use crate::domain::abstraction::achiever;
use crate::geometry::{Geometry, Primitive};
use crate::rules::{REGION_GRACE, way_up};
use crate::scene::{Atom, Goal};
use crate::witness::Task;
use crate::{Body, Cause, Scene};

/// Whether the goal has no part that is false whatever the robot does.
pub(super) fn has_no_false_part(scene: &Scene) -> bool {
    let is_possible = |literal @ (atom, _)| !matches!(atom, Atom::On { .. }) || achiever(scene, literal).is_some();
    scene.goal != Goal::constant(false) && scene.goal.literals().into_iter().all(is_possible)
}

/// Parts of the goal that cannot hold together.
pub(super) fn find(scene: &Scene) -> Option<Cause> {
    let parts = scene.goal.conjuncts();
    let atoms: Vec<Atom> = scene.goal.required().collect();
    let clash = |first: Atom, second: &Goal| Cause {
        message: format!("{} and {} cannot both hold", Goal::Atom(first).text(scene), second.text(scene)),
        ..Cause::default()
    };
    let denied = parts.iter().find_map(|&part| match part {
        Goal::Not(inner) => atoms.iter().find(|&&atom| **inner == Goal::Atom(atom)).map(|&atom| clash(atom, part)),
        &Goal::Atom(held @ Atom::Holding { body }) => {
            let excludes = |atom: &&Atom| match **atom {
                Atom::Holding { .. } => **atom != held,
                Atom::On { below, .. } if below == body => true,
                other => other.subject() == Some(body),
            };
            atoms.iter().find(excludes).map(|&atom| clash(atom, part))
        }
        _ => None,
    });
    let stacks = atoms.iter().filter_map(|atom| {
        if let &Atom::On { body, below } = atom { (body != below).then_some((body, below)) } else { None }
    });
    let cycle = toposort(&DiGraphMap::<usize, ()>::from_edges(stacks), None).err();
    let cycle = cycle.map(|cycle| {
        about(
            scene,
            Task::Hold(cycle.node_id()),
            format!("`{}` would have to be above itself", scene.bodies[cycle.node_id()].name),
        )
    });
    denied.or(cycle).or_else(|| (0..scene.regions.len()).find_map(|region| overfull(scene, &atoms, region)))
}

/// Whether the bodies that must all stand in a region cover more than its area.
fn overfull(scene: &Scene, atoms: &[Atom], region: usize) -> Option<Cause> {
    let mut bodies: Vec<usize> =
        atoms.iter().filter_map(|&atom| atom.subject().filter(|&body| atom == Atom::In { body, region })).collect();
    bodies.sort_unstable();
    bodies.dedup();
    let (area, size) =
        (bodies.iter().map(|&body| least_footprint(&scene.bodies[body])).sum::<f64>(), scene.regions[region].size);
    (bodies.len() > 1 && area > (size[0] + 2.0 * REGION_GRACE) * (size[1] + 2.0 * REGION_GRACE)).then(|| {
        let names: Vec<String> = bodies.iter().map(|&body| scene.bodies[body].name.clone()).collect();
        let message = format!(
            "`{}` is too small for `{}` together: they cover {:.0}% of it",
            scene.regions[region].name,
            names.join("`, `"),
            100.0 * area / size[0] / size[1]
        );
        Cause { bodies: names, ..about(scene, Task::Enter(region), message) }
    })
}

/// The area that an upright box or cylinder is sure to take up, a centimetre above what it stands on.
fn least_footprint(body: &Body) -> f64 {
    let [part] = &body.parts[..] else { return 0.0 };
    let (up, [bottom, top]) = (way_up(&(body.pose() * part.pose)).abs(), body.span(&body.pose(), Vector::z()));
    match part.geometry {
        _ if up.max() < 1.0 - 1e-9 || top - bottom < 0.012 + 0.04 * body.diameter() => 0.0,
        Geometry::Primitive(Primitive::Box { half }) => {
            (0..3).filter(|&axis| axis != up.imax()).map(|axis| (2.0 * half[axis] - 0.001).max(0.0)).product()
        }
        Geometry::Primitive(Primitive::Cylinder { radius, .. }) if up.imax() == 2 => {
            PI * (radius - 0.0005).max(0.0).powi(2)
        }
        _ => 0.0,
    }
}
