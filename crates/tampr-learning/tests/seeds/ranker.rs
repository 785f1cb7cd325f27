use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use tampr_learning::seeds::{Method, Ranker, Table};

use crate::{lecture, random_rows, total_depth};

const METHODS: [Method; 4] = [Method::Regressor, Method::Mixture, Method::ConSeqOpt, Method::Scp];

#[track_caller]
fn check_lists_each_once(ranker: &Ranker, features: &[f32], count: usize) {
    let mut list: Vec<usize> = ranker.list(features).unwrap().collect();
    list.sort_unstable();
    assert_eq!(list, Vec::from_iter(0..count));
}

#[test]
fn with_identities_alone_con_seq_opt_is_greedy_and_one_regressor_is_the_success_rate() {
    let list = |method| Vec::from_iter(Ranker::train(method, &lecture(), &[], 3).unwrap().list(&[]).unwrap());
    assert_eq!(list(Method::ConSeqOpt)[..3], [3, 4, 1]);
    assert_eq!(list(Method::Regressor), lecture().order_by_mean());
}

#[test]
fn with_a_feature_for_each_scene_and_candidate_the_first_trial_works() {
    let features: Vec<f32> = (0..40 * 40).map(|at| f32::from(at / 40 == at % 40)).collect();
    for method in METHODS {
        let ranker = Ranker::train(method, &lecture(), &features, 3).unwrap();
        let list = |scene: usize| ranker.list(&features[scene * 200..][..200]).unwrap();
        assert_eq!(total_depth(&lecture(), list), 8, "{method:?}");
    }
}

/// Four families of five candidates. One family works in a scene, and a noisy feature hints at which.
fn families(rng: &mut SmallRng, scenes: usize) -> (Table, Vec<f32>) {
    let (mut table, mut features) = (Table::new(20), Vec::new());
    for _ in 0..scenes {
        let (open, noise) = (rng.random_range(0..4), [(); 4].map(|()| rng.random_range(0.0..3.0)));
        let row: Vec<f32> =
            (0..20).map(|candidate| f32::from(candidate / 5 == open && rng.random_bool(0.95))).collect();
        features.extend((0..20).map(|it| f32::from(it / 5 == open) + noise[it / 5] + rng.random_range(0.0..0.1)));
        table.push(&row).unwrap();
    }
    (table, features)
}

#[test]
fn learned_lists_are_diverse_on_new_scenes() {
    let mut rng = SmallRng::seed_from_u64(5);
    let [(past, past_features), (new, features)] = [300, 500].map(|scenes| families(&mut rng, scenes));
    let [sorted, lists @ ..] = METHODS.map(|method| {
        let ranker = Ranker::train(method, &past, &past_features, 4).unwrap();
        let list = |scene: usize| ranker.list(&features[scene * 20..][..20]).unwrap().take(4);
        (0..500).filter(|&scene| new.depth(scene, list(scene)).is_none()).count()
    });
    assert!(sorted < 300 && lists.iter().all(|failures| failures * 3 < sorted), "{sorted} {lists:?}");
}

#[test]
fn lists_each_candidate_once_whatever_the_input() {
    let mut rng = SmallRng::seed_from_u64(6);
    for round in 0..40 {
        let (scenes, count, width) = (rng.random_range(1..9), rng.random_range(1..40), round % 5);
        let table = Table::from_rows(count, random_rows(&mut rng, scenes, count, [1, 9][round % 2])).unwrap();
        let scale = [0.0, 1.0, 1e-40, 1e38][round / 10];
        let features: Vec<f32> = (0..scenes * count * width).map(|_| rng.random_range(-3.0..3.0) * scale).collect();
        for method in METHODS {
            let ranker = Ranker::train(method, &table, &features, 1 + round).unwrap();
            let count = if width > 0 { count + round % 3 * 9 } else { count };
            let odd = [f32::NAN, 0.5, f32::INFINITY, -1e30, 2.0, 0.0, 1.0].into_iter().cycle();
            check_lists_each_once(&ranker, &Vec::from_iter(odd.take(count * width)), count);
        }
    }
}

#[test]
fn refuses_features_of_the_wrong_shape() {
    let train = |features: &[f32], length| Ranker::train(Method::Scp, &lecture(), features, length);
    assert!(train(&[0.0; 41], 3).is_err() && train(&[f32::NAN; 40], 3).is_err() && train(&[0.0; 40], 0).is_err());
    assert!(Ranker::train(Method::Scp, &Table::new(5), &[], 3).is_err());
    let ranker = train(&[0.0; 80], 3).unwrap();
    assert!(ranker.list(&[0.0; 8]).is_err() && ranker.list(&[0.0; 11]).is_err());
}

/// Copies of a document, each with one array cut short, lengthened, or given a number beyond `f32`.
fn damaged(value: &Value) -> Vec<Value> {
    let replaced = |key: &String, part| {
        let mut whole = value.clone();
        whole[key] = part;
        whole
    };
    match value {
        Value::Object(map) => {
            map.iter().flat_map(|(key, it)| damaged(it).into_iter().map(|it| replaced(key, it))).collect()
        }
        Value::Array(items) if items[0].is_number() => {
            [&[][..], &[json!(1), json!(1)], &[json!(1e300)]].map(|start| [start, &items[1..]].concat().into()).into()
        }
        Value::Array(items) => damaged(&items[0]).into_iter().map(|item| json!([item])).chain([json!([])]).collect(),
        _ => vec![json!(null)],
    }
}

#[test]
fn is_stored_and_any_damage_is_an_error() {
    let (table, features) = families(&mut SmallRng::seed_from_u64(7), 30);
    for method in METHODS {
        let ranker = Ranker::train(method, &table, &features, 3).unwrap();
        let text = serde_json::to_string(&ranker).unwrap();
        assert_eq!(serde_json::from_str::<Ranker>(&text).unwrap(), ranker);
        let copies = damaged(&serde_json::from_str(&text).unwrap());
        assert!(copies.len() > 12);
        assert!(copies.into_iter().all(|copy| serde_json::from_value::<Ranker>(copy).is_err()));
    }
}
