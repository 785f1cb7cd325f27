//! A policy for scenes that does no planning: from one waypoint it gives the next, and whether to grip, let go or stop.

use tampr::{Plan, Step};
use tampr_learning::networks::Perceptron;

use crate::cloned;
use crate::scenes::Task;

const MAX_WAYPOINTS: usize = 60;

pub(crate) struct Imitator {
    policy: Perceptron,
    sees_task: bool,
}

impl Imitator {
    pub(crate) fn new(solved: &[(&Task, Plan)], sees_task: bool) -> Self {
        let mut examples = Vec::new();
        for (task, plan) in solved {
            for (number, step) in plan.steps.iter().enumerate() {
                for (at, line) in step.path.windows(2).enumerate() {
                    let is_end = at + 2 == step.path.len();
                    let flags = [step.attach.is_some() || step.release.is_some(), number + 1 == plan.steps.len()];
                    let change = line[1].iter().zip(&line[0]).map(|(to, from)| (to - from) as f32);
                    let outputs = change.chain(flags.map(|flag| f32::from(flag && is_end))).collect();
                    examples.push((inputs(task, &line[0], step.release.is_some(), sees_task), outputs));
                }
            }
        }
        Self { policy: cloned(examples), sees_task }
    }

    pub(crate) fn plan(&self, task: &Task) -> Plan {
        let (mut config, mut held, mut steps) = (task.scene.robot().start(), None, Vec::new());
        for _ in 0..MAX_WAYPOINTS {
            let (outputs, mut step) =
                (self.policy.predict(&inputs(task, &config, held.is_some(), self.sees_task)), Step::default());
            step.path.push(config.clone());
            config.iter_mut().zip(&outputs).for_each(|(value, change)| *value += f64::from(*change));
            step.path.push(config.clone());
            if outputs[config.len()] > 0.5 {
                let gap = |[x, y]: [f32; 2]| (f64::from(x) - config[0]).hypot(f64::from(y) - config[1]);
                let nearest = task.bodies.iter().min_by(|a, b| gap(a.1).total_cmp(&gap(b.1)));
                step.release = held.take();
                held = nearest.filter(|_| step.release.is_none()).map(|(name, _)| name.clone());
                step.attach.clone_from(&held);
            }
            steps.push(step);
            if outputs[config.len() + 1] > 0.5 {
                break;
            }
        }
        Plan::new(task.scene.joints(), steps)
    }
}

fn inputs(task: &Task, config: &[f64], is_holding: bool, sees_task: bool) -> Vec<f32> {
    let features = task.features.iter().copied().filter(|_| sees_task);
    config.iter().map(|&value| value as f32).chain([f32::from(is_holding)]).chain(features).collect()
}
