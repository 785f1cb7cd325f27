//! Strongly connected components, which tell recursion from plain dependence.

use petgraph::{algo::kosaraju_scc, graph::DiGraph};

/// The component of each node, numbered so that no edge leads to a lower number.
pub(crate) fn components(nodes: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::with_capacity(nodes, 0);
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges.map(|(from, to)| (from as u32, to as u32)));
    let mut numbers = vec![0; nodes];
    for (number, members) in kosaraju_scc(&graph).iter().rev().enumerate() {
        members.iter().for_each(|member| numbers[member.index()] = number);
    }
    numbers
}
