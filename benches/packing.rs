//! VOOT beside its baselines: discs go one at a time into a square tray, each worth more the nearer it is to the back
//! corner. Each search has the best of several settings, and the curves are means over many seeds.

use std::io::Write;

use tampr::tree::{Policy, Simulator, Tree};

const DISCS: usize = 4;
const DIAMETER: f64 = 0.3;
const SIMULATIONS: usize = 4000;
const SEEDS: u64 = 100;

/// Its action is the next disc's centre.
struct Tray;

impl Simulator<2> for Tray {
    type State = Vec<[f64; 2]>;

    fn step(&mut self, discs: &Self::State, [x, y]: [f64; 2]) -> Option<(Self::State, f64)> {
        let is_free = discs.iter().all(|other| (x - other[0]).hypot(y - other[1]) >= DIAMETER);
        is_free.then(|| ([&discs[..], &[[x, y]]].concat(), 1.0 - x.hypot(y) / 2.0))
    }

    fn is_terminal(&self, discs: &Self::State) -> bool {
        discs.len() == DISCS
    }
}

fn curve(policy: Policy) -> Vec<f64> {
    let mut means = vec![0.0; SIMULATIONS];
    for seed in 0..SEEDS {
        let mut tree = Tree::new(Vec::new(), policy, seed);
        for mean in &mut means {
            tree.simulate(&mut Tray);
            *mean += tree.value() / SEEDS as f64;
        }
    }
    means
}

fn best(policies: impl IntoIterator<Item = Policy>) -> (Policy, Vec<f64>) {
    let curves = policies.into_iter().map(|policy| (policy, curve(policy)));
    curves.max_by(|a, b| a.1[SIMULATIONS - 1].total_cmp(&b.1[SIMULATIONS - 1])).unwrap()
}

fn main() -> std::io::Result<()> {
    let reevaluations = [2, 5, 10, 30, 100];
    let (policy, voot) = best(reevaluations.map(|reevaluations| Policy::Voot { reevaluations }));
    writeln!(std::io::stdout(), "{policy:?} ends at {:.3}", voot[SIMULATIONS - 1])?;
    let doo = reevaluations
        .into_iter()
        .flat_map(|reevaluations| [0.1, 0.3, 1.0, 3.0, 10.0].map(|slope| Policy::Doo { reevaluations, slope }));
    for (policy, baseline) in
        [best([0.03, 0.1, 0.3, 1.0, 3.0].map(|exploration| Policy::RandomUct { exploration })), best(doo)]
    {
        let end = baseline[SIMULATIONS - 1];
        let needed = voot
            .iter()
            .position(|&mean| mean >= end)
            .map_or("more than all".to_owned(), |index| (index + 1).to_string());
        writeln!(
            std::io::stdout(),
            "{policy:?} ends at {end:.3}, which VOOT reaches in {needed} of {SIMULATIONS} simulations"
        )?;
    }
    Ok(())
}
