//! Monte Carlo tree search. A node is a sequence of actions, so its statistics average over the luck.

use rand::RngExt;

use super::{Model, Plan};
use crate::contexts::{Error, Rng};

/// The weight of exploration, as a share of the spread of the returns so far.
const EXPLORATION: f64 = 0.5;

#[derive(Clone, Copy, Default)]
struct Node {
    /// The index of the first of its children, which lie together, or 0 before it has any.
    children: usize,
    visits: f64,
    total: f64,
}

pub(super) fn search(
    mut model: Model,
    start: &[u32],
    [rollouts, depth]: [usize; 2],
    rng: &mut Rng,
) -> Result<(Plan, bool), Error> {
    let (mut nodes, mut returns, mut has_seen_goal) = (vec![Node::default()], [0.0f64; 2], false);
    let (mut state, mut next, actions) = (start.to_vec(), start.to_vec(), model.actions);
    for _ in 0..rollouts {
        state.copy_from_slice(start);
        let (mut branch, mut is_in_tree, mut reward) = (vec![0], true, 0.0);
        for _ in 0..depth {
            let (parent, mut action) = (branch[branch.len() - 1], rng.random_range(0..actions));
            if is_in_tree {
                if nodes[parent].children == 0 {
                    nodes[parent].children = nodes.len();
                    nodes.resize(nodes.len() + actions, Node::default());
                }
                action = most_promising(&nodes, parent, (actions, action), EXPLORATION * (returns[1] - returns[0]));
                branch.push(nodes[parent].children + action);
                is_in_tree = nodes[nodes[parent].children + action].visits > 0.0;
            }
            match model.step(&state, action, rng.random(), &mut next)? {
                Some(outcome) => {
                    (reward, has_seen_goal) = (reward + outcome.reward, has_seen_goal || outcome.is_goal());
                    if outcome.is_final {
                        break;
                    }
                    std::mem::swap(&mut state, &mut next);
                }
                // In the tree, limbo is as bad as anything yet seen. A random rollout only draws again.
                None if is_in_tree => {
                    reward = returns[0].min(reward);
                    break;
                }
                None => {}
            }
        }
        returns = [returns[0].min(reward), returns[1].max(reward)];
        for node in branch {
            (nodes[node].visits, nodes[node].total) = (nodes[node].visits + 1.0, nodes[node].total + reward);
        }
    }
    let visits = |action: &usize| nodes[nodes[0].children + action].visits as u64;
    let best = (0..actions).filter(|_| nodes[0].children > 0).max_by_key(visits);
    Ok((Vec::from_iter(best.map(|action| (action, None))), has_seen_goal))
}

/// The action with the highest upper bound. Among those never tried, it is the next from `first`.
fn most_promising(nodes: &[Node], parent: usize, (actions, first): (usize, usize), exploration: f64) -> usize {
    let Node { children, visits: all, .. } = nodes[parent];
    let bound = |action: usize| match nodes[children + action] {
        Node { visits: 0.0, .. } => f64::INFINITY,
        Node { visits, total, .. } => total / visits + exploration * (all.ln() / visits).sqrt(),
    };
    let order = (0..actions).rev().map(|offset| (first + offset) % actions);
    order.max_by(|&a, &b| bound(a).total_cmp(&bound(b))).unwrap_or(first)
}
