use tampr_collision::Placed;
use tampr_robot::math::Vector;

/// What changes when a plan is only a sketch, to be made again after each observation. The default changes nothing.
#[derive(Default)]
pub struct Caution {
    /// Whether a route to a known end is taken on trust.
    pub defers_routes: bool,
    /// Whether moves stand without a proof.
    pub defers_proofs: bool,
    /// Segments that no body may be put down on.
    pub sight_lines: Vec<[Vector; 2]>,
    /// Spaces that no body may be put down in.
    pub reserved: Vec<Placed>,
    /// How far from its neighbours a body is put down. If this is not zero, a body that a retreat only just misses blocks it.
    pub spacing: f64,
}
