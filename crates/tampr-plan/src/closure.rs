use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

/// Everything that `edges` lead to from `start`.
pub fn closure(start: usize, edges: impl Iterator<Item = [usize; 2]>) -> Vec<usize> {
    let graph = DiGraphMap::<usize, ()>::from_edges(edges.map(<(usize, usize)>::from));
    Dfs::new(&graph, start).iter(&graph).skip(1).collect()
}
