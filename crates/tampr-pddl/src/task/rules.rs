//! Ground rules, and the derived atoms that follow from them in a state.

use std::ops::Range;

use super::{Literal, Literals, State, ones};
use crate::{components::components, lists::Lists};

/// Ordered so that a rule comes after all that it depends on, apart from recursion, which is never through a negation.
#[derive(Debug)]
pub(crate) struct Rules {
    derived: Range<usize>,
    heads: Vec<Literal>,
    bodies: Lists<Literal>,
    /// For each derived atom, a number that it shares with just the atoms that it is mutually recursive with.
    component: Vec<usize>,
    /// For each derived atom, the rules of its own component that use it.
    recursive_users: Lists<u32>,
}

impl Rules {
    pub(super) fn new(derived: Range<usize>, mut rules: Vec<(usize, Literals)>) -> Self {
        let first = derived.start;
        let uses = |body: &Literals| {
            let used: Literals = body.iter().copied().filter(|literal| literal.atom() >= first).collect();
            used.into_iter().map(move |literal| literal.atom() - first)
        };
        let edges = rules.iter().flat_map(|(head, body)| uses(body).map(move |used| (used, head - first)));
        let component = &components(derived.len(), edges);
        rules.sort_by_key(|(head, _)| (component[head - first], *head));
        let recursive_users = Lists::grouped(derived.len(), || {
            rules.iter().zip(0..).flat_map(|((head, body), rule)| {
                uses(body).filter(move |&used| component[used] == component[head - first]).map(move |used| (used, rule))
            })
        });
        let mut bodies = Lists::default();
        rules.iter().for_each(|(_, body)| _ = bodies.push(body.iter().copied()));
        let heads = rules.iter().map(|&(head, _)| Literal::new(head, true)).collect();
        Self { derived, heads, bodies, component: component.clone(), recursive_users }
    }

    /// Each head with one of its bodies. The rules for one head are neighbours.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Literal, &[Literal])> {
        self.heads.iter().copied().zip(self.bodies.iter())
    }

    /// Whether the derived atom `head` and the atom of `used` depend on each other.
    pub(crate) fn is_recursive(&self, head: Literal, used: Literal) -> bool {
        let component =
            |literal: Literal| literal.atom().checked_sub(self.derived.start).map(|atom| self.component[atom]);
        component(head) == component(used)
    }

    /// Brings the derived atoms of `state` up to date.
    pub(crate) fn derive(&self, state: &mut State) {
        state.0[self.derived.start / 64..].fill(0);
        self.saturate(|head, body| {
            let fires = !state.holds(head) && state.satisfies(body);
            if fires {
                state.set(head);
            }
            fires
        });
    }

    /// [`derive`](Self::derive) for up to 32 states in the time of a few, with a bit for each in every atom's word.
    pub(crate) fn derive_all(&self, states: &mut [&mut State]) {
        let mut holders = vec![0u32; self.derived.end];
        for (lane, state) in states.iter_mut().enumerate() {
            state.0[self.derived.start / 64..].fill(0);
            state.atoms().for_each(|atom| holders[atom] |= 1 << lane);
        }
        let lanes = ((1u64 << states.len()) - 1) as u32;
        self.saturate(|head, body| {
            let meets = |literal: &Literal| holders[literal.atom()] ^ u32::from(literal.value()).wrapping_sub(1);
            let fired = body.iter().fold(lanes & !holders[head.atom()], |fired, literal| fired & meets(literal));
            holders[head.atom()] |= fired;
            fired != 0
        });
        for atom in self.derived.clone() {
            ones([holders[atom].into()].into_iter()).for_each(|lane| states[lane].set(Literal::new(atom, true)));
        }
    }

    /// Offers each rule to `fire`, and again after anything in its own recursion has fired.
    fn saturate(&self, mut fire: impl FnMut(Literal, &[Literal]) -> bool) {
        let mut retries: Vec<u32> = Vec::new();
        for (rule, (head, body)) in self.iter().enumerate() {
            let mut next = Some((head, body));
            while let Some((head, body)) = next {
                if fire(head, body) {
                    let users = &self.recursive_users[head.atom() - self.derived.start];
                    retries.extend(users.iter().take_while(|&&user| user as usize <= rule));
                }
                next = retries.pop().map(|retry| (self.heads[retry as usize], &self.bodies[retry as usize]));
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.heads[..])
            + self.bodies.bytes()
            + size_of_val(&self.component[..])
            + self.recursive_users.bytes()
    }
}
