//! A puzzle of pieces and sites, and a best-first search for its moves. Nothing here knows any geometry.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

/// A set of pieces, or of sites, as bits.
pub(super) type Set = u64;
pub(super) const CAPACITY: usize = Set::BITS as usize;

/// What a piece stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Site(u8),
    Piece(u8),
}

/// Some sites, and the tops of some pieces.
#[derive(Clone, Copy, Default)]
pub(super) struct Bases {
    pub(super) sites: Set,
    pub(super) tops: Set,
}

pub(super) struct Piece {
    /// Where it can be put.
    pub(super) fits: Bases,
    /// Where it may be at the end.
    pub(super) goal: Bases,
    /// Whether the goal has a place for it, and does not only want it out of the way.
    pub(super) is_wanted: bool,
}

pub(super) struct Site {
    /// For each way that the robot has of getting at it, the sites that must be empty.
    pub(super) ways: Vec<Set>,
    /// The sites whose pieces may overlap its own.
    pub(super) neighbours: Set,
    /// How many pieces may stand on it.
    pub(super) capacity: u8,
    /// What failed moves have shown: a level here, and the site and the level of a piece that is in its way.
    pub(super) hindrances: Vec<(u8, u8, u8)>,
}

pub(super) struct Puzzle<'a> {
    pub(super) pieces: Vec<Piece>,
    pub(super) sites: Vec<Site>,
    /// Whether two pieces on neighbouring sites overlap. Each is given with its site.
    pub(super) overlaps: &'a dyn Fn([[usize; 2]; 2]) -> bool,
}

/// What each piece stands on.
pub(super) type Position = SmallVec<[Base; 16]>;

/// A position, laid out for looking up.
pub(super) struct Stacks {
    /// The site and the level of each piece.
    pub(super) places: SmallVec<[(u8, u8); 32]>,
    above: SmallVec<[Set; 32]>,
    pieces_at: [Set; CAPACITY],
    occupied: Set,
}

pub(super) fn members(mut set: Set) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(first)
    })
}

pub(super) fn set_of(members: impl IntoIterator<Item = usize>) -> Set {
    members.into_iter().fold(0, |set, member| set | 1 << member)
}

impl Bases {
    pub(super) fn contains(self, base: Base) -> bool {
        match base {
            Base::Site(site) => self.sites >> site & 1 == 1,
            Base::Piece(piece) => self.tops >> piece & 1 == 1,
        }
    }

    pub(super) fn set(&mut self, base: Base, value: bool) {
        let (set, bit) = match base {
            Base::Site(site) => (&mut self.sites, site),
            Base::Piece(piece) => (&mut self.tops, piece),
        };
        *set = *set & !(1 << bit) | Set::from(value) << bit;
    }
}

impl Stacks {
    pub(super) fn new(position: &[Base]) -> Self {
        let (mut places, mut above) = (SmallVec::new(), SmallVec::from_elem(0, position.len()));
        let (mut pieces_at, mut occupied) = ([0; CAPACITY], 0);
        for (piece, &base) in position.iter().enumerate() {
            let (mut base, mut level) = (base, 0);
            let site = loop {
                match base {
                    Base::Site(site) => break site,
                    Base::Piece(below) => {
                        above[below as usize] |= 1 << piece;
                        (base, level) = (position[below as usize], level + 1);
                    }
                }
            };
            places.push((site, level));
            pieces_at[site as usize] |= 1 << piece;
            occupied |= 1 << site;
        }
        Self { places, above, pieces_at, occupied }
    }

    /// The site and the level of whatever is put on a base.
    pub(super) fn place_on(&self, base: Base) -> (u8, u8) {
        match base {
            Base::Site(site) => (site, 0),
            Base::Piece(below) => (self.places[below as usize].0, self.places[below as usize].1 + 1),
        }
    }

    fn pieces_in(&self, sites: Set) -> Set {
        members(sites & self.occupied).fold(0, |pieces, site| pieces | self.pieces_at[site])
    }
}

impl Puzzle<'_> {
    /// Moves that reach the goal, each as a piece and its new base, if they are found within so many `estimates`. The search
    /// is weighted A*, and grows greedier the longer that it takes.
    pub(super) fn solve(
        &self,
        start: &Position,
        estimates: usize,
        is_halted: &dyn Fn() -> bool,
    ) -> Option<Vec<(usize, Base)>> {
        let earlier = self.earlier();
        // For each position: its parent, the number of moves to it, and the estimate of those that are left.
        let mut seen: IndexMap<Position, (usize, u32, u32), FxBuildHasher> = IndexMap::default();
        seen.insert(start.clone(), (0, 0, self.estimate(start, &earlier)));
        let (mut open, mut greed) = (BinaryHeap::from([Reverse((0, 0, 0))]), 1);
        let priority = |greed: u32, (_, moves, left): (usize, u32, u32), node: usize| {
            Reverse((2 * moves + greed * left, left, node))
        };
        while let Some(Reverse((_, left, node))) = open.pop().filter(|_| seen.len() < estimates && !is_halted()) {
            let (position, &(_, moves, own)) = seen.get_index(node)?;
            if left.max(own) == 0 {
                let nodes = std::iter::successors(Some(node), |&node| (node > 0).then(|| seen[node].0));
                let positions = Vec::from_iter(nodes.filter_map(|node| Some(seen.get_index(node)?.0)));
                let change = |pair: &[&Position]| {
                    pair[0].iter().copied().enumerate().find(|&(piece, base)| pair[1][piece] != base)
                };
                return positions.windows(2).rev().map(change).collect();
            }
            let position = position.clone();
            for (piece, base) in self.moves(&position) {
                let mut next = position.clone();
                next[piece] = base;
                match seen.entry(next) {
                    Entry::Occupied(mut known) if known.get().1 > moves + 1 => {
                        *known.get_mut() = (node, moves + 1, known.get().2)
                    }
                    Entry::Occupied(_) => {}
                    Entry::Vacant(new) => {
                        let record = (node, moves + 1, self.estimate(new.key(), &earlier));
                        open.push(priority(greed, record, new.index()));
                        new.insert(record);
                    }
                }
            }
            if seen.len() > greed as usize * estimates / CAPACITY {
                greed *= 2;
                open = open.into_iter().map(|Reverse((.., node))| priority(greed, seen[node], node)).collect();
            }
        }
        None
    }

    fn moves(&self, position: &Position) -> Vec<(usize, Base)> {
        let (stacks, mut moves) = (Stacks::new(position), Vec::new());
        let clear = set_of((0..position.len()).filter(|&piece| stacks.above[piece] == 0));
        for piece in members(clear).filter(|&piece| self.obstructors(&stacks, stacks.places[piece], 0) == 0) {
            let (fits, own) = (self.pieces[piece].fits, 1 << piece);
            let sites = members(fits.sites & !stacks.occupied).map(|site| Base::Site(site as u8));
            for base in sites.chain(members(fits.tops & clear & !own).map(|top| Base::Piece(top as u8))) {
                let (site, level) = stacks.place_on(base);
                if level < self.sites[site as usize].capacity && self.rivals(&stacks, (piece, base), own) == 0 {
                    moves.push((piece, base));
                }
            }
        }
        moves
    }

    /// The pieces that keep the robot from a place, by the way on which they are fewest. Those that are `gone` do not count.
    fn obstructors(&self, stacks: &Stacks, (site, level): (u8, u8), gone: Set) -> Set {
        let site = &self.sites[site as usize];
        let on_ways = site.ways.iter().map(|&way| stacks.pieces_in(way) & !gone).min_by_key(|it| it.count_ones());
        let hindrances = site.hindrances.iter().filter(|hindrance| hindrance.0 == level);
        let learned = hindrances.flat_map(|&(_, other, least)| {
            members(stacks.pieces_at[other as usize]).filter(move |&piece| stacks.places[piece].1 >= least)
        });
        (on_ways.unwrap_or(0) | set_of(learned)) & !gone
    }

    /// The pieces that keep one from being put on a base.
    fn rivals(&self, stacks: &Stacks, (piece, base): (usize, Base), gone: Set) -> Set {
        let there = match base {
            Base::Piece(below) => stacks.above[below as usize],
            Base::Site(site) => {
                let near = members(stacks.pieces_in(self.sites[site as usize].neighbours) & !gone);
                let overlapping = near.filter(|&other| {
                    let (at, level) = stacks.places[other];
                    level == 0 && (self.overlaps)([[piece, site as usize], [other, at as usize]])
                });
                stacks.pieces_at[site as usize] | set_of(overlapping)
            }
        };
        there & !gone | self.obstructors(stacks, stacks.place_on(base), gone)
    }

    /// For each piece, those that have to be in their last places before it is put in its own.
    fn earlier(&self) -> Vec<Set> {
        let only = |set: Set| Some(set.trailing_zeros() as usize).filter(|_| set.is_power_of_two());
        let site_of = |piece: &Piece| only(piece.goal.sites).filter(|_| piece.is_wanted);
        let direct = |piece: &Piece| {
            let is_shut_out = |other: &usize| {
                let sites = site_of(piece).zip(site_of(&self.pieces[*other]));
                sites.is_some_and(|(own, other)| self.sites[other].ways.iter().all(|way| way >> own & 1 == 1))
            };
            let below = only(piece.goal.tops).filter(|_| piece.is_wanted);
            set_of((0..self.pieces.len()).filter(is_shut_out).chain(below))
        };
        let mut earlier = Vec::from_iter(self.pieces.iter().map(direct));
        for between in 0..earlier.len() {
            let further = earlier[between];
            earlier.iter_mut().filter(|set| **set >> between & 1 == 1).for_each(|set| *set |= further);
        }
        earlier
    }

    /// About how many half moves are left, and zero only at the goal. Each piece that has to move counts, and again if it has
    /// to move twice. So does the digging that the easiest next delivery takes, which leads across plateaus.
    fn estimate(&self, position: &Position, earlier: &[Set]) -> u32 {
        let stacks = Stacks::new(position);
        let misplaced = set_of((0..position.len()).filter(|&piece| !self.pieces[piece].goal.contains(position[piece])));
        let (mut moving, mut open) = (misplaced, misplaced);
        let mut in_the_way: SmallVec<[Set; 32]> = SmallVec::from_elem(0, position.len());
        while let Some(piece) = members(open).next() {
            let Piece { goal, is_wanted, .. } = self.pieces[piece];
            // A piece that has to move will have nothing on it once it has.
            let sites = members(goal.sites).map(|site| Base::Site(site as u8));
            let bases =
                sites.chain(members(goal.tops & !moving).map(|top| Base::Piece(top as u8))).filter(|_| is_wanted);
            let rivals = bases.map(|base| self.rivals(&stacks, (piece, base), 1 << piece));
            in_the_way[piece] = stacks.above[piece]
                | self.obstructors(&stacks, stacks.places[piece], 0)
                | rivals.min_by_key(|rivals| ((rivals & !moving).count_ones(), rivals.count_ones())).unwrap_or(0);
            open = (open | in_the_way[piece] & !moving) & !(1 << piece);
            moving |= in_the_way[piece];
        }
        let (mut count, mut digging) = (0, None);
        for piece in members(moving) {
            let is_wanted = self.pieces[piece].is_wanted;
            let hinders_earlier = members(earlier[piece] & moving).any(|other| in_the_way[other] >> piece & 1 == 1);
            count += 3 + 2 * u32::from(is_wanted && (hinders_earlier || misplaced >> piece & 1 == 0));
            if is_wanted && earlier[piece] & moving == 0 {
                digging = Some(in_the_way[piece].count_ones().min(digging.unwrap_or(u32::MAX)));
            }
        }
        count + digging.unwrap_or(0)
    }
}
