//! The filter: what a step did, what was seen, and what was not.

use rand::RngExt;
use tampr_collision::Placed;
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Config, distance};
use tampr_search::Rng;

use super::{Belief, Estimate, Fix, Gaussian, LEAST_RATE, News};
use crate::setting::{Layout, ProvedStep, Setting, Support};
use crate::sight::View;

/// How many samples of the other hidden bodies say how likely they are to be in a ray's way.
const OCCLUDER_SAMPLES: usize = 25;
/// A robot further than this from where it should be, in joint space, has to find a new way out.
const ON_COURSE: f64 = 0.05;
/// A grasp of a body that is there is never taken to fail less often than this.
const LEAST_FAILURE_RATE: f64 = 0.05;
/// The fingers would have met a body within this share of its diameter of the pose that they closed on.
const CAPTURE: f64 = 0.25;
/// How many poses about a detection are tried, for one that is inside nothing.
const SETTLING_TRIES: usize = 32;

impl Belief {
    /// Takes in the robot's own senses, after the step that it has just `taken`, if any. That comes with the pose
    /// at which it reached for a body.
    pub(crate) fn feel(
        &mut self,
        setting: &Setting,
        taken: Option<(&ProvedStep, Option<Pose>)>,
        (config, is_holding): (Config, bool),
        news: &mut Vec<News>,
    ) {
        let (step, aimed_at) = (taken.map(|(motion, _)| &motion.step), taken.and_then(|(_, aimed_at)| aimed_at));
        let before = self.situation.clone();
        for rider in step.map_or(Vec::new(), |step| setting.apply_effects(&mut self.situation, step)) {
            let pose = self.situation.poses[rider].unwrap_or_default();
            self.bodies[rider] = Estimate::Located(self.carried(setting, rider, pose));
        }
        for (body, estimate) in self.bodies.iter_mut().enumerate().filter(|_| before.joints != self.situation.joints) {
            if let Estimate::Hidden(particles) = estimate {
                *particles = particles.carried(setting, body, [&before, &self.situation]);
            }
        }
        self.situation.handled.take_if(|_| !is_holding);
        let mut exit = taken.map_or(&self.situation.exit, |(motion, _)| &motion.exit).clone();
        exit.truncate(if distance(&exit[0], &config) <= ON_COURSE { exit.len() } else { 1 });
        let tool = setting.tool_pose(&config);
        exit[0] = config;
        self.situation.exit = exit;

        if let Some((body, pose)) = step.and_then(|step| setting.body_named(step.attach.as_ref()?).ok()).zip(aimed_at) {
            self.close_gripper(setting, body, &pose, is_holding.then(|| tool.inv_mul(&pose)), news);
        }
        if let Some((body, grasp)) = self.situation.held.take_if(|_| !is_holding) {
            let model = &setting.scene().uncertainty;
            if step.is_some_and(|step| step.release.is_some()) {
                let pose = tool * grasp;
                let pose = setting.settle(&self.situation, body, &pose, Fix::at(pose).gate(model));
                self.situation.poses[body] = Some(pose);
                self.bodies[body] = Estimate::Located(self.carried(setting, body, pose));
            } else {
                news.push(News::Dropped(setting.name(body).to_owned()));
                self.widen(setting, body);
            }
        }
        // This comes last, since a body that the step has put down can be slid too.
        if step.is_some_and(|step| step.path.len() > 1) {
            self.age(setting);
        }
    }

    /// The belief about a body that the gripper takes or leaves at `pose`. It is as precise as it was before.
    fn carried(&self, setting: &Setting, body: usize, pose: Pose) -> Fix {
        let variance = self.fix(body).map_or(1.0, |fix| fix.estimate(&setting.scene().uncertainty).variance);
        Fix::new(Gaussian { mean: pose, variance })
    }

    /// While the robot moved, so may one of the bodies at rest.
    pub(crate) fn age(&mut self, setting: &Setting) {
        let resting = (0..self.bodies.len()).filter(|&body| self.situation.grip_on(body).is_none()).count();
        let model = &setting.scene().uncertainty;
        let chance = model.move_rate / resting as f64;
        for (estimate, pose) in self.bodies.iter_mut().zip(&self.situation.poses) {
            match estimate {
                Estimate::Located(fix) if pose.is_some() => fix.age(model, chance),
                Estimate::Located(_) => {}
                Estimate::Hidden(particles) => particles.diffuse(chance),
            }
        }
    }

    fn close_gripper(&mut self, setting: &Setting, body: usize, at: &Pose, grasp: Option<Pose>, news: &mut Vec<News>) {
        let model = &setting.scene().uncertainty;
        if let Some(grasp) = grasp {
            (self.situation.held, self.situation.poses[body]) = (Some((body, grasp)), None);
            (self.bodies[body], self.widened[body]) = (Estimate::Located(self.carried(setting, body, *at)), false);
            return;
        }
        news.push(News::Fumbled(setting.name(body).to_owned()));
        let likelihood = model.grasp_failure_rate.max(LEAST_FAILURE_RATE);
        let (centre, reach) = (setting.centre(body, at), CAPTURE * setting.diameter(body));
        match &mut self.bodies[body] {
            Estimate::Located(fix) => fix.contradict(likelihood),
            Estimate::Hidden(all) => {
                all.weigh(|it| if (it.centre - centre).norm() <= reach { likelihood } else { 1.0 })
            }
        }
    }

    /// Takes in what the cameras detected. Returns whether it is worth observing again at once.
    pub(crate) fn see(
        &mut self,
        setting: &Setting,
        view: &View,
        detections: &[(usize, Pose)],
        rng: &mut Rng,
        news: &mut Vec<News>,
    ) -> bool {
        let (mut layout, held) =
            (Layout::new(setting, &self.situation, &[]), self.situation.held.map(|(body, _)| body));
        for (body, pose) in detections.iter().filter(|(body, _)| Some(*body) != held) {
            news.extend(self.detect(setting, (&mut layout, &view.robot), *body, pose, rng));
        }

        let (model, occluders) = (&setting.scene().uncertainty, self.occluders(setting));
        let is_rough = |body: usize| self.fix(body).is_some_and(|fix| fix.is_rough(model));
        let mut is_uneasy = detections.iter().any(|&(body, _)| Some(body) != held && is_rough(body));
        let tool = setting.tool_pose(&self.situation.exit[0]).translation.vector;
        let miss_rate = model.miss_rate.max(LEAST_RATE);
        let visibility = |body: usize, point: Vector| {
            let lines: Vec<[Vector; 2]> = view.clear_lines(&layout, body, point).collect();
            let is_clear = |sample: &&Vec<(usize, Placed)>| {
                let blocks = |line| sample.iter().any(|(other, it)| *other != body && it.meets_segment(line, 0.0));
                lines.iter().any(|&line| !blocks(line))
            };
            occluders.iter().filter(is_clear).count() as f64 / occluders.len() as f64
        };
        for body in (0..self.bodies.len()).filter(|&body| detections.iter().all(|(seen, _)| *seen != body)) {
            let mut misses = 1;
            if let (Estimate::Located(fix), Some(pose)) = (&mut self.bodies[body], self.situation.poses[body]) {
                // At the edge of a shadow, a miss says more of the error in the pose than of the body.
                let error = fix.error(model);
                let rim = (0..3).flat_map(|axis| [-1.0, 1.0].map(|side| Vector::ith(axis, side * error)));
                let least = rim
                    .chain([Vector::zeros()])
                    .map(|offset| visibility(body, setting.centre(body, &pose) + offset))
                    .fold(1.0, f64::min);
                fix.contradict(1.0 - least * (1.0 - miss_rate));
                fix.misses += i32::from(least > 0.5);
                fix.unseen_observations = fix.unseen_observations.saturating_add(1);
                is_uneasy |= least > 0.5 && fix.is_doubtful() && !fix.is_lost();
                // A fog about the gripper would shut it in, so a body that the goal can do without is given up later.
                let is_in_gripper = || setting.placed(body, &pose).meets_segment([tool; 2], 0.0);
                if fix.is_lost() && (!is_in_gripper() || setting.subjects().contains(&body)) {
                    misses = fix.misses.max(1);
                    news.push(News::Lost(setting.name(body).to_owned()));
                    self.scatter(setting, body, Some(pose));
                }
            }
            if let Estimate::Hidden(particles) = &mut self.bodies[body] {
                particles.weigh(|particle| f64::from(layout.has_room(body, &particle.pose, &view.robot)));
                particles.miss(miss_rate.powi(misses), |particle| visibility(body, particle.centre));
            }
        }
        is_uneasy
    }

    fn detect(
        &mut self,
        setting: &Setting,
        (layout, robot): (&mut Layout, &[Placed]),
        body: usize,
        rough: &Pose,
        rng: &mut Rng,
    ) -> Option<News> {
        let (model, before) = (&setting.scene().uncertainty, self.situation.poses[body]);
        let mut fix = self.fix(body).copied().unwrap_or(Fix::at(*rough));
        let detected = setting.settle(&self.situation, body, rough, fix.gate(model));
        let is_moved = before.is_some() && fix.detect(model, &detected);
        let fix = if before.is_some() { fix } else { Fix::at(detected) };
        // No body is inside another, or inside the robot, whatever the noise says.
        let (mean, spread) = (fix.estimate(model).mean, fix.gate(model));
        let shaken = (0..SETTLING_TRIES).map(|tries| {
            let [x, y] = [(); 2].map(|()| rng.random_range(-1.0..1.0) * (tries as f64 / SETTLING_TRIES as f64).powi(2));
            Pose::from(Vector::new(x, y, 0.0) * spread) * mean
        });
        let mut poses = shaken.chain(before.filter(|_| !is_moved));
        let pose = poses.find(|pose| layout.has_room(body, pose, robot)).unwrap_or(mean);
        (self.bodies[body], self.widened[body]) = (Estimate::Located(fix), false);
        self.relocate(setting, layout, body, pose, is_moved);
        let name = || setting.name(body).to_owned();
        if before.is_none() { Some(News::Found(name())) } else { is_moved.then(|| News::Moved(name())) }
    }

    /// Gives a body a new pose, and takes along the particles that rest on it. The located bodies on it come too if it
    /// `is_moved`. If its estimate has only been refined, theirs are as good as they were.
    fn relocate(&mut self, setting: &Setting, layout: &mut Layout, body: usize, pose: Pose, is_moved: bool) {
        let shift = self.situation.poses[body].map_or(Pose::identity(), |before| pose * before.inverse());
        let all_moved = if is_moved { setting.shift(&mut self.situation, body, pose) } else { vec![(body, pose)] };
        self.situation.poses[body] = Some(pose);
        for (moved, pose) in all_moved {
            if let (Estimate::Located(fix), true) = (&mut self.bodies[moved], moved != body) {
                fix.ride(pose);
            }
            layout.put(moved, &pose);
            for (hidden, estimate) in self.bodies.iter_mut().enumerate() {
                let Estimate::Hidden(particles) = estimate else { continue };
                for particle in particles.all.iter_mut().filter(|it| it.support == Some(Support::Body(moved))) {
                    particle.pose = shift * particle.pose;
                    particle.centre = setting.centre(hidden, &particle.pose);
                }
            }
        }
    }

    /// Joint samples of the hidden bodies. Each body goes through its particles at another stride.
    fn occluders(&self, setting: &Setting) -> Vec<Vec<(usize, Placed)>> {
        const STRIDES: [usize; 8] = [1, 7, 11, 18, 4, 9, 16, 21];
        let sample = |index: usize| {
            let placed = self.hidden().zip(STRIDES.iter().cycle()).filter_map(|((body, particles), stride)| {
                let share = ((index * stride % OCCLUDER_SAMPLES) as f64 + 0.5) / OCCLUDER_SAMPLES as f64;
                Some((body, setting.placed(body, &particles.at_share(share)?.pose)))
            });
            placed.collect()
        };
        (0..OCCLUDER_SAMPLES).map(sample).collect()
    }
}
