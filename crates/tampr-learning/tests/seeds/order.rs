use std::cell::Cell;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use tampr_learning::seeds::{Greedy, LazyGreedy, Pick, Submodular, Table};

use crate::{lecture, random_rows, total_depth};

fn coverage(rows: &[Vec<f32>], list: &[usize]) -> f64 {
    rows.iter().map(|row| f64::from(list.iter().map(|&candidate| row[candidate]).fold(0.0, f32::max))).sum()
}

/// Coverage by its definition.
struct Naive<'a> {
    rows: &'a [Vec<f32>],
    list: Vec<usize>,
    calls: &'a Cell<usize>,
}

impl Submodular for Naive<'_> {
    fn gain(&self, candidate: usize) -> f64 {
        self.calls.update(|calls| calls + 1);
        coverage(self.rows, &[&self.list[..], &[candidate]].concat()) - coverage(self.rows, &self.list)
    }

    fn add(&mut self, candidate: usize) {
        self.list.push(candidate);
    }
}

fn candidates(picks: impl IntoIterator<Item = Pick>) -> Vec<usize> {
    picks.into_iter().map(|pick| pick.candidate).collect()
}

fn permutations(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![Vec::new()], |shorter, new| {
        shorter.iter().flat_map(|list| (0..=new).map(|at| [&list[..at], &[new], &list[at..]].concat())).collect()
    })
}

#[test]
fn orders_the_lecture_table() {
    let table = lecture();
    assert_eq!(candidates(table.order()), [3, 4, 1, 0, 2]);
    assert_eq!(Vec::from_iter(table.order().map(|pick| pick.coverage)), [4.0, 7.0, 8.0, 8.0, 8.0]);
    assert_eq!(total_depth(&table, |_| candidates(table.order())), 13);
    assert_eq!(permutations(5).into_iter().map(|list| total_depth(&table, |_| list.clone())).min(), Some(13));
    assert_eq!(total_depth(&table, |_| table.order_by_mean()), 16);
}

#[test]
fn every_greedy_gives_the_order_of_the_definition() {
    let (mut rng, [all_calls, eager_calls, lazy_calls]) = (SmallRng::seed_from_u64(1), [0; 3].map(Cell::new));
    for round in 0..60 {
        let (scenes, count) = (rng.random_range(0..50), rng.random_range(0..if round < 6 { 140 } else { 30 }));
        let rows = random_rows(&mut rng, scenes, count, [1, 9][round % 2]);
        let costs: Vec<f64> = (0..count).map(|_| rng.random_range(1..=1 + round % 3) as f64).collect();
        let naive = |calls| Naive { rows: &rows, list: Vec::new(), calls };
        let expected: Vec<Pick> = Greedy::new(naive(&eager_calls), costs.clone(), f64::INFINITY).collect();
        let (mut function, mut unused) = (naive(&all_calls), Vec::from_iter(0..count));
        for pick in &expected {
            let rates: Vec<f64> = unused.iter().map(|&it| function.gain(it) / costs[it]).collect();
            let best = rates.iter().position(|rate| rates.iter().all(|other| rate >= other));
            assert_eq!(pick.candidate, unused.remove(best.unwrap()));
            function.add(pick.candidate);
            assert_eq!(pick.coverage, coverage(&rows, &function.list));
        }
        assert!(unused.is_empty());
        assert_eq!(Vec::from_iter(LazyGreedy::new(naive(&lazy_calls), costs.clone(), f64::INFINITY)), expected);
        assert_eq!(Vec::from_iter(Table::from_rows(count, &rows).unwrap().order_by_cost(&costs).unwrap()), expected);
    }
    assert!(lazy_calls.get() * 3 < all_calls.get());
}

#[test]
fn sparse_bits_dense_bits_and_scores_agree() {
    let mut rng = SmallRng::seed_from_u64(8);
    for density in [0.002, 0.01, 0.05, 0.4] {
        let rows: Vec<Vec<bool>> = (0..700).map(|_| (0..300).map(|_| rng.random_bool(density)).collect()).collect();
        let [bits, scores] = [1.0, 2.0].map(|one| {
            let rows = rows.iter().map(|row| Vec::from_iter(row.iter().map(|&works| one * f32::from(works))));
            let table = Table::from_rows(300, rows).unwrap();
            Vec::from_iter(table.order().map(|pick| (pick.candidate, pick.gain / f64::from(one))))
        });
        assert_eq!(bits, scores);
    }
}

#[test]
fn keeps_its_guarantees_against_brute_force() {
    let mut rng = SmallRng::seed_from_u64(2);
    for round in 0..200 {
        let rows = random_rows(&mut rng, 12, 6, [1, 9][round % 2]);
        let (table, is_equal) = (Table::from_rows(6, &rows).unwrap(), round % 4 < 2);
        let costs: Vec<f64> = (0..6).map(|_| if is_equal { 1.0 } else { rng.random_range(0.1..3.0) }).collect();
        let (cost, budget) =
            (|list: &[usize]| list.iter().map(|&it| costs[it]).sum::<f64>(), rng.random_range(0.0..5.0));
        let sets = (0..64).map(|set| Vec::from_iter((0..6).filter(|candidate| set >> candidate & 1 == 1)));
        let best = sets.filter(|set| cost(set) <= budget).map(|set| coverage(&rows, &set)).fold(0.0, f64::max);
        let selected = candidates(table.select(&costs, budget).unwrap());
        assert!(cost(&selected) <= budget);
        assert!(
            table.coverage([4, 0, 9, 4]).eq([&[4][..], &[4, 0], &[4, 0], &[4, 0]].map(|list| coverage(&rows, list)))
        );
        assert!(coverage(&rows, &selected) >= best * if is_equal { 0.632 } else { 0.316 });

        if table.is_binary() {
            let time = |list: &[usize]| -> f64 {
                (0..12).filter_map(|scene| table.depth(scene, list.to_vec())).map(|depth| cost(&list[..depth])).sum()
            };
            let least = permutations(6).iter().map(|list| time(list)).fold(f64::INFINITY, f64::min);
            assert!(time(&candidates(table.order_by_cost(&costs).unwrap())) <= 4.0 * least);
        }
    }
}

#[test]
fn a_cheap_candidate_does_not_crowd_out_a_far_better_one() {
    let table = Table::from_rows(2, [[1.0, 0.0], [0.0, 9.0]]).unwrap();
    assert_eq!(candidates(table.select(&[0.1, 1.0], 1.0).unwrap()), [1]);
    assert_eq!(candidates(table.select(&[0.1, 0.2], 0.3).unwrap()), [1, 0]);
}

#[test]
fn negative_scores_count_from_the_lowest() {
    let table = Table::from_rows(2, [[1.0, 0.0], [-9.0, -2.0]]).unwrap();
    assert_eq!(Vec::from_iter(table.order().map(|pick| (pick.candidate, pick.coverage))), [(1, 16.0), (0, 17.0)]);
    assert_eq!((table.get(0, 0), table.get(0, 2), table.depth(1, [0, 1])), (Some(1.0), None, Some(2)));
}

#[test]
fn refuses_bad_scores_and_costs() {
    let mut table = lecture();
    assert_eq!(table.push(&[1.0]).unwrap_err().to_string(), "scene 8 has 1 scores for 5 candidates");
    assert!(table.push(&[f32::NAN; 5]).is_err() && table.push(&[f32::MAX; 5]).is_err());
    assert_eq!(table, lecture());
    for costs in [&[1.0; 4][..], &[0.0; 5], &[f64::NAN; 5], &[f64::INFINITY; 5]] {
        assert!(table.order_by_cost(costs).is_err() && table.select(costs, 1.0).is_err());
    }
    assert!(table.select(&[1.0; 5], f64::NAN).is_err());
}
