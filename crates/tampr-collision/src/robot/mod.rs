//! The shapes that move: a robot's links and its load, and the pairs of them that must stay apart.

mod exemptions;
mod group;
mod neighbours;
mod proxies;
mod rates;
mod trim;
mod upright;
mod variants;

use std::sync::Arc;

use tampr_robot::math::{Frame, Pose, Vector, rotation_onto};
use tampr_robot::{Kinematics, Model, Mounting};

pub(crate) use group::{Cluster, Group, Pair, Sphere};
pub(crate) use rates::{Rates, Strides};

use exemptions::Exemptions;
use upright::Upright;

use crate::exact::Encounter;
use crate::solid::{Piece, enclosing_ball};
use crate::{Form, Party, Placed};

/// A robot's kinematics with its collision shapes.
#[derive(Clone, Debug)]
pub struct Robot {
    kinematics: Kinematics,
    /// Those of the world's frame come first.
    groups: Vec<Group>,
    pairs: Vec<Pair>,
    rates: Rates,
    tip: Option<Mounting>,
    /// The links that never move.
    stationary: Vec<(Party, Placed)>,
    rigid_contact: Option<[Party; 2]>,
    unchecked: Arc<[[usize; 2]]>,
    /// Each link's shapes in its own frame, if it has any.
    forms: Arc<[Option<Form>]>,
}

/// A body that a robot holds rigidly.
#[derive(Clone, Debug)]
pub struct AttachedBody {
    group: Group,
    pairs: Vec<Pair>,
    rates: Rates,
    upright: Option<Upright>,
    /// The bodies that it is not tested against.
    may_touch: Vec<usize>,
}

impl AttachedBody {
    /// Lets it touch these bodies, which the robot still may not.
    pub fn touching(self, bodies: &[usize]) -> Self {
        Self { may_touch: bodies.to_vec(), ..self }
    }

    /// Its shapes and those of another load of the same robot, and the pair of them, unless they can never meet.
    pub(crate) fn paired<'a>(&'a self, other: &'a Self, kinematics: &Kinematics) -> Option<(Pair, [&'a Group; 2])> {
        let groups = [&self.group, &other.group];
        Some((Pair::new(kinematics, [0, 1], groups, |_, _| true)?, groups))
    }
}

impl Robot {
    /// Fits the links' shapes. Every pair of links is checked, unless they are fixed to each other or the SRDF exempts
    /// them. Without an SRDF, neighbours are exempt near their joint, and so are other pairs that always touch.
    pub fn new(model: &Model, kinematics: Kinematics) -> Self {
        Self::refitted(model, kinematics, &[])
    }

    /// The same, where the first links' [`forms`](Self::forms) are `known` already. That saves preparing their meshes again.
    pub fn refitted(model: &Model, kinematics: Kinematics, known: &[Option<Form>]) -> Self {
        let form = |(index, link): (usize, &tampr_robot::Link)| {
            let fit = || known.get(index).cloned().flatten().unwrap_or_else(|| Form::of_parts(&link.parts));
            (!link.parts.is_empty()).then(fit)
        };
        let forms: Arc<[Option<Form>]> = model.links().iter().enumerate().map(form).collect();
        let links = link_groups(&kinematics, &forms);
        let Exemptions { whole, unchecked, outskirts } = Exemptions::new(model, &kinematics, &links);
        let is_checked = |first, second| match (first, second) {
            (Party::Link(first), Party::Link(second)) => {
                whole.binary_search(&[first.min(second), first.max(second)]).is_err()
            }
            _ => true,
        };
        let (mut envelopes, links) = exemptions::split_envelopes(model, links);
        envelopes.iter_mut().for_each(|envelope| envelope.is_self_only = true);
        let stationary = links
            .iter()
            .filter(|link| link.frame == 0)
            .map(|link| (link.party(), Placed::new(link.pieces.iter().cloned().collect())))
            .collect();
        let mut groups = group::merge(&kinematics, links);
        groups.extend(envelopes.into_iter().chain(outskirts));
        groups.sort_by_key(|group| group.frame);
        let indices = (0..groups.len()).flat_map(|first| (0..=first).map(move |second| [first, second]));
        let pairs = indices.filter_map(|indices| {
            let both = indices.map(|index| &groups[index]);
            Pair::new(&kinematics, indices, both, |first, second| match both.map(|group| group.neighbour) {
                [None, None] => is_checked(first, second),
                [Some(neighbour), None] => second == neighbour,
                [None, Some(neighbour)] => first == neighbour,
                [Some(_), Some(_)] => false,
            })
        });
        let mut pairs: Vec<Pair> = pairs.collect();
        let is_rigid = |pair: &Pair| groups[pair.groups[0]].frame == groups[pair.groups[1]].frame;
        let world = [Frame::from(&Pose::identity()); 2];
        let mut rigid = pairs
            .iter()
            .filter(|pair| is_rigid(pair))
            .flat_map(|pair| pair.encounters(pair.groups.map(|index| &groups[index])));
        let rigid_contact = rigid.find(|(encounter, _)| encounter.touches(world)).map(|(_, parties)| parties);
        drop(rigid);
        pairs.retain(|pair| !is_rigid(pair));
        Self {
            tip: tip(&kinematics, &groups),
            rates: Rates::new(&kinematics, &groups, &pairs),
            kinematics,
            groups,
            pairs,
            stationary,
            rigid_contact,
            unchecked: unchecked.into(),
            forms,
        }
    }

    /// Its kinematics.
    pub fn kinematics(&self) -> &Kinematics {
        &self.kinematics
    }

    /// The pairs of links with shapes that an SRDF for this robot must exempt, the lower index first. Neighbours that
    /// touch near their joint are among them, though the rest of them is checked.
    pub fn unchecked_pairs(&self) -> &[[usize; 2]] {
        &self.unchecked
    }

    pub(crate) fn stationary(&self) -> &[(Party, Placed)] {
        &self.stationary
    }

    /// Whether a body comes within `distance` of a link that never moves.
    pub fn is_base_within(&self, body: &Placed, distance: f64) -> bool {
        self.stationary.iter().any(|(_, link)| link.is_within(body, distance))
    }

    pub(crate) fn rigid_contact(&self) -> Option<[Party; 2]> {
        self.rigid_contact
    }

    /// A link's shapes in its own frame, if it has any.
    pub fn form_of(&self, link: usize) -> Option<&Form> {
        self.forms[link].as_ref()
    }

    /// The same for every link.
    pub fn forms(&self) -> &[Option<Form>] {
        &self.forms
    }

    /// The links that only wrap others, and are checked against nothing but their own robot.
    pub fn envelopes(&self) -> impl Iterator<Item = usize> {
        let groups = self.groups.iter().filter(|group| group.is_self_only && group.neighbour.is_none());
        groups.filter_map(|group| if let Party::Link(link) = group.party() { Some(link) } else { None })
    }

    /// The centres and radii of the balls that hold a link, in its own frame.
    pub fn balls(&self, link: usize) -> Vec<(Vector, f64)> {
        let whole = self.groups.iter().filter(|group| group.neighbour.is_none());
        let pieces = whole.flat_map(|group| group.owned_pieces(0..group.clusters.len()));
        let balls = pieces.filter(|(_, party)| *party == Party::Link(link)).flat_map(|(piece, _)| piece.balls());
        let offset = self.kinematics.link(link).offset;
        balls.map(|(centre, radius)| (offset.inverse_transform_point(&centre.into()).coords, radius)).collect()
    }

    /// The links that move with `frame` or beyond it, where they are in a configuration.
    pub fn links_from(&self, frame: usize, config: &[f64]) -> Placed {
        let frames = &self.kinematics.frames(config);
        let groups = self
            .groups
            .iter()
            .filter(|group| !group.is_self_only && self.kinematics.ancestry(group.frame).any(|it| it == frame));
        Placed::new(
            groups.flat_map(|group| group.pieces.iter().map(|piece| piece.moved(&frames[group.frame]))).collect(),
        )
    }

    /// The far end of the longest arm, with z pointing out along it. This is what leads the way into narrow places.
    pub fn tip(&self) -> Option<&Mounting> {
        self.tip.as_ref()
    }

    /// An upper bound on how far any link gets from the axis of a joint that turns it.
    pub fn reach(&self) -> f64 {
        self.rates.reach
    }

    /// For each joint, an upper bound on how far any link moves as it changes by one.
    pub fn metres_per_unit(&self) -> impl Iterator<Item = f64> {
        self.rates.fastest.iter().map(|[metres, _]| *metres)
    }

    /// The centre and radius of a ball that no moving link ever leaves. On a mobile base it is in the base's frame.
    pub fn range(&self) -> (Vector, f64) {
        let base = self.kinematics.base_joints();
        let moving = self.groups.iter().filter(|group| group.frame >= base.max(1));
        let range = |group: &Group| {
            self.kinematics.levers(group.frame, group.centre.lift(0.0).into(), group.radius.exact, base).range()
        };
        enclosing_ball(&moving.map(range).collect::<Vec<_>>()).unwrap_or_default()
    }

    /// How far the links that are fixed to a mobile base extend from its axis.
    pub fn base_radius(&self) -> f64 {
        let base =
            self.groups.iter().filter(|group| group.frame == self.kinematics.base_joints() && !group.is_self_only);
        base.map(|group| group.levers.reach()).reduce(f64::max).unwrap_or(self.reach() / 3.0)
    }

    /// A body with this form, held at this mounting. It is checked against each link that moves relative to it.
    pub fn load(&self, form: &Form, mounting: &Mounting) -> AttachedBody {
        let group = Group::new(&self.kinematics, Party::Load, form, mounting);
        let others =
            self.groups.iter().enumerate().filter(|(_, other)| other.frame != group.frame && !other.is_self_only);
        let pairs = others.filter_map(|(index, other)| {
            Pair::new(&self.kinematics, [self.groups.len(), index], [&group, other], |_, _| true)
        });
        let pairs: Vec<Pair> = pairs.collect();
        AttachedBody {
            rates: Rates::new(&self.kinematics, std::slice::from_ref(&group), &pairs),
            pairs,
            group,
            upright: None,
            may_touch: Vec::new(),
        }
    }
}

fn tip(kinematics: &Kinematics, groups: &[Group]) -> Option<Mounting> {
    let frames = groups.iter().map(|group| group.frame).filter(|&frame| frame > kinematics.base_joints());
    let frame = frames.max_by_key(|&frame| kinematics.ancestry(frame).count())?;
    let pieces =
        groups.iter().filter(|group| group.frame == frame && !group.is_self_only).flat_map(|group| &group.pieces);
    let (mut centre, _) = enclosing_ball(&pieces.flat_map(Piece::balls).collect::<Vec<_>>())?;
    // A hand that turns about its own length points along its joint's axis.
    if centre.z.abs() > centre.xy().norm() {
        centre = Vector::z() * centre.z;
    }
    let offset = Pose::from_parts(centre.into(), rotation_onto(&Vector::z(), &centre));
    Some(Mounting { frame, offset })
}

/// A robot and its load as one list of groups, the load last.
#[derive(Clone, Copy)]
pub(crate) struct Movers<'a> {
    pub(crate) robot: &'a Robot,
    pub(crate) load: Option<&'a AttachedBody>,
}

impl<'a> Movers<'a> {
    /// The bodies that a group is not tested against.
    #[inline(always)]
    pub(crate) fn may_touch(self, index: usize) -> &'a [usize] {
        self.load.filter(|_| index == self.robot.groups.len()).map_or(&[], |load| &load.may_touch)
    }
    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.robot.groups.len() + usize::from(self.load.is_some())
    }

    #[inline(always)]
    pub(crate) fn group(self, index: usize) -> &'a Group {
        match self.load {
            Some(load) if index == self.robot.groups.len() => &load.group,
            _ => &self.robot.groups[index],
        }
    }

    pub(crate) fn groups(self) -> impl Iterator<Item = &'a Group> {
        (0..self.count()).map(move |index| self.group(index))
    }

    /// The robot's own pairs, and the load's.
    #[inline(always)]
    pub(crate) fn pair_lists(self) -> [&'a [Pair]; 2] {
        [&self.robot.pairs, self.load.map_or(&[], |load| &load.pairs)]
    }

    pub(crate) fn pairs(self) -> impl Iterator<Item = &'a Pair> {
        self.pair_lists().into_iter().flatten()
    }

    pub(crate) fn encounters(self, pair: &'a Pair) -> impl Iterator<Item = (Encounter<'a>, [Party; 2])> {
        pair.encounters(pair.groups.map(|index| self.group(index)))
    }

    /// The robot's rates, and the load's.
    pub(crate) fn rates(self) -> impl Iterator<Item = &'a Rates> {
        std::iter::once(&self.robot.rates).chain(self.load.map(|load| &load.rates))
    }

    #[inline(always)]
    pub(crate) fn reach(self) -> f64 {
        self.load.map_or(0.0, |load| load.rates.reach).max(self.robot.rates.reach)
    }

    /// How far rounding to `f32` can move a point of the robot or the load.
    #[inline(always)]
    pub(crate) fn drift(self) -> &'a tampr_robot::Drift {
        let own = &self.robot.rates.drift;
        self.load.map(|load| &load.rates.drift).filter(|drift| drift.extent > own.extent).unwrap_or(own)
    }

    /// A bound on the length of any point's path between two configurations.
    pub(crate) fn travel(self, pace: &tampr_robot::Pace) -> f64 {
        self.rates().map(|rates| rates.travel(pace)).fold(0.0, f64::max)
    }
}

/// One group for each link that has shapes.
fn link_groups(kinematics: &Kinematics, forms: &[Option<Form>]) -> Vec<Group> {
    let forms = forms.iter().enumerate().filter_map(|(link, form)| Some((link, form.as_ref()?)));
    forms.map(|(link, form)| Group::new(kinematics, Party::Link(link), form, &kinematics.link(link))).collect()
}
