//! A scene as a PDDL problem, in which a body is put in a region or on another body in one step.

use std::collections::BTreeSet;

use tampr_pddl::Step;
use tampr_plan::{POSE_GRACE, WorldState};
use tampr_robot::math::Vector;
use tampr_scene::{Atom, Scene};

use crate::{InputError, Plan};

const PREDICATES: &str = "(in ?b - body ?r - region) (on ?b ?below - body) (clear ?b - body) (stackable ?b - body)
    (shares-tag ?a ?b) (taller ?a ?b - body) (wider ?a ?b - body) (behind ?a ?b - region) (left-of ?a ?b - region)";
const LEAVE: &str = "(forall (?r - region) (not (in ?b ?r)))
    (forall (?old - body) (when (on ?b ?old) (and (not (on ?b ?old)) (clear ?old))))";
/// What no tag can be called here: the other predicates, the actions, and the words of PDDL and of rules.
const RESERVED: &str = "in on clear stackable shares-tag taller wider behind left-of put stack and or not imply forall \
                        exists when probabilistic some every any linked as-goal";
/// What a body is if it is nearer to the greatest of a scene's heights, or widths, than to the least. A tag takes precedence.
const SIZES: [[&str; 2]; 2] = [["tall", "taller"], ["wide", "wider"]];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    In(usize),
    On(usize),
}

/// Where each movable body rests, if that is in a region or on another.
pub(super) struct Arrangement {
    pub(super) places: Vec<Option<Place>>,
    state: WorldState,
}

impl Place {
    pub(super) fn atom(self, body: usize) -> Atom {
        match self {
            Self::In(region) => Atom::In { body, region },
            Self::On(below) => Atom::On { body, below },
        }
    }
}

/// Those of some tags that can be predicates, in lower case.
pub(super) fn usable(tags: impl Iterator<Item = impl AsRef<str>>) -> BTreeSet<String> {
    let is_usable = |tag: &String| {
        tag.starts_with(char::is_alphabetic)
            && tag.chars().all(|it| it.is_alphanumeric() || "-_".contains(it))
            && !tag.starts_with("goal-")
            && !RESERVED.split(' ').any(|word| word == tag)
    };
    tags.map(|tag| tag.as_ref().to_lowercase())
        .chain(SIZES.map(|[word, _]| word.to_owned()))
        .filter(is_usable)
        .collect()
}

pub(super) fn domain(tags: &BTreeSet<String>) -> String {
    let tags: String = tags.iter().map(|tag| format!("({tag} ?a)")).collect();
    format!(
        "(define (domain arranging) (:types body region) (:predicates {PREDICATES} {tags})
           (:action put :parameters (?b - body ?to - region)
             :precondition (and (clear ?b) (not (in ?b ?to))) :effect (and (in ?b ?to) {LEAVE}))
           (:action stack :parameters (?b ?to - body)
             :precondition (and (clear ?b) (clear ?to) (stackable ?to) (not (= ?b ?to)))
             :effect (and (on ?b ?to) (not (clear ?to)) {LEAVE})))"
    )
}

/// Bodies are named `b0`, `b1` and so on, and regions `r0`, so that a scene's own names cannot matter.
pub(super) fn step((body, place): (usize, Place)) -> Step {
    let (action, to) = match place {
        Place::In(region) => ("put", format!("r{region}")),
        Place::On(below) => ("stack", format!("b{below}")),
    };
    Step { action: action.to_owned(), arguments: vec![format!("b{body}"), to] }
}

pub(super) fn read_step(Step { action, arguments }: &Step) -> Option<(usize, Place)> {
    let [body, to] = arguments.first_chunk()?.each_ref().map(|name| name[1..].parse().ok());
    Some((body?, if action == "put" { Place::In(to?) } else { Place::On(to?) }))
}

impl Arrangement {
    /// Of regions that overlap, a body is in the smallest.
    pub(super) fn of(scene: &Scene) -> Self {
        let (state, area) =
            (WorldState::start(scene), |region: usize| scene.regions[region].size.iter().product::<f64>());
        let mut regions = Vec::from_iter(0..scene.regions.len());
        regions.sort_by(|&a, &b| area(a).total_cmp(&area(b)));
        let place = |body: usize| {
            let below = state.below(body).into_iter().filter(|&below| below < scene.movable_count);
            let mut places = below.map(Place::On).chain(regions.iter().copied().map(Place::In));
            places.find(|place| state.holds(scene, place.atom(body)))
        };
        Self { places: (0..scene.movable_count).map(place).collect(), state }
    }

    /// What a plan does from here. A body that is moved again is only shown to go to its last place, unless it is stacked or
    /// unstacked on the way, which other moves may depend on.
    pub(super) fn moves(&self, scene: &Scene, plan: &Plan) -> Result<Vec<(usize, Place)>, InputError> {
        let (mut moves, mut places) = (Vec::<(usize, Place)>::new(), self.places.clone());
        for count in
            (1..=plan.steps.len()).filter(|&count| plan.steps[count - 1].release.is_some() || count == plan.steps.len())
        {
            for (body, now) in Self::of(&tampr_plan::scene_after(scene, plan, count)?).places.into_iter().enumerate() {
                if let Some(now) = now.filter(|&now| places[body].replace(now) != Some(now)) {
                    moves.push((body, now));
                }
            }
        }
        let is_stacked = |body: usize| {
            let all =
                moves.iter().copied().chain((0..).zip(&self.places).filter_map(|(it, place)| Some((it, (*place)?))));
            all.clone().any(|(it, place)| place == Place::On(body) || it == body && matches!(place, Place::On(_)))
        };
        let counts = |&(index, &(body, place)): &(usize, &(usize, Place))| {
            is_stacked(body)
                || moves[index + 1..].iter().all(|later| later.0 != body) && self.places[body] != Some(place)
        };
        Ok(moves.iter().enumerate().filter(counts).map(|(_, it)| *it).collect())
    }

    /// The text of a problem that starts here, and has no goal.
    pub(super) fn problem(&self, scene: &Scene, usable: &BTreeSet<String>) -> String {
        let tags =
            |name: &String| BTreeSet::from_iter(scene.tags.get(name).into_iter().flatten().map(|it| it.to_lowercase()));
        let bodies = (0..scene.movable_count).map(|it| (format!("b{it}"), "body", tags(&scene.bodies[it].name)));
        let regions = scene.regions.iter().enumerate().map(|(at, it)| (format!("r{at}"), "region", tags(&it.name)));
        let (things, mut facts) = (Vec::from_iter(bodies.chain(regions)), String::new());
        for (name, kind, own) in &things {
            facts.extend(own.intersection(usable).map(|tag| format!("({tag} {name})")));
            let kin = things.iter().filter(|(other, _, theirs)| other != name && !own.is_disjoint(theirs));
            facts.extend(
                kin.filter(|it| [kind, &it.1] != [&"region"; 2]).map(|it| format!("(shares-tag {name} {})", it.0)),
            );
        }
        for (body, place) in self.places.iter().enumerate() {
            facts.extend(place.map(|place| match place {
                Place::In(region) => format!("(in b{body} r{region})"),
                Place::On(below) => format!("(on b{body} b{below})"),
            }));
            facts.extend((!self.places.contains(&Some(Place::On(body)))).then(|| format!("(clear b{body})")));
            facts.extend(scene.bodies[body].is_stackable.then(|| format!("(stackable b{body})")));
        }
        self.add_sizes(scene, &|word| things.iter().any(|it| it.2.contains(word)), &mut facts);
        self.add_layout(scene, &mut facts);
        let objects: String = things.iter().map(|(name, kind, _)| format!("{name} - {kind} ")).collect();
        format!("(define (problem scene) (:objects {objects}) (:init {facts}) (:goal (and)))")
    }

    fn add_sizes(&self, scene: &Scene, is_tag: &dyn Fn(&str) -> bool, facts: &mut String) {
        let size = |body: usize| {
            let (shape, [low, high]) = (&scene.bodies[body], scene.bodies[body].heights(&scene.bodies[body].pose));
            // The sides of its box that are not upright.
            let up = (shape.pose.rotation.inverse() * Vector::z()).iamax();
            [high - low, shape.size()[(up + 1) % 3].max(shape.size()[(up + 2) % 3])]
        };
        for (measure, [much, more]) in SIZES.into_iter().enumerate() {
            let sizes = Vec::from_iter((0..self.places.len()).map(|body| size(body)[measure]));
            let middle = f64::midpoint(
                sizes.iter().fold(0.0, |a, b| b.max(a)),
                sizes.iter().fold(f64::INFINITY, |a, b| b.min(a)),
            );
            for (body, size) in sizes.iter().enumerate() {
                facts.extend((size - middle > POSE_GRACE && !is_tag(much)).then(|| format!("({much} b{body})")));
                let less = (0..sizes.len()).filter(|&other| size - sizes[other] > POSE_GRACE);
                facts.extend(less.map(|other| format!("({more} b{body} b{other})")));
            }
        }
    }

    /// One region is behind another if it lies along that one's x axis, and left of it if along its y axis.
    fn add_layout(&self, scene: &Scene, facts: &mut String) {
        for (own, region) in scene.regions.iter().enumerate() {
            for other in 0..scene.regions.len() {
                let [frame, theirs] = [own, other].map(|it| self.state.region_pose(scene, it));
                let offset = frame.inv_mul(&theirs).translation.vector;
                for (axis, name) in ["behind", "left-of"].into_iter().enumerate() {
                    let is_beyond =
                        offset[axis] > region.size[axis] / 2.0 && offset[1 - axis].abs() < region.size[1 - axis] / 2.0;
                    facts.extend(is_beyond.then(|| format!("({name} r{other} r{own})")));
                }
            }
        }
    }
}
