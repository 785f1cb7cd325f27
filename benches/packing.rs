//! VOOT beside its baselines: discs go into a square tray, each worth more the nearer it is to one corner. An action places
//! one disc or three. Each search has the best of several settings, and the rewards are means over many seeds.

use std::io::Write;

use tampr::tree::{Policy, Simulator, Tree};

const DISCS: usize = 6;
const DIAMETER: f64 = 0.22;
const SIMULATIONS: usize = 4800;
const SEEDS: u64 = 20;

/// Its action is the centres of the next discs.
struct Tray;

impl<const N: usize> Simulator<N> for Tray {
    type State = Vec<[f64; 2]>;

    fn step(&mut self, discs: &Self::State, action: [f64; N]) -> Option<(Self::State, f64)> {
        action.chunks(2).try_fold((discs.clone(), 0.0), |(mut discs, reward), centre| {
            let is_free = discs.iter().all(|other| (centre[0] - other[0]).hypot(centre[1] - other[1]) >= DIAMETER);
            discs.push([centre[0], centre[1]]);
            is_free.then(|| (discs, reward + 1.0 - centre[0].hypot(centre[1]) / 2.0))
        })
    }

    fn is_terminal(&self, discs: &Self::State) -> bool {
        discs.len() == DISCS
    }
}

/// The mean reward after some simulations. A search may spend them all from the root, or move its root on evenly.
fn reward<const N: usize>(policy: Policy, moves_root: bool, simulations: usize) -> f64 {
    let run = |seed| {
        let (mut tree, mut taken, mut best) = (Tree::<_, N>::new(Vec::new(), policy, seed), 0.0, f64::NEG_INFINITY);
        for count in 1..=simulations {
            tree.simulate(&mut Tray);
            best = best.max(taken + tree.value());
            if moves_root && count % (simulations * N / (2 * DISCS)) == 0 {
                taken += tree.advance().unwrap_or(0.0);
            }
        }
        best
    };
    (0..SEEDS).map(run).sum::<f64>() / SEEDS as f64
}

fn best<const N: usize>(policies: &[Policy], simulations: usize) -> (f64, Policy, bool) {
    let settings = policies
        .iter()
        .flat_map(|&policy| [false, true].map(|moves| (reward::<N>(policy, moves, simulations), policy, moves)));
    settings.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn main() -> std::io::Result<()> {
    compare::<2>()?;
    compare::<6>()
}

fn compare<const N: usize>() -> std::io::Result<()> {
    let reevaluations = [0, 2, 5, 10, 30];
    let voot = reevaluations.map(|reevaluations| Policy::Voot { reevaluations });
    let doo =
        reevaluations.map(|reevaluations| [0.1, 0.3, 1.0, 3.0, 10.0].map(|slope| Policy::Doo { reevaluations, slope }));
    let uct = [0.03, 0.1, 0.3, 1.0, 3.0, 10.0].map(|exploration| Policy::RandomUct { exploration });
    let runs = [(&uct[..], 1), (doo.as_flattened(), 1), (&voot, 1), (&voot, 2), (&voot, 4), (&voot, 8)];
    runs.into_iter().try_for_each(|(policies, share)| {
        let simulations = tampr_benches::sized(SIMULATIONS, 48) / share;
        let (reward, policy, moves_root) = best::<N>(policies, simulations);
        writeln!(
            std::io::stdout(),
            "{N} dimensions: {reward:.3} after {} simulations: {policy:?}, moving the root: {moves_root}",
            simulations
        )
    })
}
