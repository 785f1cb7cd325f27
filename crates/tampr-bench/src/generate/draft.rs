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
    /// Where each robot stands, if there are several.
    pub(super) arms: Vec<Place>,
    /// The predicates and actions of the scene's own domain, if it has one.
    pub(super) domain: Option<&'static str>,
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
    /// Its roll and its pitch.
    tilt: [f64; 2],
    /// More lines of its table.
    keys: Vec<String>,
    /// The body that carries a region, in whose frame it is then placed.
    pub(super) frame: Option<String>,
    /// A jointed body's parts and joint, in place of its shape.
    mechanism: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Table {
    Fixed,
    Jointed,
    Region,
    Movable,
    Pose,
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
    /// Two boxes of one height, each as its size and its centre.
    Joined([([f64; 3], [f64; 3]); 2]),
    Rectangle([f64; 2]),
    /// An open box with walls and a floor of this thickness.
    Tub([f64; 3], f64),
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

    /// The pose that a body of this shape has when it stands at a place and a level.
    pub(super) fn pose(&mut self, name: impl Into<String>, shape: Shape, place: Place, level: f64) -> &mut Entry {
        self.add(Table::Pose, name.into(), shape, place, level)
    }

    /// A body of boxes, each as its size and its centre, whose origin is at a place and a height.
    pub(super) fn jointed(
        &mut self,
        name: String,
        boxes: &[([f64; 3], [f64; 3])],
        (place, level): (Place, f64),
        joint: &str,
    ) {
        let entry = self.add(Table::Jointed, name, Shape::Rectangle([0.0; 2]), place, level);
        (entry.mechanism, entry.color) = (Some(format!("{}\njoint = {joint}", parts(boxes))), Some([0.72, 0.8, 0.88]));
    }

    fn add(&mut self, table: Table, name: String, shape: Shape, place: Place, level: f64) -> &mut Entry {
        let index = self.entries.len();
        let (color, is_stackable, tilt, keys, frame, mechanism) = Default::default();
        self.entries.push(Entry {
            table,
            name,
            shape,
            place,
            level,
            color,
            is_stackable,
            tilt,
            keys,
            frame,
            mechanism,
        });
        &mut self.entries[index]
    }

    /// The scene file, with everything turned about the origin.
    pub(super) fn to_toml(&self, robot: &RobotTable, turn: f64) -> String {
        let world = turned(turn);
        let robot = match self.drive {
            None if self.arms.is_empty() => robot.clone().mounted(turn).to_string(),
            None => {
                let table = |(index, place): (usize, &Place)| {
                    let (place, name) = (world * place, format!("arm{}", index + 1));
                    robot
                        .clone()
                        .mounted(tidy(place.rotation.angle()))
                        .member(name, place.translation.vector.map(tidy).into())
                };
                Vec::from_iter(self.arms.iter().enumerate().map(table)).join("\n")
            }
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
                    .to_string()
            }
        };
        let goal = match &self.goal[..] {
            [only] => format!("\"{only}\""),
            all => format!("\"\"\"\n(and {})\"\"\"", all.join("\n     ")),
        };
        let domain =
            self.domain.map_or(String::new(), |it| format!("domain = \"\"\"\n(define (domain own)\n  {it})\"\"\"\n"));
        let mut text = format!("format = 1\ngoal = {goal}\n{domain}\n{robot}");
        for (table, key) in [
            (Table::Fixed, "fixed"),
            (Table::Jointed, "jointed"),
            (Table::Region, "region"),
            (Table::Movable, "movable"),
            (Table::Pose, "pose"),
        ] {
            let entries = self.entries.iter().filter(|entry| entry.table == table);
            text.extend(entries.map(|entry| format!("\n[[{key}]]\n{}\n", entry.lines(world).join("\n"))));
        }
        text
    }
}

impl Entry {
    /// Rolls and pitches it about its middle, which is then at a `height`.
    pub(super) fn tilted(&mut self, tilt: [f64; 2], height: f64) -> &mut Self {
        (self.tilt, self.level) = (tilt, height - self.shape.height() / 2.0);
        self
    }

    /// Adds a line to its table.
    pub(super) fn key(&mut self, line: impl Into<String>) -> &mut Self {
        self.keys.push(line.into());
        self
    }
    fn lines(&self, world: Place) -> Vec<String> {
        let place = if self.frame.is_some() { self.place } else { world * self.place };
        let position = [place.translation.x, place.translation.y, self.level + self.shape.height() / 2.0];
        let rpy = [self.tilt[0], self.tilt[1], place.rotation.angle()].map(tidy);
        let mut lines = vec![format!("name = {:?}", self.name)];
        lines.extend((self.table != Table::Pose).then(|| self.mechanism.clone().unwrap_or_else(|| self.shape.line())));
        lines.extend(self.frame.as_ref().map(|frame| format!("frame = {frame:?}")));
        lines.push(format!("position = {:?}", position.map(tidy)));
        lines.extend((rpy != [0.0; 3]).then(|| format!("rpy = {rpy:?}")));
        lines.extend(self.color.map(|color| format!("color = {color:?}")));
        lines.extend(self.is_stackable.then(|| "stackable = true".to_owned()));
        lines.extend(self.keys.iter().cloned());
        lines
    }
}

impl Shape {
    /// Two boxes with these spans along x and y, about the middle of the first.
    pub(super) fn joined(spans: [[[f64; 2]; 2]; 2], height: f64) -> Self {
        let middle = |[x, y]: [[f64; 2]; 2]| [x[0].midpoint(x[1]), y[0].midpoint(y[1])];
        Self::Joined(spans.map(|span @ [x, y]| {
            let (own, first) = (middle(span), middle(spans[0]));
            ([x[1] - x[0], y[1] - y[0], height], [own[0] - first[0], own[1] - first[1], 0.0])
        }))
    }

    pub(super) fn height(self) -> f64 {
        match self {
            Self::Box([.., height]) | Self::Ell([.., height]) | Self::Cylinder { height, .. } => height,
            Self::Joined([([.., height], _), _]) | Self::Tub([.., height], _) => height,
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
                parts(&[([x, y / 2.0, z], [0.0, -y / 4.0, 0.0]), ([x / 2.0, y / 2.0, z], [-x / 4.0, y / 4.0, 0.0])])
            }
            Self::Joined(boxes) => parts(&boxes),
            Self::Tub([x, y, z], wall) => {
                let sides = [-0.5, 0.5].map(|side| {
                    [
                        ([x, wall, z - wall], [0.0, side * (y - wall), wall / 2.0]),
                        ([wall, y - 2.0 * wall, z - wall], [side * (x - wall), 0.0, wall / 2.0]),
                    ]
                });
                parts(&[&[([x, y, wall], [0.0, 0.0, (wall - z) / 2.0])], sides.as_flattened()].concat())
            }
        }
    }
}

fn parts(boxes: &[([f64; 3], [f64; 3])]) -> String {
    let part = |(size, centre): &([f64; 3], [f64; 3])| {
        format!("{{ box = {:?}, position = {:?} }}", size.map(tidy), centre.map(tidy))
    };
    format!("parts = [{}]", Vec::from_iter(boxes.iter().map(part)).join(", "))
}

/// Rounds to a hundredth of a millimetre, which is well inside what counts as resting contact.
fn tidy(value: f64) -> f64 {
    (value * 1e5).round() / 1e5 + 0.0
}
