/// A part of the search that it can do without. Leaving one out measures what it is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heuristic {
    /// Choosing placements with VOO, and not from uniform draws alone.
    Voo,
    /// Going back to a move that has turned out to be in the way, and looking ahead from it.
    Backjumping,
    /// Taking a body that is in the way straight to its goal.
    Hoisting,
    /// Looking for any body that is free, where several are in the way of each other's grasps.
    Peeling,
    /// Planning together the poses of bodies that share a surface.
    Layout,
    /// Solving scarce room as a discrete puzzle.
    Puzzle,
    /// Taking needless moves out.
    Pruning,
    /// Leaving an arm's routes to its proofs.
    LazyRoutes,
    /// Looking for quicker grasps and postures when a move is due.
    Streamlining,
}
