//! Where room is scarce, a body can seldom be parked out of the way, and the order of the moves is the whole difficulty. The
//! few places that there are then become the *sites* of a discrete puzzle, whose *pieces* are the bodies.
//!
//! - `scarcity` tells when that is called for.
//! - `board` finds the sites, and which of them are in each other's way.
//! - `solve` finds moves, with no geometry.
//! - This module makes those moves for real. One that fails teaches the puzzle why, and it is solved again.

mod board;
mod scarcity;
mod solve;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tampr_actions::{Aim, Candidate, Destination, FailureReason, Snapshot};
use tampr_search::Sampler;

use crate::moves::Move;
use crate::planning::{Planning, Request};
use crate::rounds::LAG;
use crate::state::crosses;
use crate::{Heuristic, SearchState};
use board::Board;
use solve::{Base, Bases, Piece, Position, Puzzle, Set, Stacks, set_of};

/// How many positions one search of a puzzle may estimate, at the least effort.
const ESTIMATES: usize = 40_000;

/// Why a move of a puzzle could not be made.
enum Mishap {
    /// These bodies are in the way of the fetching, and these of the delivery.
    Blocked([Vec<usize>; 2]),
    Failed(FailureReason),
}

impl Planning<'_> {
    /// Brings about what the actions that wait are for, as a puzzle, and says whether it could.
    pub(crate) fn solve_puzzle(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> bool {
        let _span = tracing::debug_span!("puzzle").entered();
        state.strain.note_puzzle();
        let last = state.waiting.last().map(|wait| wait.ground).or(state.moves.last().map(|it| it.candidate.ground));
        let stuck = last.and_then(|ground| ground.aim.body());
        let Some(stuck) = stuck.filter(|_| self.uses(Heuristic::Puzzle) && state.snapshot.held().is_none()) else {
            return false;
        };
        // If an action that puts no body down waits, its way is to be cleared. Otherwise the batch is to be finished, from
        // before the parkings that have led here.
        let cleared = state.waiting.iter().rev().map(|wait| wait.ground).find(|it| it.aim.destination().is_none());
        let (mut trial, point) = (state.clone(), state.snapshot.poses[stuck].translation.vector);
        let recent = state.moves.iter().enumerate().rev().take(LAG).take_while(|(index, taken)| {
            *index >= state.batch.began && taken.candidate.ground.aim.destination().is_some() && cleared.is_none()
        });
        if let Some((first, _)) = recent.filter(|(_, taken)| taken.candidate.ground.aim.parked().is_some()).last() {
            self.undo(&mut trial, first);
        }
        (sampler.effort, sampler.is_retry) = (self.effort(), false);
        self.world.show(&trial.snapshot);
        let board = self.board(&trial, point);
        let pieces = self.pieces(&trial, &board, cleared.map(|it| (it.aim, state.candidate(it).map(Arc::as_ref))));
        let found = self.play(&trial.snapshot, &board, pieces, sampler).filter(|moves| !moves.is_empty());
        let Some(moves) = found else {
            self.world.show(&state.snapshot);
            return false;
        };
        trial
            .waiting
            .truncate(trial.waiting.iter().rposition(|wait| Some(wait.ground) == cleared).map_or(0, |it| it + 1));
        moves.into_iter().for_each(|taken| trial.take(&self.world, taken));
        trial.pruned = trial.moves.len();
        trial.strain.note_batch();
        *state = trial;
        self.note_progress(state);
        true
    }

    /// Where each body of a board can go, and where it is to end. If the way of an action is to be `cleared`, that is all
    /// that is asked.
    fn pieces(&self, state: &SearchState, board: &Board, cleared: Option<(Aim, Option<&Candidate>)>) -> Vec<Piece> {
        let (scene, snapshot, stacks) = (self.world.scene, &state.snapshot, Stacks::new(&board.start));
        let piece_of = |body: usize| board.bodies.iter().position(|&other| other == body);
        let stackable = set_of((0..board.bodies.len()).filter(|&piece| scene.bodies[board.bodies[piece]].is_stackable));
        let (fetched, way) = cleared.map_or((None, None), |(aim, way)| (aim.body().and_then(piece_of), way));
        let is_crossed =
            |&site: &usize| way.is_some_and(|way| crosses(&self.world, way.paths(), &board.spots[site].envelope));
        let blockers = way.into_iter().flat_map(Candidate::blockers).filter_map(piece_of);
        let crossed =
            set_of((0..board.spots.len()).filter(is_crossed).chain(blockers.map(|it| stacks.places[it].0.into())));
        let crossed = crossed & !set_of(fetched.map(|piece| stacks.places[piece].0.into()));

        let piece = |(piece, &body): (usize, &usize)| {
            let sites_where = |test: &dyn Fn(&tampr_robot::math::Pose) -> bool| {
                set_of((0..board.spots.len()).filter(|&site| board.spots[site].poses[piece].as_ref().is_some_and(test)))
            };
            let fits = Bases { sites: sites_where(&|_| true), tops: stackable & !(1 << piece) };
            let wish = state.batch.wish(body).filter(|_| cleared.is_none()).map(|wish| wish.aim);
            // Like bodies can take each other's places. Unlike ones may fit only as their layout has them.
            let planned = state.targets.iter().filter(|(aim, _)| aim.destination() == wish.and_then(Aim::destination));
            let is_unlike =
                |aim: &Aim| aim.body().is_some_and(|other| !scene.bodies[other].is_like(&scene.bodies[body]));
            let is_bound = planned.clone().any(|(aim, _)| is_unlike(aim));
            let planned = planned
                .filter(|(aim, _)| Some(*aim) == wish && is_bound)
                .map(|(_, pose)| pose.translation.vector)
                .next();
            let mut goal = match wish.and_then(|aim| aim.delivered().zip(aim.destination())) {
                _ if fetched == Some(piece) => Bases::default(),
                Some((_, Destination::Body(below))) => Bases { sites: 0, tops: set_of(piece_of(below)) },
                Some((atom, _)) => {
                    let is_planned = |pose: &tampr_robot::math::Pose| {
                        planned.is_none_or(|it| (it - pose.translation.vector).norm() <= tampr_plan::POSE_GRACE)
                    };
                    Bases {
                        sites: sites_where(&|pose| snapshot.would_hold(scene, atom, pose) && is_planned(pose)),
                        tops: 0,
                    }
                }
                None => Bases { sites: Set::MAX, tops: Set::MAX },
            };
            // A body whose place is not on the board is left for later.
            let is_wanted = goal.sites != Set::MAX && (goal.sites | goal.tops != 0 || fetched == Some(piece));
            if !is_wanted {
                goal = Bases { sites: !crossed, tops: !set_of(fetched) };
            }
            let is_pending = wish.is_some() && state.batch.pending_for(body).is_some();
            if fetched == Some(piece) || wish.is_some() && (is_wanted || wish == Some(Aim::Park(body))) {
                goal.set(board.start[piece], !is_pending);
            }
            Piece { fits, goal, is_wanted }
        };
        board.bodies.iter().enumerate().map(piece).collect()
    }

    /// Solves a puzzle, and makes its moves.
    fn play(
        &mut self,
        start: &Snapshot,
        board: &Board,
        pieces: Vec<Piece>,
        sampler: &mut Sampler,
    ) -> Option<Vec<Arc<Move>>> {
        let (sites, scene) = (self.survey(start, board, sampler), self.world.scene);
        let known = RefCell::new(FxHashMap::default());
        let overlaps = |pair: [[usize; 2]; 2]| {
            *known.borrow_mut().entry(pair).or_insert_with(|| {
                let [one, other] = pair.map(|[piece, site]| {
                    let (body, pose) = (board.bodies[piece], board.spots[site].poses[piece]);
                    scene.bodies[body].form(scene.skins[body]).at(&pose.unwrap_or(start.poses[body]))
                });
                one.is_within(&other, 0.0)
            })
        };
        let mut puzzle = Puzzle { pieces, sites, overlaps: &overlaps };
        let mut made: Vec<((usize, Base), Arc<Move>)> = Vec::new();
        'solving: for _ in 0..board.bodies.len() + LAG / 4 {
            let solution = puzzle.solve(&board.start, ESTIMATES * sampler.effort, self.is_halted)?;
            tracing::debug!(pieces = board.bodies.len(), sites = board.spots.len(), moves = solution.len(), "solved");
            made.truncate(made.iter().zip(&solution).take_while(|(made, next)| made.0 == **next).count());
            let mut position = board.start.clone();
            for (index, &(piece, base)) in solution.iter().enumerate() {
                if index == made.len() {
                    let now = made.last().map_or(start, |(_, taken)| &taken.after).clone();
                    match self.make_move(now, board, (piece, base), sampler) {
                        Ok(taken) => made.push(((piece, base), taken)),
                        Err(mishap) => {
                            learn(&mut puzzle, board, (&position, piece, base), mishap);
                            continue 'solving;
                        }
                    }
                }
                position[piece] = base;
            }
            return Some(made.into_iter().map(|(_, taken)| taken).collect());
        }
        None
    }

    fn make_move(
        &mut self,
        now: Snapshot,
        board: &Board,
        (piece, base): (usize, Base),
        sampler: &mut Sampler,
    ) -> Result<Arc<Move>, Mishap> {
        let (body, mut state) = (board.bodies[piece], SearchState::new(now));
        let (destination, pose) = match base {
            Base::Site(site) => (board.spots[site as usize].destination, board.spots[site as usize].poses[piece]),
            Base::Piece(below) => (Some(Destination::Body(board.bodies[below as usize])), None),
        };
        let ground =
            destination.and_then(|it| self.serving(Aim::put(body, it))).ok_or(Mishap::Failed(FailureReason::NoRoom))?;
        state.targets.extend(pose.map(|pose| (ground.aim, pose)));
        self.world.show(&state.snapshot);
        let (request, effort) = (Request { solid: &board.others, ..Request::due(ground) }, sampler.effort);
        let mut mishap = Mishap::Failed(FailureReason::NoRoom);
        for more in 0..2 {
            sampler.effort = effort + more;
            let sampled = self.with_context(&state, request, sampler, |actions, context| {
                context.lookahead.keeps_target = true;
                actions.sample(context, None)
            });
            let connect = |it: Candidate| {
                if it.is_blocked() { Ok(it) } else { self.connect(&state, (it, &board.others), sampler) }
            };
            let outcome = match sampled.and_then(connect) {
                Ok(candidate) if candidate.ground != ground => Err(Mishap::Failed(FailureReason::PlaceOutOfReach)),
                Ok(candidate) if candidate.is_blocked() => {
                    let blockers = |paths: &mut dyn Iterator<Item = &tampr_actions::SweptPath>| {
                        Vec::from_iter(paths.flat_map(|path| &path.blockers).copied())
                    };
                    Err(Mishap::Blocked([blockers(&mut candidate.fetching()), blockers(&mut candidate.delivering())]))
                }
                connected => connected.and_then(|it| self.carry_out(&state, it, sampler)).map_err(Mishap::Failed),
            };
            sampler.effort = effort;
            match outcome {
                Ok(taken) => {
                    (self.on_move)(&taken);
                    return Ok(taken);
                }
                Err(other) => mishap = other,
            }
        }
        Err(mishap)
    }
}

/// Changes a puzzle so that it no longer allows a move that could not be made.
fn learn(puzzle: &mut Puzzle, board: &Board, (position, piece, base): (&Position, usize, Base), mishap: Mishap) {
    let stacks = Stacks::new(position);
    let ends @ [(from, from_level), (to, to_level)] = [stacks.places[piece], stacks.place_on(base)];
    match mishap {
        Mishap::Blocked(blockers) => {
            tracing::debug!(?ends, ?blockers, "blocked");
            for ((site, level), blockers) in ends.into_iter().zip(blockers) {
                let others =
                    blockers.into_iter().filter_map(|body| board.bodies.iter().position(|&other| other == body));
                let hindrances = others.map(|other| (level, stacks.places[other].0, stacks.places[other].1));
                puzzle.sites[site as usize].hindrances.extend(hindrances);
            }
        }
        Mishap::Failed(reason) => {
            tracing::debug!(?ends, ?reason, "failure");
            match reason {
                FailureReason::PlaceOutOfReach if to_level > 0 => puzzle.sites[to as usize].capacity = to_level,
                _ if reason >= FailureReason::NoRoom => puzzle.pieces[piece].fits.set(base, false),
                _ if position[piece] == board.start[piece] => puzzle.pieces[piece].fits = Bases::default(),
                _ if from_level > 0 => puzzle.sites[from as usize].capacity = from_level,
                _ => puzzle.pieces[piece].fits.set(position[piece], false),
            }
        }
    }
}
