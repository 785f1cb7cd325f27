//! Colours for what the scene and the robot's files leave uncoloured.

use tampr_robot::{Figure, Shape};
use tampr_scene::Scene;

use crate::links::Link;

/// Red, green and blue in sRGB, each from 0 to 1.
pub(crate) type Color = [f64; 3];

const FIXED: Color = [0.8, 0.81, 0.83];
/// Doors and drawers differ from the fixed furniture around them, but do not compete with the movable bodies.
const JOINTED: Color = [0.62, 0.68, 0.77];
/// These are muted, so that the goal's bodies stand out.
const BYSTANDERS: [Color; 5] =
    [[0.87, 0.74, 0.5], [0.56, 0.69, 0.78], [0.62, 0.75, 0.6], [0.74, 0.65, 0.78], [0.85, 0.66, 0.55]];
const WANTED: [Color; 6] = [
    [0.9, 0.45, 0.12],
    [0.13, 0.55, 0.8],
    [0.16, 0.65, 0.42],
    [0.93, 0.73, 0.15],
    [0.6, 0.36, 0.75],
    [0.85, 0.35, 0.55],
];
const SHELL: Color = [0.94, 0.95, 0.96];
const TRIM: Color = [0.16, 0.42, 0.78];
const HAND: Color = [0.27, 0.3, 0.36];

pub(crate) fn of_body(scene: &Scene, index: usize, is_wanted: bool) -> Color {
    scene.bodies[index].color.unwrap_or(match () {
        () if scene.is_fixed(index) => FIXED,
        () if scene.joint_of(index).is_some() => JOINTED,
        () if is_wanted => WANTED[index % WANTED.len()],
        () => BYSTANDERS[index % BYSTANDERS.len()],
    })
}

pub(crate) fn of_region(is_wanted: bool) -> Color {
    if is_wanted { [0.1, 0.64, 0.38] } else { [0.42, 0.55, 0.72] }
}

pub(crate) fn of_link(link: &Link, is_root: bool, figure: &Figure) -> Color {
    match figure {
        _ if is_root => TRIM,
        _ if link.is_in_hand => HAND,
        Figure::Shape(Shape::Sphere(_)) => TRIM,
        _ => SHELL,
    }
}
