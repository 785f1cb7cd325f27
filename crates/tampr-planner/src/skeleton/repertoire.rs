use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tampr_actions::{Actions, Aim, GroundAction, Operator};
use tampr_scene::Scene;

/// The ground actions of one scene with their operators, each made when it is first asked for.
pub(crate) struct Repertoire<'a> {
    pub(crate) actions: &'a Actions,
    scene: &'a Scene,
    known: RefCell<FxHashMap<Aim, Entries>>,
}

/// A ground action, with its operator.
pub(crate) struct Entry {
    pub(crate) ground: GroundAction,
    pub(crate) operator: Operator,
    /// The ground action that its candidates begin with.
    pub(crate) prefix: Option<GroundAction>,
}

type Entries = SmallVec<[Rc<Entry>; 1]>;

impl<'a> Repertoire<'a> {
    pub(crate) fn new(scene: &'a Scene, actions: &'a Actions) -> Self {
        Self { actions, scene, known: RefCell::default() }
    }

    /// Every ground action that could fulfil a wish.
    pub(crate) fn serving(&self, wish: Aim) -> Entries {
        let entry = |ground: GroundAction| {
            let operator = self.actions.operator(self.scene, ground);
            let prefix = operator.begins_with.and_then(|aim| self.actions.serving(self.scene, aim).next());
            Rc::new(Entry { ground, operator, prefix })
        };
        let make = || self.actions.serving(self.scene, wish).map(entry).collect();
        self.known.borrow_mut().entry(wish).or_insert_with(make).clone()
    }

    /// The entry of one ground action.
    pub(crate) fn entry(&self, ground: GroundAction) -> Option<Rc<Entry>> {
        self.serving(ground.aim).into_iter().find(|entry| entry.ground == ground)
    }

    /// The ground action that another's candidates begin with.
    pub(crate) fn prefix(&self, ground: GroundAction) -> Option<GroundAction> {
        self.entry(ground)?.prefix
    }
}
