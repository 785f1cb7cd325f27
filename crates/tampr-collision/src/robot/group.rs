//! Pieces that move as one, and the pairs of them that must stay apart.

use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;
use tampr_robot::math::{Constant, Frame, Vec3, Vector};
use tampr_robot::{Kinematics, Levers, Mounting};

use super::proxies::proxies_of;
use crate::exact::Encounter;
use crate::solid::{Piece, corners_of, enclosing_ball};
use crate::{Form, Party};

/// Links of one frame share a ball if that is at most this much larger than the larger of their own.
const MERGE_GROWTH: f64 = 1.5;
const SPHERES_PER_CLUSTER: usize = 6;

/// Pieces that are fixed in one moving frame, and a ball around them.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) frame: usize,
    pub(crate) pieces: Vec<Piece>,
    /// Around each piece, compactly.
    pub(crate) balls: Vec<Sphere>,
    pub(crate) clusters: Vec<Cluster>,
    pub(crate) centre: Vec3<Constant>,
    pub(crate) radius: Constant,
    /// The least radius by which any piece is rounded, as a sphere or a capsule is.
    pub(crate) rounding: f64,
    /// As seen from the world.
    pub(crate) levers: Levers,
    /// Set if the group repeats the part of a link that is away from a joint: the link across that joint, which is the
    /// only one that it is paired with.
    pub(super) neighbour: Option<Party>,
    /// Whether it is checked only against the robot's links, because other groups hold the true shapes that it stands for.
    pub(crate) is_self_only: bool,
    proxies: OnceLock<Vec<Vec<Sphere>>>,
}

/// A few neighbouring spheres of one link, or one piece of another kind.
#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    pub(crate) ball: Sphere,
    pub(crate) pieces: Range<usize>,
    pub(crate) are_spheres: bool,
    pub(crate) party: Party,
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
    /// The sum of the groups' roundings.
    pub(crate) rounding: f64,
    /// Clusters of the second group, each with the run of the first group's clusters that it must not touch.
    pub(crate) rows: SmallVec<[(usize, Range<usize>); 1]>,
}

impl Group {
    pub(super) fn new(kinematics: &Kinematics, party: Party, form: &Form, mounting: &Mounting) -> Self {
        let mut pieces = form.at(&mounting.offset).pieces.into_vec();
        pieces.sort_by_key(|piece| !piece.solid.is_sphere());
        let spheres = pieces.partition_point(|piece| piece.solid.is_sphere());
        let mut runs = neighbourhoods(&mut pieces[..spheres], 0);
        runs.extend((spheres..pieces.len()).map(|piece| piece..piece + 1));
        let cluster = |run: Range<usize>| Cluster {
            ball: ball_around(&pieces[run.clone()]).into(),
            are_spheres: run.start < spheres,
            pieces: run,
            party,
        };
        let clusters = runs.into_iter().map(cluster).collect();
        Self::of(kinematics, mounting.frame, pieces, clusters)
    }

    fn of(kinematics: &Kinematics, frame: usize, pieces: Vec<Piece>, clusters: Vec<Cluster>) -> Self {
        let (centre, radius) = ball_around(&pieces);
        let balls = pieces.chunks(1).map(|piece| ball_around(piece).into()).collect();
        let levers = kinematics.levers(frame, centre, radius, 0);
        Self {
            frame,
            rounding: pieces.iter().map(|piece| piece.solid.bound.ball.exact).reduce(f64::min).unwrap_or(0.0),
            pieces,
            balls,
            clusters,
            centre: centre.into(),
            radius: radius.into(),
            levers,
            neighbour: None,
            is_self_only: false,
            proxies: OnceLock::new(),
        }
    }

    /// Whether it moves, and must stay clear of bodies.
    #[inline(always)]
    pub(crate) fn meets_bodies(&self) -> bool {
        self.frame != 0 && !self.is_self_only
    }

    /// For each cluster, balls that roughly fill it.
    pub(crate) fn proxies(&self) -> &[Vec<Sphere>] {
        let fill = |cluster: &Cluster| self.pieces[cluster.pieces.clone()].iter().flat_map(proxies_of).collect();
        self.proxies.get_or_init(|| self.clusters.iter().map(fill).collect())
    }

    /// The same group with some of its links moved within the frame, or none if it has none of them.
    pub(super) fn with_moved(&self, kinematics: &Kinematics, moves: &[(Party, Frame<f64>)]) -> Option<Self> {
        let shift = |cluster: &Cluster| moves.iter().find(|(party, _)| *party == cluster.party).map(|(_, shift)| shift);
        self.clusters.iter().find_map(shift)?;
        let (mut pieces, mut clusters) = (self.pieces.clone(), self.clusters.clone());
        for cluster in &mut clusters {
            let Some(shift) = shift(cluster) else { continue };
            pieces[cluster.pieces.clone()].iter_mut().for_each(|piece| *piece = piece.moved(shift));
            cluster.ball = ball_around(&pieces[cluster.pieces.clone()]).into();
        }
        Some(Self { neighbour: self.neighbour, ..Self::of(kinematics, self.frame, pieces, clusters) })
    }

    fn joined(&self, kinematics: &Kinematics, other: &Self) -> Self {
        let shift = self.pieces.len();
        let shifted = other
            .clusters
            .iter()
            .map(|it| Cluster { pieces: it.pieces.start + shift..it.pieces.end + shift, ..it.clone() });
        Self::of(
            kinematics,
            self.frame,
            [&self.pieces[..], &other.pieces].concat(),
            self.clusters.iter().cloned().chain(shifted).collect(),
        )
    }

    /// The pieces of some of the clusters, and whose each is.
    pub(crate) fn owned_pieces(&self, clusters: Range<usize>) -> impl Iterator<Item = (&Piece, Party)> + Clone {
        self.clusters[clusters]
            .iter()
            .flat_map(|cluster| self.pieces[cluster.pieces.clone()].iter().map(|piece| (piece, cluster.party)))
    }

    /// The party of a group that was not merged with others.
    pub(super) fn party(&self) -> Party {
        self.clusters[0].party
    }
}

impl From<(Vector, f64)> for Sphere {
    fn from((centre, radius): (Vector, f64)) -> Self {
        Self { centre: Vec3::<f64>::from(centre).map(|coordinate| coordinate as f32), radius: radius as f32 }
    }
}

fn ball_around(pieces: &[Piece]) -> (Vector, f64) {
    let (centre, radius) = match pieces {
        [piece] => (piece.pose.origin.lift(0.0).into(), piece.solid.radius.exact),
        _ => enclosing_ball(&pieces.iter().flat_map(Piece::balls).collect::<Vec<_>>()).unwrap_or_default(),
    };
    // The excess keeps the radius from shrinking when it is rounded to `f32`.
    (centre, radius * (1.0 + 1e-6))
}

/// Sorts spheres, the first of which has the index `first`, into short runs that are close together.
fn neighbourhoods(spheres: &mut [Piece], first: usize) -> Vec<Range<usize>> {
    if spheres.len() <= SPHERES_PER_CLUSTER {
        return spheres.first().map(|_| first..first + spheres.len()).into_iter().collect();
    }
    let centre = |piece: &Piece| Vector::from(piece.pose.origin.lift(0.0));
    let (low, high) = corners_of(spheres.iter().map(centre));
    let (axis, middle) = ((high - low).imax(), spheres.len() / 2);
    spheres.sort_by(|a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
    let (before, after) = spheres.split_at_mut(middle);
    [neighbourhoods(before, first), neighbourhoods(after, first + middle)].concat()
}

/// Joins the links of each frame that are close together, such as a hand's. The result is sorted by frame.
pub(super) fn merge(kinematics: &Kinematics, mut links: Vec<Group>) -> Vec<Group> {
    links.sort_by(|a, b| a.frame.cmp(&b.frame).then(b.radius.exact.total_cmp(&a.radius.exact)));
    let mut groups: Vec<Group> = Vec::new();
    for link in links {
        let joined = groups.iter_mut().filter(|group| group.frame == link.frame).find_map(|group| {
            let both = group.joined(kinematics, &link);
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
        // What two grippers carry goes by one name.
        let are_two =
            |first: Party, second: Party| first != second || first == Party::Load && !std::ptr::eq(own, other);
        let mut rows: SmallVec<[(usize, Range<usize>); 1]> = SmallVec::new();
        for (row, theirs) in other.clusters.iter().enumerate() {
            let checked = own
                .clusters
                .iter()
                .enumerate()
                .filter(|(_, it)| are_two(it.party, theirs.party) && is_checked(it.party, theirs.party));
            for (cluster, _) in checked {
                match rows.last_mut() {
                    Some((last, run)) if *last == row && run.end == cluster => run.end += 1,
                    _ => rows.push((row, cluster..cluster + 1)),
                }
            }
        }
        let levers = || kinematics.levers(own.frame, own.centre.lift(0.0).into(), own.radius.exact, other.frame);
        (!rows.is_empty()).then(|| Self { groups, levers: levers(), rounding: own.rounding + other.rounding, rows })
    }

    pub(crate) fn encounters<'a>(
        &'a self,
        [own, other]: [&'a Group; 2],
    ) -> impl Iterator<Item = (Encounter<'a>, [Party; 2])> {
        let theirs =
            self.rows.iter().flat_map(|(row, run)| other.owned_pieces(*row..row + 1).map(move |theirs| (run, theirs)));
        theirs.flat_map(move |(run, (theirs, their_party))| {
            own.owned_pieces(run.clone()).map(move |(piece, party)| {
                let (frames, pieces) = ([own.frame, other.frame], [piece, theirs]);
                (Encounter { frames, pieces, levers: &self.levers, clearance: 0.0 }, [party, their_party])
            })
        })
    }
}
