//! Plans for generated scenes of every family, checked by dense samples on parry3d alone.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use tampr_bench::generate::{FAMILIES, Recipe};

use crate::{cases, oracle, scene, solve};

/// In metres or radians.
const SPACING: f64 = 0.005;

#[test]
fn no_plan_collides() {
    (0..cases(20)).into_par_iter().for_each(|case| {
        let (family, mut rng) = (&FAMILIES[case as usize % FAMILIES.len()], Xoshiro256PlusPlus::seed_from_u64(case));
        let mut recipe = Recipe::new(family, rng.random_range(*family.sizes.start()..=family.suite[0]), 10_000 + case);
        recipe.turn = rng.random_range(-3.0..3.0);
        let text = recipe.write(".".as_ref()).unwrap().scene;
        let check = || oracle::replay_every(SPACING, &text, &solve(&scene(&text), case), 5e-4);
        assert!(std::panic::catch_unwind(check).is_ok(), "{recipe:?}");
    });
}
