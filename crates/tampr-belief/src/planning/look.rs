//! Looks: where from, with what moved away, and at what cost.

use std::collections::BTreeMap;

use ordered_float::OrderedFloat;
use rand::RngExt;
use tampr_robot::math::Vector;
use tampr_robot::{Config, distance};

use super::{Planner, foresight, viewpoints};
use crate::belief::Particles;
use crate::outcomes::LookTraits;
use crate::setting::{Fog, Layout, Situation};
use crate::sight::View;

/// Costs are in steps. A look is one, and so is each that fails; to move a body or a door takes two.
const LOOK_COST: f64 = 1.0;
const RETRY_COST: f64 = 1.0;
const OCCLUDER_COST: f64 = 2.0;
/// Of equal looks, the nearer is taken.
const COST_PER_RADIAN: f64 = 0.05;
/// A look that is less likely to succeed is not worth taking.
const LEAST_CHANCE: f64 = 1e-3;
/// How many viewpoints are drawn for a camera on the robot, at the least effort.
const VIEWPOINTS: usize = 32;
const MOST_EFFORT: usize = 16;
/// How many configurations are tried for getting the robot out of a fixed camera's way.
const SIDESTEPS: usize = 40;
/// A stance that sees this share of what a look was planned to see is taken at once, and one with less than that is none.
const AMPLE_SHARE: f64 = 0.9;
const LEAST_SHARE: f64 = 0.5;

#[derive(Clone, Debug)]
pub(super) struct Look {
    pub(super) body: usize,
    /// The joint of the door or the drawer that has to be opened first.
    pub(super) opens: Option<usize>,
    /// The movable bodies that have to go first.
    pub(super) occluders: Vec<usize>,
    /// The particles that are then in sight, and their weight when the look was planned.
    pub(super) targets: Vec<usize>,
    weight: f64,
    /// From the camera to each credible particle that nothing fixed hides, the targets first.
    sight_lines: Vec<[Vector; 2]>,
    /// Where the robot is to be, once that is known.
    pub(super) stance: Option<Config>,
    /// Whether the robot has already looked in vain from where it is.
    pub(super) must_move: bool,
    is_from_fixed_camera: bool,
    /// The middle of its targets.
    pub(super) site: Vector,
    /// Whether its targets are in sight already.
    pub(super) is_free: bool,
    pub(super) traits: LookTraits,
    pub(super) cost: f64,
}

impl Look {
    pub(super) fn moves_nothing(&self) -> bool {
        self.opens.is_none() && self.occluders.is_empty()
    }

    /// The lines that its clearing keeps free: its own or, to be tidy, those of the looks that may follow too.
    pub(super) fn sight_lines(&self, is_tidy: bool) -> &[[Vector; 2]] {
        &self.sight_lines[..if is_tidy { self.sight_lines.len() } else { self.targets.len() }]
    }

    /// Whether its targets still have most of the weight that it was chosen for.
    pub(super) fn is_promising(&self, particles: &Particles) -> bool {
        let targets = self.targets.iter().filter_map(|&index| particles.all.get(index));
        targets.map(|particle| particle.weight).sum::<f64>() >= LEAST_SHARE * self.weight
    }
}

/// Self-loop determinisation: the expected cost of an action that is tried until it succeeds, each time with this
/// `chance`, if a try that fails costs `retry`.
pub(super) fn self_loop_cost(cost: f64, retry: f64, chance: f64) -> f64 {
    cost + retry * (1.0 / chance - 1.0)
}

impl Planner<'_> {
    /// The looks for a hidden body, with those that open a door or a drawer, the best first.
    pub(super) fn all_looks(
        &mut self,
        (from, fog): (&Situation, &Fog),
        body: usize,
        particles: &Particles,
    ) -> Vec<Look> {
        let (setting, layout) = (self.setting, Layout::new(self.setting, from, fog));
        let (mut looks, carriers) = (self.looks(&layout, from, body, particles), particles.carriers(setting, from));
        for joint in setting.openable(from) {
            let opened = setting.with_open(from, joint);
            let mut behind = particles.carried(setting, body, [from, &opened]);
            for (particle, carrier) in behind.all.iter_mut().zip(&carriers) {
                let is_behind = carrier.map_or(setting.is_beside(from, joint, particle.centre), |it| it == joint);
                particle.weight *= f64::from(is_behind);
            }
            if !behind.credible().is_empty() {
                let found = self.looks(&Layout::new(setting, &opened, fog), &opened, body, &behind).into_iter();
                looks.extend(found.map(|look| Look { opens: Some(joint), cost: look.cost + OCCLUDER_COST, ..look }));
            }
        }
        looks.sort_by_cached_key(|it| OrderedFloat(it.cost));
        let (view, tool) = (View::of(setting, self.eyes, from), setting.tool_pose(&from.exit[0]).translation.vector);
        for look in &mut looks {
            let closes = look.opens.map_or(0, |joint| setting.left_open(from, joint).len());
            look.traits =
                foresight::traits([look.opens.is_some().into(), closes, look.occluders.len()], look.site - tool);
            look.is_free = look.moves_nothing()
                && look.targets.iter().all(|&index| view.sees(&layout, body, particles.all[index].centre));
        }
        if let Some(outcomes) = self.outcomes {
            foresight::rank(&mut looks, particles, tool, outcomes);
        }
        looks
    }

    /// The looks for a body that have a chance, the cheapest first. Of those that move the same bodies, few are kept.
    pub(super) fn looks(&mut self, layout: &Layout, from: &Situation, body: usize, particles: &Particles) -> Vec<Look> {
        let (mut looks, standoff, credible) = (Vec::new(), &from.exit[from.exit.len() - 1], particles.credible());
        let (mut checker, total) = (layout.checker(self.margin), particles.all.iter().map(|it| it.weight).sum::<f64>());
        for eye in self.eyes {
            if eye.is_fixed() {
                looks.extend(self.looks_in(&View::without_robot(eye), layout, (body, particles, &credible), None));
                continue;
            }
            let count = VIEWPOINTS * self.effort.min(MOST_EFFORT);
            let aimed = (0..count).filter_map(|draw| {
                let (target, wildness) =
                    (particles.at_share(total * self.rng.random::<f64>())?.centre, draw as f64 / count as f64);
                viewpoints::aim(self.setting.kinematics(), eye, target, (standoff, wildness), self.rng)
            });
            let stances: Vec<Config> =
                aimed.filter(|config| checker.is_clear(config)).chain([from.exit[0].clone()]).collect();
            for stance in stances {
                let view = View::new(self.setting, &[*eye], &stance, from.held);
                let travel = COST_PER_RADIAN * distance(&stance, &from.exit[0]);
                let found = self.looks_in(&view, layout, (body, particles, &credible), Some(&stance));
                looks.extend(found.into_iter().map(|look| Look { cost: look.cost + travel, ..look }));
            }
        }
        looks.sort_by_cached_key(|it| OrderedFloat(it.cost));
        let mut counts: BTreeMap<Vec<usize>, usize> = BTreeMap::new();
        looks.retain(|look| {
            *counts.entry(look.occluders.clone()).and_modify(|count| *count += 1).or_insert(1) <= self.effort
        });
        looks
    }

    /// A look for each set of movable bodies that hides some particle from one camera.
    fn looks_in(
        &self,
        view: &View,
        layout: &Layout,
        (body, particles, credible): (usize, &Particles, &[usize]),
        stance: Option<&Config>,
    ) -> Vec<Look> {
        let movable = self.setting.scene().movable_count;
        let rays = credible.iter().filter_map(|&index| {
            let line = view.lines(particles.all[index].centre).next()?;
            let crossed = layout.crossed_by(line).filter(|&other| other != body);
            Some((index, line, crossed.map(|other| (other < movable).then_some(other)).collect::<Option<Vec<_>>>()?))
        });
        let rays: Vec<(usize, [Vector; 2], Vec<usize>)> = rays.collect();
        let mut sets: Vec<&Vec<usize>> = rays.iter().map(|(.., occluders)| occluders).collect();
        sets.sort_unstable();
        sets.dedup();
        let look = |occluders: &Vec<usize>| {
            let (open, shut): (Vec<_>, Vec<_>) =
                rays.iter().partition(|(.., own)| own.iter().all(|it| occluders.contains(it)));
            let weight: f64 = open.iter().map(|(index, ..)| particles.all[*index].weight).sum();
            let chance = weight * (1.0 - self.setting.scene().uncertainty.miss_rate);
            (chance >= LEAST_CHANCE).then(|| Look {
                body,
                opens: None,
                site: open.iter().map(|(_, line, _)| line[1]).sum::<Vector>() / open.len() as f64,
                is_free: false,
                traits: LookTraits::default(),
                occluders: occluders.clone(),
                targets: open.iter().map(|(index, ..)| *index).collect(),
                weight,
                sight_lines: open.iter().chain(&shut).map(|(_, line, _)| *line).collect(),
                stance: stance.cloned(),
                must_move: false,
                is_from_fixed_camera: stance.is_none(),
                cost: OCCLUDER_COST * occluders.len() as f64 + self_loop_cost(LOOK_COST, RETRY_COST, chance),
            })
        };
        sets.into_iter().filter_map(look).collect()
    }

    /// A clear configuration that sees enough of a look's targets, with the bodies as they are `from` here.
    pub(super) fn stance(
        &mut self,
        layout: &Layout,
        from: &Situation,
        look: &Look,
        particles: &Particles,
    ) -> Option<Config> {
        let targets = || look.targets.iter().filter_map(|&index| particles.all.get(index));
        let weight: f64 = targets().map(|particle| particle.weight).sum();
        let (kinematics, standoff) = (self.setting.kinematics(), &from.exit[from.exit.len() - 1]);
        let (base, start) = (kinematics.base_joints(), self.setting.start().exit.swap_remove(0));
        let folded: Config = standoff[..base].iter().chain(&start[base..]).copied().collect();
        let sidesteps = (0..if look.is_from_fixed_camera { SIDESTEPS } else { 0 }).map(|draw| {
            let (about, spread) = (if draw % 2 == 0 { &folded } else { standoff }, 0.3 * ((draw / 2) as f64).sqrt());
            let values = about.iter().zip(kinematics.variables());
            values.map(|(value, variable)| variable.clamp(value + spread * self.rng.random_range(-1.0..1.0))).collect()
        });
        let mut checker = layout.checker(self.margin);
        let elsewhere =
            [standoff].into_iter().chain(&look.stance).cloned().chain(sidesteps).filter(|it| checker.is_clear(it));
        let mut best = (LEAST_SHARE * weight, None);
        let configs = std::iter::once(from.exit[0].clone()).chain(elsewhere);
        for config in configs.filter(|config| !look.must_move || *config != from.exit[0]) {
            let view = View::new(self.setting, self.eyes, &config, from.held);
            let seen: f64 = targets().filter(|it| view.sees(layout, look.body, it.centre)).map(|it| it.weight).sum();
            if seen >= AMPLE_SHARE * weight {
                return Some(config);
            } else if seen > best.0 {
                best = (seen, Some(config));
            }
        }
        best.1
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_look_with_one_chance_in_four_costs_four() {
        assert_eq!(super::self_loop_cost(1.0, 1.0, 0.25), 4.0);
        assert_eq!(super::self_loop_cost(3.0, 2.0, 0.5), 5.0);
    }
}
