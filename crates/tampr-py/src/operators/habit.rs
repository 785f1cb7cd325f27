//! Habits of arranging bodies.

use pyo3::prelude::*;

use crate::convert::{Recipe, recipe, without_mark};
use crate::error::input;
use crate::planning::Plan;
use crate::scene::Scene;

/// Rules that say where each body belongs, by tags, sizes and how the regions lie. It is made from their text.
#[pyclass(module = "tampr.operators", frozen)]
pub(super) struct Habit(tampr::Habit);

#[pymethods]
impl Habit {
    #[new]
    fn new(rules: &str) -> PyResult<Self> {
        tampr::Habit::parse(without_mark(rules)).map(Self).map_err(input)
    }

    /// Learns from pairs of a scene and a plan. Only where each body ends up counts, and in what order, and no goal does.
    #[staticmethod]
    fn learn(py: Python, demonstrations: Vec<(Py<Scene>, Py<Plan>)>) -> PyResult<Self> {
        let shown = Vec::from_iter(demonstrations.iter().map(|(scene, plan)| (&scene.get().inner, &plan.get().inner)));
        py.detach(|| tampr::Habit::learn(&shown)).map(Self).map_err(input)
    }

    /// Its rules, as text that a person can read and change.
    #[getter]
    fn rules(&self) -> &str {
        self.0.rules()
    }

    /// The scene with one more thing in its goal: that each body ends up where the habit would put it.
    fn apply(this: &Bound<Self>, scene: &Bound<Scene>) -> PyResult<Scene> {
        let habit = &this.get().0;
        scene.get().derived(this.py(), recipe(&this.getattr("apply")?, (scene,))?, |it| habit.apply(it))
    }

    fn __reduce__(this: &Bound<Self>) -> PyResult<Recipe> {
        recipe(this.get_type().as_any(), (this.get().rules(),))
    }
}
