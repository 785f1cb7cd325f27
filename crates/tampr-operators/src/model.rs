//! What has been learned, as a domain.

use std::fmt;
use std::sync::Arc;

use tampr_pddl::{Cost, Domain};

use crate::Vocabulary;

/// Learned operators. It displays as a domain file with the vocabulary's actions and parameters: PDDL, or PPDDL if an
/// action was seen to be chancy.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) vocabulary: Vocabulary,
    text: String,
    likeliest: Arc<(String, Domain)>,
}

impl Model {
    /// From the text of the actions, with their chances and without. It shares what it can with an `earlier` model.
    pub(crate) fn new(vocabulary: &Vocabulary, chancy: &str, likeliest: &str, earlier: Option<&Self>) -> Self {
        let text = vocabulary.define(if chancy == likeliest { "" } else { " :probabilistic-effects" }, chancy);
        let likeliest = vocabulary.define("", likeliest);
        let likeliest = match earlier.filter(|earlier| earlier.likeliest() == likeliest) {
            Some(earlier) => Arc::clone(&earlier.likeliest),
            None => {
                // Planning with the very text that users get means that the two cannot disagree.
                let mut domain = Domain::parse(&likeliest).expect("the learner writes valid PDDL");
                // A simulator gives no values of functions.
                domain.actions.iter_mut().for_each(|action| action.cost = Cost::Number(1.0));
                Arc::new((likeliest, domain))
            }
        };
        Self { vocabulary: vocabulary.clone(), text, likeliest }
    }

    /// Plain PDDL, in which each action works and has its likeliest outcome.
    pub fn likeliest(&self) -> &str {
        &self.likeliest.0
    }

    /// The [`likeliest`](Self::likeliest) domain, ready to plan with. Each of its actions costs 1.
    pub fn domain(&self) -> &Domain {
        &self.likeliest.1
    }

    /// Whether one comes from the other with no change but to probabilities.
    pub(crate) fn plans_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.likeliest, &other.likeliest)
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
