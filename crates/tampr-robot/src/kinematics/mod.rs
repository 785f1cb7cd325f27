//! The moving frames of a robot, once its planned joints are chosen.
//!
//! Fixed and locked joints are folded away. Frame 0 is the world, and frame `i + 1` turns about, or slides along, its
//! own z axis as axis `i` moves.

mod drift;
mod dynamics;
mod inverse;
mod levers;

use smallvec::SmallVec;

pub use drift::Drift;
pub use dynamics::Dynamics;
pub use inverse::{Freedom, InverseKinematics};
pub use levers::{Levers, Travel};

use crate::math::{Constant, Frame, Lanes, Pose, Real, Vec3, Vector, rotation_onto, wrap_angle};
use crate::{JointKind, Mimic, Model};

/// The joints that a mobile base adds. They come first in a configuration.
pub const BASE_JOINTS: [&str; 3] = ["base_x", "base_y", "base_yaw"];

/// How far, in metres, a differential drive may slide along one line.
const SLIP_GRACE: f64 = 2e-4;

/// A value for each planned joint.
pub type Config = SmallVec<[f64; 12]>;

/// The configuration at `fraction` of the straight line from one to another.
pub fn interpolate(from: &[f64], to: &[f64], fraction: f64) -> Config {
    let mut config = Config::from_slice(from);
    config.iter_mut().zip(to).for_each(|(value, to)| *value += (to - *value) * fraction);
    config
}

/// The configuration on the straight line between two others that is nearest to `point`.
pub fn nearest_on_line(from: &[f64], to: &[f64], point: &[f64]) -> Config {
    let along: f64 = (0..from.len()).map(|joint| (point[joint] - from[joint]) * (to[joint] - from[joint])).sum();
    interpolate(from, to, (along / distance(from, to).powi(2).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
}

/// The Euclidean distance in joint space.
pub fn distance(from: &[f64], to: &[f64]) -> f64 {
    from.iter().zip(to).map(|(from, to)| (to - from).powi(2)).sum::<f64>().sqrt()
}

/// One entry for each joint, from a configuration for each lane.
pub fn config_lanes(mut config: impl FnMut(usize) -> Config) -> Vec<Lanes> {
    let mut lanes = Vec::new();
    for lane in 0..crate::math::LANES {
        let values = config(lane);
        lanes.resize(values.len(), Lanes::default());
        lanes.iter_mut().zip(values).for_each(|(lanes, value)| lanes.0[lane] = value as f32);
    }
    lanes
}

/// How a robot's root link stands in the world.
#[derive(Clone, Copy, Debug)]
pub enum Base {
    /// At this pose.
    Fixed(Pose),
    /// Anywhere on the plane z = 0 within these bounds, with any heading.
    Mobile {
        /// The least and greatest x.
        x: [f64; 2],
        /// The least and greatest y.
        y: [f64; 2],
        /// Whether it has a differential drive: it turns on the spot or rolls along its x axis, and never slides.
        rolls: bool,
    },
}

/// A planned joint.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The joint's name.
    pub name: String,
    /// Its least and greatest value.
    pub limits: [f64; 2],
    /// Whether it has no limits, and a whole turn of it leaves the robot as it was.
    pub is_periodic: bool,
}

/// A pose that is fixed in one of the moving frames.
#[derive(Clone, Copy, Debug)]
pub struct Mounting {
    /// The frame.
    pub frame: usize,
    /// The pose in that frame.
    pub offset: Pose,
}

/// Maps configurations to the poses of a robot's frames.
#[derive(Clone, Debug)]
pub struct Kinematics {
    variables: Vec<Variable>,
    axes: Vec<Axis>,
    links: Vec<Mounting>,
    is_mobile: bool,
    rolls: bool,
}

#[derive(Clone, Debug)]
struct Axis {
    parent: usize,
    origin: Frame<Constant>,
    slides: bool,
    variable: usize,
    multiplier: Constant,
    offset: Constant,
}

impl Axis {
    /// The world pose of the frame that it moves, given that of its parent.
    #[inline(always)]
    fn moved<R: Real>(&self, like: R, parent: &Frame<R::Stored>, config: &[R::Stored]) -> Frame<R::Stored> {
        let origin = self.origin.lift(like);
        let mut frame = if self.parent == 0 { origin } else { parent.lift(like).compose(&origin) };
        let value = like.lift(config[self.variable]).times_plus(like.lift(self.multiplier), like.lift(self.offset));
        if self.slides {
            frame.origin = frame.z.times_plus(value, frame.origin);
        } else {
            let (sine, cosine) = value.sine_cosine();
            (frame.x, frame.y) =
                (frame.x.times_plus(cosine, frame.y * sine), frame.x.times_plus(-sine, frame.y * cosine));
        }
        frame.store()
    }
}

impl Kinematics {
    /// Plans the joints `planned`, in that order after a mobile base's. The others stay at their `values`, which has
    /// an entry for each joint of the model.
    pub fn new(model: &Model, base: Base, planned: &[usize], values: &[f64]) -> Self {
        let is_mobile = matches!(base, Base::Mobile { .. });
        let mut kinematics = Self {
            variables: Vec::new(),
            axes: Vec::new(),
            links: Vec::new(),
            is_mobile,
            rolls: matches!(base, Base::Mobile { rolls: true, .. }),
        };
        let root = kinematics.add_base(base);
        kinematics.links.push(root);
        let first = kinematics.variables.len();
        for joint in planned.iter().map(|&joint| &model.joints()[joint]) {
            kinematics.add_variable(&joint.name, joint.limits);
        }
        for (index, joint) in model.joints().iter().enumerate() {
            let drive = model.drive(index);
            let parent = kinematics.links[joint.parent];
            let mut link = Mounting { frame: parent.frame, offset: parent.offset * joint.origin };
            let motion = joint.axis * (drive.multiplier * values[drive.joint] + drive.offset);
            match (joint.kind, planned.iter().position(|&planned| planned == drive.joint)) {
                (JointKind::Fixed, _) => {}
                (JointKind::Revolute, None) => link.offset *= Pose::rotation(motion),
                (JointKind::Prismatic, None) => link.offset *= Pose::from(motion),
                (kind, Some(position)) => {
                    let drive = Mimic { joint: first + position, ..drive };
                    link = kinematics.add_axis(link, joint.axis, kind == JointKind::Prismatic, drive);
                }
            }
            kinematics.links.push(link);
        }
        kinematics
    }

    /// The same, with one more variable after the others: a joint in the world, through the origin of `zero` and along an
    /// `axis` of that frame. It also returns where a body is mounted that is at `zero` when the joint is.
    pub fn with_axis(&self, zero: &Pose, axis: Vector, slides: bool, limits: [f64; 2]) -> (Self, Mounting) {
        let (mut extended, joint) = (self.clone(), self.variables.len());
        extended.add_variable("", limits);
        let drive = Mimic { joint, multiplier: 1.0, offset: 0.0 };
        let mounting = extended.add_axis(Mounting { frame: 0, offset: *zero }, axis, slides, drive);
        (extended, mounting)
    }

    fn add_base(&mut self, base: Base) -> Mounting {
        let (x, y) = match base {
            Base::Fixed(offset) => return Mounting { frame: 0, offset },
            Base::Mobile { x, y, .. } => (x, y),
        };
        let mut root = Mounting { frame: 0, offset: Pose::identity() };
        for (joint, limits) in [x, y, [f64::NEG_INFINITY, f64::INFINITY]].into_iter().enumerate() {
            self.add_variable(BASE_JOINTS[joint], limits);
            root =
                self.add_axis(root, Vector::ith(joint, 1.0), joint < 2, Mimic { joint, multiplier: 1.0, offset: 0.0 });
        }
        root
    }

    fn add_variable(&mut self, name: &str, limits: [f64; 2]) {
        self.variables.push(Variable { name: name.to_owned(), limits, is_periodic: limits[0].is_infinite() });
    }

    /// Adds a frame that moves `at` about or along `direction`, driven by the variable `drive.joint`.
    fn add_axis(&mut self, at: Mounting, direction: Vector, slides: bool, drive: Mimic) -> Mounting {
        let z_to_direction = rotation_onto(&Vector::z(), &direction);
        self.variables[drive.joint].is_periodic &= !slides && drive.multiplier.fract() == 0.0;
        self.axes.push(Axis {
            parent: at.frame,
            origin: (&(at.offset * z_to_direction)).into(),
            slides,
            variable: drive.joint,
            multiplier: drive.multiplier.into(),
            offset: drive.offset.into(),
        });
        Mounting { frame: self.axes.len(), offset: Pose::identity() * z_to_direction.inverse() }
    }

    /// The planned joints, in the order of a configuration.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Whether a configuration starts with [`BASE_JOINTS`].
    pub fn is_mobile(&self) -> bool {
        self.is_mobile
    }

    /// Whether the base has a differential drive.
    pub fn rolls(&self) -> bool {
        self.rolls
    }

    /// Whether a base with a differential drive would have to slide sideways to follow a line.
    pub fn slips(&self, from: &[f64], to: &[f64]) -> bool {
        self.rolls && {
            let (x, y, (sine, cosine)) = (to[0] - from[0], to[1] - from[1], from[2].sin_cos());
            (y * cosine - x * sine).abs() + x.hypot(y) * (to[2] - from[2]).abs() > SLIP_GRACE
        }
    }

    /// Whether any joint is planned besides a mobile base's.
    pub fn has_arm(&self) -> bool {
        self.variables.len() > self.base_joints()
    }

    /// How many of a configuration's first values belong to the base.
    pub fn base_joints(&self) -> usize {
        if self.is_mobile { BASE_JOINTS.len() } else { 0 }
    }

    /// The number of frames, the world included.
    pub fn frame_count(&self) -> usize {
        self.axes.len() + 1
    }

    /// The pose of a fixed robot's root link. For a mobile robot it is the world's origin.
    pub fn mount(&self) -> Pose {
        if self.is_mobile { Pose::identity() } else { self.links[0].offset }
    }

    /// Where a link of the model is mounted.
    pub fn link(&self, link: usize) -> Mounting {
        self.links[link]
    }

    /// `frame`, its parent, and so on up to the world.
    pub fn ancestry(&self, frame: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(frame), |&frame| Some(self.axes[frame.checked_sub(1)?].parent))
    }

    /// Writes the world pose of each frame after the first, which must hold the identity.
    /// `like` is any number of the kind to compute in.
    #[inline(always)]
    pub fn forward<R: Real>(&self, like: R, config: &[R::Stored], frames: &mut [Frame<R::Stored>]) {
        for (index, axis) in self.axes.iter().enumerate() {
            frames[index + 1] = axis.moved(like, &frames[axis.parent], config);
        }
    }

    /// Writes what each joint feels of a force on each frame and its torque about the world's origin. Each of these
    /// `wrenches` ends as the sum over its frame and all beyond it.
    #[inline(always)]
    pub fn efforts<R: Real>(
        &self,
        zero: R,
        frames: &[Frame<R::Stored>],
        wrenches: &mut [[Vec3<R::Stored>; 2]],
        efforts: &mut [R::Stored],
    ) {
        efforts.fill(zero.store());
        for (index, axis) in self.axes.iter().enumerate().rev() {
            let (frame, [force, torque]) = (&frames[index + 1], &wrenches[index + 1]);
            let (force, torque) = (force.lift(zero), torque.lift(zero));
            let felt = if axis.slides { force } else { torque - frame.origin.lift(zero).cross(force) };
            let effort = &mut efforts[axis.variable];
            *effort = frame.z.lift(zero).dot(felt).times_plus(zero.lift(axis.multiplier), zero.lift(*effort)).store();
            for (sum, share) in wrenches[axis.parent].iter_mut().zip([force, torque]) {
                *sum = (sum.lift(zero) + share).store();
            }
        }
    }

    /// The exact world pose of every frame.
    pub fn frames(&self, config: &[f64]) -> Vec<Frame<f64>> {
        let mut frames = vec![Frame::from(&Pose::identity()); self.frame_count()];
        self.forward(0.0, config, &mut frames);
        frames
    }

    /// The same for one frame. Of several arms, only its own is followed.
    pub fn frame(&self, config: &[f64], frame: usize) -> Frame<f64> {
        let chain = SmallVec::<[usize; 16]>::from_iter(self.ancestry(frame).filter_map(|it| it.checked_sub(1)));
        let world = Frame::from(&Pose::identity());
        chain.into_iter().rev().fold(world, |parent, axis| self.axes[axis].moved(0.0, &parent, config))
    }

    /// The exact world pose of a mounting.
    pub fn pose(&self, config: &[f64], mounting: &Mounting) -> Pose {
        Pose::from(self.frame(config, mounting.frame)) * mounting.offset
    }

    /// The configuration in one lane. Rounding to `f32` can put a value just outside its limits, which this undoes.
    pub fn config_in(&self, configs: &[Lanes], lane: usize) -> Config {
        let mut config = Config::from_elem(0.0, configs.len());
        for ((value, variable), values) in config.iter_mut().zip(&self.variables).zip(configs) {
            *value = variable.clamp(values.0[lane].into());
        }
        config
    }

    /// Like [`unwind`](Self::unwind), but also for joints whose limits are more than a turn apart. A path from the old
    /// configuration may not fit those limits any more.
    pub fn nearest_turn(&self, config: &mut [f64], reference: &[f64]) {
        for (index, variable) in self.variables.iter().enumerate() {
            let nearest = reference[index] + wrap_angle(config[index] - reference[index]);
            let repeats = self
                .axes
                .iter()
                .all(|axis| axis.variable != index || !axis.slides && axis.multiplier.exact.fract() == 0.0);
            if repeats && variable.clamp(nearest) == nearest {
                config[index] = nearest;
            }
        }
    }

    /// A configuration that is `wildness`, from 0 to 1, of the way from `near` to one that `share` draws evenly. For that
    /// one, a mobile base is within `radius` of `centre`.
    pub fn scatter(
        &self,
        (near, wildness): (&[f64], f64),
        (centre, radius): (Vector, f64),
        mut share: impl FnMut() -> f64,
    ) -> Config {
        let values = self.variables.iter().zip(near).enumerate().map(|(joint, (variable, &value))| {
            let [low, high] = match self.is_mobile() && joint < 2 {
                true => [-radius, radius].map(|offset| variable.clamp(centre[joint] + offset)),
                false => variable.span_around(value),
            };
            value + (low + (high - low) * share() - value) * wildness
        });
        values.collect()
    }

    /// Adds whole turns to the periodic joints of `config`, to bring it nearest to `reference`.
    pub fn unwind(&self, config: &mut [f64], reference: &[f64]) {
        for (index, _) in self.variables.iter().enumerate().filter(|(_, variable)| variable.is_periodic) {
            config[index] = reference[index] + wrap_angle(config[index] - reference[index]);
        }
    }
}

impl Variable {
    /// The interval to draw values from: the limits, cut to a turn or two either side of `centre` if they are wider.
    pub fn span_around(&self, centre: f64) -> [f64; 2] {
        let radius = if self.is_periodic { std::f64::consts::PI } else { 2.0 * std::f64::consts::TAU };
        [self.limits[0].max(centre - radius), self.limits[1].min(centre + radius)]
    }

    /// The nearest value within the limits.
    pub fn clamp(&self, value: f64) -> f64 {
        value.clamp(self.limits[0], self.limits[1])
    }
}
