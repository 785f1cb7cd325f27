use tampr_learning::seeds::Table;

/// Up to `budget` of this many `candidates`, given those that worked in each trial. They are in the order of greedy
/// coverage, and once every trial is covered the others follow, evenly spread.
pub fn best_first(successes: &[Vec<usize>], candidates: usize, budget: usize) -> Vec<usize> {
    let row = |working: &Vec<usize>| {
        let mut row = vec![0.0; candidates];
        working.iter().for_each(|&candidate| row[candidate] = 1.0);
        row
    };
    let table = Table::from_rows(candidates, successes.iter().map(row));
    let picks = table.and_then(|table| table.select(&vec![1.0; candidates], budget as f64));
    let mut kept: Vec<usize> = picks.into_iter().flatten().map(|pick| pick.candidate).collect();
    let mut is_kept = vec![false; candidates];
    kept.iter().for_each(|&candidate| is_kept[candidate] = true);
    let others: Vec<usize> = (0..candidates).filter(|&candidate| !is_kept[candidate]).collect();
    let room = others.len().min(budget.saturating_sub(kept.len()));
    kept.extend((0..room).map(|place| others[place * others.len() / room]));
    kept
}
