//! Plans for generated scenes of every family, checked by dense samples on parry3d alone.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use tampr_bench::generate::{FAMILIES, Recipe};

use crate::{cases, generated, oracle, scene, solve};

/// In metres or radians.
const SPACING: f64 = 0.005;

#[test]
fn no_plan_collides() {
    (0..cases(FAMILIES.len() as u64)).into_par_iter().for_each(|case| {
        let (family, mut rng) = (&FAMILIES[case as usize % FAMILIES.len()], Xoshiro256PlusPlus::seed_from_u64(case));
        let mut recipe = Recipe::new(family, rng.random_range(*family.sizes.start()..=family.suite[0]), 10_000 + case);
        recipe.turn = rng.random_range(-3.0..3.0);
        let text = recipe.write(".".as_ref()).unwrap().scene;
        // The oracle knows one robot.
        let check = || match text.contains("[[robot]]") {
            true => drop(crate::teams::solved(&scene(&text), case)),
            false => drop(oracle::replay_every(SPACING, &text, &solve(&scene(&text), case), 5e-4)),
        };
        assert!(std::panic::catch_unwind(check).is_ok(), "{recipe:?}");
    });
}

/// Each of these once took hundreds of refinements: bodies were parked on each other in a cycle, or shared out among bins
/// in a way that could not be packed.
#[test]
fn cramped_scenes_take_few_more_refinements_than_moves() {
    for (family, size, seed) in
        [("stacking", 12, 303), ("stacking", 12, 307), ("packing", 12, 401), ("packing", 12, 413)]
    {
        let plan = solve(&scene(&generated(family, size, seed)), 0);
        assert!(plan.stats.refinements < 4 * plan.steps.len(), "{family} {seed}: {:?}", plan.stats);
    }
}
