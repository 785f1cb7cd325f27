//! Pieces that move as one, and the pairs of them that must stay apart.

use smallvec::SmallVec;
use tampr_robot::math::{Constant, Vec3};
use tampr_robot::{Kinematics, Levers, Mounting};

use crate::exact::Encounter;
use crate::solid::{Piece, enclosing_ball};
use crate::{Form, Party};

/// Links of one frame share a ball if that is at most this much larger than the larger of their own.
const MERGE_GROWTH: f64 = 1.5;

/// Pieces that are fixed in one moving frame, and a ball around them.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) frame: usize,
    /// Spheres come first.
    pub(crate) pieces: Vec<Piece>,
    /// Whose each piece is.
    pub(crate) parties: SmallVec<[Party; 1]>,
    /// The first pieces again, compactly.
    pub(crate) spheres: Vec<Sphere>,
    pub(crate) centre: Vec3<Constant>,
    pub(crate) radius: Constant,
    /// As seen from the world.
    pub(crate) levers: Levers,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    pub(crate) centre: Vec3<f32>,
    pub(crate) radius: f32,
}

/// Two groups that must stay apart.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub(crate) groups: [usize; 2],
    /// The first group's, as seen from the second.
    pub(crate) levers: Levers,
    /// Pieces of the second group, each with the run of the first group's pieces that it must not touch.
    pub(crate) rows: SmallVec<[(usize, std::ops::Range<usize>); 1]>,
    /// Whether no planned joint is between the groups.
    pub(crate) is_rigid: bool,
}

impl Group {
    pub(super) fn new(kinematics: &Kinematics, party: Party, form: &Form, mounting: &Mounting) -> Self {
        let pieces = form.at(&mounting.offset).pieces.into_iter().map(|piece| (piece, party));
        Self::of(kinematics, mounting.frame, pieces.collect())
    }

    fn of(kinematics: &Kinematics, frame: usize, mut pieces: Vec<(Piece, Party)>) -> Self {
        pieces.sort_by_key(|(piece, _)| !piece.solid.is_sphere());
        let (pieces, parties): (Vec<Piece>, _) = pieces.into_iter().unzip();
        let (centre, radius) = match &pieces[..] {
            [piece] => (piece.pose.origin.lift(0.0).into(), piece.solid.radius.exact),
            _ => enclosing_ball(&pieces.iter().flat_map(Piece::balls).collect::<Vec<_>>()).unwrap_or_default(),
        };
        let spheres = pieces.iter().take_while(|piece| piece.solid.is_sphere());
        let spheres = spheres
            .map(|piece| Sphere { centre: piece.pose.origin.map(|it| it.fast), radius: piece.solid.radius.fast })
            .collect();
        // The balls around a mesh were rounded to `f32`.
        let radius = radius * (1.0 + 1e-6);
        let levers = kinematics.levers(frame, centre, radius, 0);
        Self { frame, pieces, parties, spheres, centre: centre.into(), radius: radius.into(), levers }
    }

    fn owned_pieces(&self) -> impl Iterator<Item = (Piece, Party)> {
        self.pieces.iter().cloned().zip(self.parties.iter().copied())
    }
}

/// Joins the links of each frame that are close together, such as a hand's. The result is sorted by frame.
pub(super) fn merge(kinematics: &Kinematics, mut links: Vec<Group>) -> Vec<Group> {
    links.sort_by(|a, b| a.frame.cmp(&b.frame).then(b.radius.exact.total_cmp(&a.radius.exact)));
    let mut groups: Vec<Group> = Vec::new();
    for link in links {
        let joined = groups.iter_mut().filter(|group| group.frame == link.frame).find_map(|group| {
            let both = Group::of(kinematics, link.frame, group.owned_pieces().chain(link.owned_pieces()).collect());
            (both.radius.exact <= MERGE_GROWTH * group.radius.exact).then_some((group, both))
        });
        match joined {
            Some((group, both)) => *group = both,
            None => groups.push(link),
        }
    }
    groups
}

impl Pair {
    /// The pair, unless none of its pieces are to be checked. A group may be paired with itself.
    pub(super) fn new(
        kinematics: &Kinematics,
        groups: [usize; 2],
        [own, other]: [&Group; 2],
        is_checked: impl Fn(Party, Party) -> bool,
    ) -> Option<Self> {
        let mut rows: SmallVec<[(usize, std::ops::Range<usize>); 1]> = SmallVec::new();
        for (row, &theirs) in other.parties.iter().enumerate() {
            for (piece, _) in
                own.parties.iter().enumerate().filter(|&(_, &party)| party != theirs && is_checked(party, theirs))
            {
                match rows.last_mut() {
                    Some((last, run)) if *last == row && run.end == piece => run.end += 1,
                    _ => rows.push((row, piece..piece + 1)),
                }
            }
        }
        let levers = || kinematics.levers(own.frame, own.centre.lift(0.0).into(), own.radius.exact, other.frame);
        (!rows.is_empty()).then(|| Self { groups, levers: levers(), rows, is_rigid: own.frame == other.frame })
    }

    pub(super) fn encounters<'a>(
        &'a self,
        [own, other]: [&'a Group; 2],
    ) -> impl Iterator<Item = (Encounter<'a>, [Party; 2])> {
        self.rows.iter().flat_map(|(row, run)| run.clone().map(move |piece| (piece, *row))).map(move |(piece, row)| {
            let (frames, pieces) = ([own.frame, other.frame], [&own.pieces[piece], &other.pieces[row]]);
            (
                Encounter { frames, pieces, levers: &self.levers, clearance: 0.0 },
                [own.parties[piece], other.parties[row]],
            )
        })
    }
}
