//! A scene as a family lays it out, and its text.

use nalgebra::{Isometry2, Point2};

use super::robot::RobotTable;

/// A position and a heading, seen from above.
pub(super) type Place = Isometry2<f64>;

/// The colour of a body that the goal names, where there is no more to say about it.
pub(super) const RED: [f64; 3] = [0.85, 0.2, 0.15];

pub(super) fn at(x: f64, y: f64) -> Place {
    Place::translation(x, y)
}

pub(super) fn turned(yaw: f64) -> Place {
    Place::rotation(yaw)
}

/// The place at a bearing and a distance from the origin that faces away from it.
pub(super) fn polar(bearing: f64, distance: f64) -> Place {
    turned(bearing) * at(distance, 0.0)
}

/// Colours that neighbours in a series can be told apart by.
pub(super) fn nth_color(index: usize) -> [f64; 3] {
    let hue = index as f64 * 2.4;
    [0.0, 2.1, 4.2].map(|phase| ((0.55 + 0.33 * (hue - phase).cos()) * 100.0).round() / 100.0)
}

#[derive(Default)]
pub(super) struct Draft {
    /// The formulas that must all hold.
    pub(super) goal: Vec<String>,
    /// Where a mobile base starts, and the far corner of its floor.
    pub(super) drive: Option<(Place, [f64; 2])>,
    entries: Vec<Entry>,
}

pub(super) struct Entry {
    table: Table,
    name: String,
    shape: Shape,
    place: Place,
    /// The height of its lowest point.
    level: f64,
    pub(super) color: Option<[f64; 3]>,
    pub(super) is_stackable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Table {
    Fixed,
    Region,
    Movable,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Box([f64; 3]),
    Cylinder {
        diameter: f64,
        height: f64,
    },
    /// A box without one of its quarters.
    Ell([f64; 3]),
    Rectangle([f64; 2]),
}

impl Draft {
    pub(super) fn fixed(&mut self, name: impl Into<String>, size: [f64; 3], place: Place, level: f64) -> &mut Entry {
        self.add(Table::Fixed, name.into(), Shape::Box(size), place, level)
    }

    pub(super) fn region(&mut self, name: impl Into<String>, size: [f64; 2], place: Place, level: f64) -> &mut Entry {
        self.add(Table::Region, name.into(), Shape::Rectangle(size), place, level)
    }

    pub(super) fn movable(&mut self, name: impl Into<String>, shape: Shape, place: Place, level: f64) -> &mut Entry {
        self.add(Table::Movable, name.into(), shape, place, level)
    }

    fn add(&mut self, table: Table, name: String, shape: Shape, place: Place, level: f64) -> &mut Entry {
        let index = self.entries.len();
        self.entries.push(Entry { table, name, shape, place, level, color: None, is_stackable: false });
        &mut self.entries[index]
    }

    /// The scene file, with everything turned about the origin.
    pub(super) fn to_toml(&self, robot: &RobotTable, turn: f64) -> String {
        let world = turned(turn);
        let robot = match self.drive {
            None => robot.clone().mounted(turn),
            Some((start, [x, y])) => {
                let corners = [[0.0, 0.0], [x, 0.0], [0.0, y], [x, y]].map(|corner| world * Point2::from(corner));
                let bounds = [0, 1].map(|axis| {
                    let values = corners.map(|corner| tidy(corner[axis]));
                    [f64::min, f64::max].map(|extreme| values.into_iter().fold(values[0], extreme))
                });
                let start = world * start;
                robot
                    .clone()
                    .driving([start.translation.x, start.translation.y, start.rotation.angle()].map(tidy), bounds)
            }
        };
        let goal = match &self.goal[..] {
            [only] => format!("\"{only}\""),
            all => format!("\"\"\"\n(and {})\"\"\"", all.join("\n     ")),
        };
        let mut text = format!("format = 1\ngoal = {goal}\n\n{robot}");
        for (table, key) in [(Table::Fixed, "fixed"), (Table::Region, "region"), (Table::Movable, "movable")] {
            let entries = self.entries.iter().filter(|entry| entry.table == table);
            text.extend(entries.map(|entry| format!("\n[[{key}]]\n{}\n", entry.lines(world).join("\n"))));
        }
        text
    }
}

impl Entry {
    fn lines(&self, world: Place) -> Vec<String> {
        let place = world * self.place;
        let position = [place.translation.x, place.translation.y, self.level + self.shape.height() / 2.0];
        let yaw = tidy(place.rotation.angle());
        let mut lines = vec![format!("name = {:?}", self.name), self.shape.line()];
        lines.push(format!("position = {:?}", position.map(tidy)));
        lines.extend((yaw != 0.0).then(|| format!("rpy = {:?}", [0.0, 0.0, yaw])));
        lines.extend(self.color.map(|color| format!("color = {color:?}")));
        lines.extend(self.is_stackable.then(|| "stackable = true".to_owned()));
        lines
    }
}

impl Shape {
    pub(super) fn height(self) -> f64 {
        match self {
            Self::Box([.., height]) | Self::Ell([.., height]) | Self::Cylinder { height, .. } => height,
            Self::Rectangle(_) => 0.0,
        }
    }

    fn line(self) -> String {
        match self {
            Self::Box(size) => format!("box = {:?}", size.map(tidy)),
            Self::Rectangle(size) => format!("size = {:?}", size.map(tidy)),
            Self::Cylinder { diameter, height } => {
                format!("cylinder = {{ radius = {:?}, length = {:?} }}", tidy(diameter / 2.0), tidy(height))
            }
            Self::Ell([x, y, z]) => {
                let part = |size: [f64; 3], position: [f64; 3]| {
                    format!("{{ box = {:?}, position = {:?} }}", size.map(tidy), position.map(tidy))
                };
                let back = part([x, y / 2.0, z], [0.0, -y / 4.0, 0.0]);
                format!("parts = [{back}, {}]", part([x / 2.0, y / 2.0, z], [-x / 4.0, y / 4.0, 0.0]))
            }
        }
    }
}

/// Rounds to a hundredth of a millimetre, which is well inside what counts as resting contact.
fn tidy(value: f64) -> f64 {
    (value * 1e5).round() / 1e5 + 0.0
}
