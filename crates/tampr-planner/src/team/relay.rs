//! Passes a body from arm to arm, until one has it that reaches its destination.

use ordered_float::OrderedFloat;
use rand::RngExt;
use tampr_actions::sampling::{Surface, TRIES, pose_at};
use tampr_actions::teamwork::{Handover, handover, let_go, take_hold, withdraw_from};
use tampr_actions::{Aim, Destination, Ending};
use tampr_robot::math::{LANES, Pose};
use tampr_scene::{Atom, Formula};

use super::member::NOTHING;
use super::solo::Job;
use super::tasks::Task;
use super::{Failed, Team, Tried};

/// A body is left for another arm within this share of both arms' reach.
const HANDY: f64 = 0.9;

impl Team<'_> {
    /// Does a delivery by way of the fewest arms.
    pub(super) fn relay(&mut self, task: &Task) -> Tried {
        let (body, _) = task.errand().ok_or(Failed)?;
        (0..TRIES)
            .find_map(|tries| {
                let chain = self.chain(task, body).filter(|_| !(self.is_halted)())?;
                let passed = self.attempt(|team| {
                    for (hop, pair) in chain.windows(2).enumerate() {
                        let (arms, is_last) = ([pair[0], pair[1]], hop + 2 == chain.len());
                        // A table lets each arm keep its own time, and gives the second a free choice of grasp.
                        let by_table =
                            if tries == 1 { Err(Failed) } else { team.attempt(|team| team.leave_for(arms, body)) };
                        by_table.or_else(|_| team.hand_over(arms, body, Some(task).filter(|_| is_last)))?;
                    }
                    team.alone(chain[chain.len() - 1], task)
                });
                passed.ok()
            })
            .ok_or(Failed)
    }

    /// At least two arms, of which the first reaches a task's body, the last its destination, and each the next.
    fn chain(&mut self, task: &Task, body: usize) -> Option<Vec<usize>> {
        let holder = self.scheduler.state().attachments().find(|(_, it)| it.body == body).map(|(arm, _)| arm);
        let arms = (0..self.members.len())
            .filter(|&arm| (holder == Some(arm) || self.is_idle(arm)) && self.can_lift(arm, body));
        let arms = Vec::from_iter(arms.map(|arm| (arm, self.ends(arm, task))));
        let shakes = Vec::from_iter(
            arms.iter().map(|_| 1.0 + 0.3 * (self.level + self.setbacks) as f64 * self.rng.random::<f64>()),
        );
        let allowance = self.leeway() + self.scene.bodies[body].diameter() / 2.0 / self.scene.arms[0].reach;
        let stretch = |index: usize, end: usize| {
            let (arm, ends) = &arms[index];
            Some(self.stretch_to(*arm, ends.get(end..=end)?)).filter(|&it| it <= allowance).map(|it| it * shakes[index])
        };
        let starts = (0..arms.len()).filter(|&it| holder.is_none_or(|holder| holder == arms[it].0));
        let mut chains = Vec::from_iter(starts.filter_map(|first| Some((stretch(first, 0)?, vec![first]))));
        for _ in 1..arms.len() {
            // The cheapest chain to each arm is all that is needed to go on from there.
            let longer = (0..arms.len()).filter_map(|next| {
                let open = chains.iter().filter(|(_, chain)| {
                    !chain.contains(&next) && self.may_meet(arms[chain[chain.len() - 1]].0, arms[next].0)
                });
                let ways = open.map(|(cost, chain)| {
                    (
                        cost + self.gap([chain[chain.len() - 1], next].map(|it| arms[it].0)),
                        [&chain[..], &[next]].concat(),
                    )
                });
                ways.min_by(|a, b| a.0.total_cmp(&b.0))
            });
            chains = longer.collect();
            let whole =
                chains.iter().filter_map(|(cost, chain)| Some((cost + stretch(chain[chain.len() - 1], 1)?, chain)));
            if let Some((_, chain)) = whole.min_by(|a, b| a.0.total_cmp(&b.0)) {
                return Some(chain.iter().map(|&it| arms[it].0).collect());
            }
        }
        None
    }

    /// How far apart two arms are, as a share of how far they reach together.
    fn gap(&self, arms: [usize; 2]) -> f64 {
        let [own, other] = arms.map(|arm| &self.scene.arms[arm]);
        self.farthest(arms[0], &[other.shoulder_in(&self.scheduler.state().config)]) * own.reach
            / (own.reach + other.reach)
    }

    /// Has one arm put a body down where another reaches it.
    fn leave_for(&mut self, [giver, taker]: [usize; 2], body: usize) -> Tried {
        self.prepare(giver, false, Formula::default())?;
        let points = Vec::from_iter((0..TRIES * LANES).map(|_| self.rng.random()));
        let (world, snapshot) = self.outlook(giver, &[]);
        let regions = (0..self.scene.regions.len()).map(Destination::Region).filter(|it| it.bin(self.scene).is_none());
        let surfaces = Vec::from_iter(regions.filter_map(|it| Surface::new(world.scene, &snapshot, body, it)));
        let mut others = world.resting(&snapshot);
        others.remove(body);
        let stretch = |pose: &Pose| {
            [giver, taker].map(|arm| self.stretch_to(arm, &[pose.translation.vector])).into_iter().fold(0.0, f64::max)
        };
        let places = surfaces.chunks(1).flat_map(|surface| {
            points.iter().filter_map(|&it| Some((surface[0].destination, pose_at(surface, it, [false; 2]).1?)))
        });
        let mut places = Vec::from_iter(
            places.map(|(region, pose)| (stretch(&pose), region, pose)).filter(|it| it.0 <= HANDY * self.leeway()),
        );
        places.sort_by_cached_key(|it| OrderedFloat(it.0));
        // The neighbours must leave room for the second arm's fingers too.
        others.remove_range(self.scene.movable_count..);
        let is_roomy = |pose: &Pose| {
            world
                .obstacles
                .near(&world.placed(body, pose), &others, self.scene.bodies[body].size().min())
                .next()
                .is_none()
        };
        let (_, region, pose) = places.into_iter().find(|it| is_roomy(&it.2)).ok_or(Failed)?;

        let (aim, point) = (Aim::put(body, region), self.scene.bodies[body].middle(&snapshot.poses[body]));
        let reason =
            format!("`{}` takes `{}` on from there", self.scene.arms[taker].name, self.scene.bodies[body].name);
        self.clear_around(giver, &[point, pose.translation.vector]);
        self.with_body_at_hand(giver, body, |team| {
            team.act((giver, &reason), (aim, &[(aim, pose)]), |actions, context| actions.sample(context, None))
                .map(drop)
        })
    }

    /// Has one arm hand a body to another in the air, with a grasp that suits the `last` task if that is the next thing.
    fn hand_over(&mut self, [giver, taker]: [usize; 2], body: usize, last: Option<&Task>) -> Tried {
        let (scene, name) = (self.scene, &self.scene.bodies[body].name);
        let aim = last.and_then(|task| task.delivery).unwrap_or(Aim::hold(body));
        let targets = Vec::from_iter(last.and_then(|task| Some((aim, self.planned_place(taker, task)?))));
        let reason = format!(
            "`{}` hands `{name}` to `{}`, which reaches further that way",
            scene.arms[giver].name, scene.arms[taker].name
        );
        self.scheduler.state().grippers[taker].attached.map_or(Ok(()), |_| Err(Failed))?;
        if !self.scheduler.state().is_held(body) {
            self.clear_around(giver, &[scene.bodies[body].middle(&self.scheduler.state().poses[body])]);
        }
        self.with_body_at_hand(giver, body, |team| {
            team.prepare(taker, false, Formula::default())?;
            let ([mut first, mut second], config) = ([team.sampler(), team.sampler()], &team.scheduler.state().config);
            let reaches = [giver, taker].map(|arm| (scene.arms[arm].shoulder_in(config), scene.arms[arm].reach));
            let outlooks = [team.outlook(giver, &[taker]), team.outlook(taker, &[giver])];
            let contexts = [
                &mut team.context(&outlooks[0], (Aim::hold(body), &[]), &mut first),
                &mut team.context(&outlooks[1], (aim, &targets), &mut second),
            ];
            let sampled =
                handover(contexts, body, reaches).inspect_err(|reason| tracing::debug!(?reason, "no handover"));
            let Handover { offer, taken } = sampled.map_err(|_| Failed)?;
            team.clear_around(giver, &[taken.pose.translation.vector]);
            team.act((giver, &reason), (Aim::hold(body), &[]), |_, _| Ok(offer))?;
            team.act((taker, &reason), (Aim::hold(body), &[]), |_, context| {
                take_hold(context, (body, &taken), Ending::Attach(body))
            })?;
            team.act((giver, &reason), (NOTHING, &[]), |_, context| {
                let_go(context, format!("(give {name})"), Ending::Yield)
            })?;
            team.act((giver, &reason), (NOTHING, &[]), |_, context| withdraw_from(context, body)).map(drop)
        })
    }

    /// Does something that begins by picking a body up. If that fails, the arm's own search first clears the way and does the pick.
    fn with_body_at_hand(&mut self, arm: usize, body: usize, work: impl Fn(&mut Self) -> Tried) -> Tried {
        let prepared = |team: &mut Self| team.prepare(arm, false, Formula::default()).and_then(|()| work(team));
        self.attempt(prepared).or_else(|_| {
            (self.level > 0 && !self.scheduler.state().is_held(body)).then_some(()).ok_or(Failed)?;
            let job = Job {
                arm,
                leads: false,
                goal: Formula::Atom(Atom::Holding { body }),
                immovable: self.held_by_others(arm),
                layout: Vec::new(),
            };
            self.attempt(|team| team.take_on(&job).and_then(|()| prepared(team)))
        })
    }
}
