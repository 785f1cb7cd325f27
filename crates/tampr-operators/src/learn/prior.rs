//! How likely each literal is to be part of a condition, before any evidence.

use tampr_pddl::{Atom, Term};

use super::frame::{Context, Feature, Frame, repeats};

/// No literal is likelier than this.
const CEILING: f64 = 0.3;

pub(super) struct Prior {
    /// For each literal, minus the logarithm of its probability.
    pub(super) costs: Vec<f64>,
    /// The literals that a condition keeps for as long as every example of it has them.
    pub(super) presumed: Context,
}

#[derive(Clone, Copy)]
enum Shape {
    Atom,
    NotAtom,
    Unequal,
    Exists,
    ExistsBoth,
    NoneExists,
    Implies,
    Odd,
}

impl Shape {
    const COUNT: usize = Self::Odd as usize + 1;

    fn of(frame: &Frame, literal: usize) -> Self {
        match frame.meaning(literal) {
            (Feature::Atom(atom), _) if repeats(atom) => Self::Odd,
            (Feature::Atom(_), true) => Self::Atom,
            (Feature::Atom(_), false) => Self::NotAtom,
            (Feature::Equal(_), false) => Self::Unequal,
            (Feature::Equal(_), true) => Self::Odd,
            (Feature::Exists(witness), value) => match (&witness.parts[..], value) {
                ([(_, true)], true) => Self::Exists,
                ([(_, true)], false) => Self::NoneExists,
                ([_, (_, true)], true) => Self::ExistsBoth,
                ([_, _], false) => Self::Implies,
                _ => Self::Odd,
            },
        }
    }

    /// How many literals of this shape a condition is expected to have.
    fn expected(self) -> f64 {
        match self {
            Self::Atom => 3.0,
            Self::NotAtom | Self::ExistsBoth => 0.3,
            Self::Exists | Self::NoneExists => 0.2,
            Self::Unequal | Self::Implies => 0.1,
            Self::Odd => 0.02,
        }
    }

    /// So that a shape with few literals does not outrank a plainer one.
    fn ceiling(self) -> f64 {
        CEILING.min(self.expected() / 3.0)
    }
}

impl Prior {
    /// For the precondition of an action.
    pub(super) fn of_precondition(frame: &Frame) -> Self {
        Self::new(frame, |_| true)
    }

    /// For the condition of a deletion, which picks out its own objects: those of which the atom held.
    pub(super) fn of_deletion(frame: &Frame) -> Self {
        Self::new(frame, |_| false)
    }

    /// For the condition of an addition. It presumes what ties a quantified variable to the action's `parameters`.
    pub(super) fn of_addition(frame: &Frame, parameters: usize) -> Self {
        let is_quantified = |term: &Term| matches!(*term, Term::Variable(variable) if variable >= parameters);
        Self::new(frame, |atom| atom.arguments.iter().any(is_quantified) && !atom.arguments.iter().all(is_quantified))
    }

    fn new(frame: &Frame, is_presumed: impl Fn(&Atom) -> bool) -> Self {
        let shapes: Vec<Shape> = (0..frame.literals()).map(|literal| Shape::of(frame, literal)).collect();
        let mut counts = [0.0; Shape::COUNT];
        shapes.iter().for_each(|&shape| counts[shape as usize] += 1.0);
        let cost = |&shape: &Shape| -(shape.expected() / counts[shape as usize]).min(shape.ceiling()).ln();
        let mut presumed = Context::with_capacity(shapes.len());
        let plain = (0..shapes.len()).filter(|&literal| matches!(shapes[literal], Shape::Atom));
        presumed.extend(plain.filter(|&literal| is_presumed(&frame.atoms[literal / 2])));
        Self { costs: shapes.iter().map(cost).collect(), presumed }
    }
}
