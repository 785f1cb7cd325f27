//! Proofs that the parts of a goal cannot hold together.

use std::f64::consts::PI;

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use tampr_plan::{Cause, CauseKind, REGION_GRACE};
use tampr_scene::geometry::{Geometry, Primitive, RigidBody, Turning, way_up};
use tampr_scene::{Atom, Formula, Scene};

/// Parts of the goal that cannot hold together.
pub(crate) fn find(scene: &Scene) -> Option<Cause> {
    let parts = scene.goal.conjuncts();
    let atoms: Vec<Atom> = scene.goal.required().collect();
    let clash = |first: Atom, second: &Formula| {
        let message = format!("{} and {} cannot both hold", Formula::Atom(first).text(scene), second.text(scene));
        Cause::new(CauseKind::Contradiction, message)
    };
    let denied = parts.iter().find_map(|&part| match part {
        Formula::Not(inner) => {
            atoms.iter().find(|&&atom| **inner == Formula::Atom(atom)).map(|&atom| clash(atom, part))
        }
        &Formula::Atom(held @ Atom::Holding { body }) => {
            let excludes = |atom: &&Atom| match **atom {
                Atom::Holding { .. } => **atom != held,
                Atom::On { below, .. } if below == body => true,
                other if other.is_about_load() => other.subject() != Some(body),
                other => other.subject() == Some(body),
            };
            atoms.iter().find(excludes).map(|&atom| clash(atom, part))
        }
        &Formula::Atom(own @ Atom::Up { body, .. }) => {
            let is_other =
                |atom: &&Atom| **atom != own && matches!(**atom, Atom::Up { body: other, .. } if other == body);
            atoms.iter().find(is_other).map(|&atom| clash(atom, part))
        }
        &Formula::Atom(Atom::Open { joint }) => {
            let (model, closed) = (&scene.joints[joint], Atom::Closed { joint });
            // A joint may have so little travel that it is open while it still counts as closed.
            let can_be_both = model.is_closed(model.far_end() / 2.0);
            (atoms.contains(&closed) && !can_be_both).then(|| clash(closed, part))
        }
        _ => None,
    });
    let stacks = atoms.iter().filter_map(|atom| {
        if let &Atom::On { body, below } = atom { (body != below).then_some((body, below)) } else { None }
    });
    let cycle = toposort(&DiGraphMap::<usize, ()>::from_edges(stacks), None).err();
    let cycle = cycle.map(|cycle| {
        let message = format!("`{}` would have to be above itself", scene.bodies[cycle.node_id()].name);
        Cause::new(CauseKind::Contradiction, message).about_body(scene, cycle.node_id())
    });
    let mut flat = (0..scene.regions.len()).filter(|&region| scene.regions[region].drop.is_none());
    denied.or(cycle).or_else(|| flat.find_map(|region| overfull(scene, &atoms, region)))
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
        let mut cause = Cause::new(CauseKind::NoRoom, message).about_region(scene, region);
        cause.bodies = names;
        cause
    })
}

/// The area that an upright box or cylinder is sure to take up, a centimetre above what it stands on.
fn least_footprint(body: &RigidBody) -> f64 {
    let [part] = &body.parts[..] else { return 0.0 };
    let (up, [bottom, top]) = (way_up(&(body.pose * part.pose)).abs(), body.heights(&body.pose));
    match part.geometry {
        _ if body.turning == Turning::Free
            || up.max() < 1.0 - 1e-9
            || top - bottom < 0.012 + 0.04 * body.diameter() =>
        {
            0.0
        }
        Geometry::Primitive(Primitive::Box { half }) => {
            (0..3).filter(|&axis| axis != up.imax()).map(|axis| (2.0 * half[axis] - 0.001).max(0.0)).product()
        }
        Geometry::Primitive(Primitive::Cylinder { radius, .. }) if up.imax() == 2 => {
            PI * (radius - 0.0005).max(0.0).powi(2)
        }
        _ => 0.0,
    }
}
