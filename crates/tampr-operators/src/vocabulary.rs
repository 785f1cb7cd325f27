//! All that a learner is told in advance.

use std::sync::Arc;

use tampr_pddl::sexpr::Sexpr;
use tampr_pddl::{Domain, Error, Predicate};

use crate::simulator::ppddl;
use crate::text::{call, head, parameter_list, plain, sections};

const KEYWORDS: [&str; 9] = ["and", "or", "not", "imply", "forall", "exists", "=", "when", "probabilistic"];

/// The types, constants, predicates and action signatures of a domain, with nothing of what the actions do but
/// their costs, which no transition shows. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Vocabulary(Arc<Declarations>);

#[derive(Clone, Debug)]
struct Declarations {
    /// Its actions have no precondition and no effect.
    domain: Domain,
    title: String,
    /// The text of every section but the requirements and the actions.
    header: String,
    /// The names of each action's parameters.
    parameters: Vec<Vec<String>>,
    /// The text of each action's effects on `total-cost`.
    costs: Vec<Vec<String>>,
    type_names: Vec<String>,
    /// Each predicate that has a `goal-` twin, and that twin.
    twins: Vec<[usize; 2]>,
}

impl Vocabulary {
    /// Reads a PDDL or PPDDL domain. Preconditions and effects may be left out, and are forgotten if they are not.
    pub fn parse(text: &str) -> Result<Self, Error> {
        ppddl::domain(text)?;
        let items = Sexpr::read_all(text)?;
        let (mut title, mut header, mut actions, mut parameters) = (String::new(), Vec::new(), String::new(), vec![]);
        let mut costs = Vec::new();
        for section in sections(&items) {
            let (keyword, items) = section.call()?;
            let is_keyword = |item: &&Sexpr| keyword == ":predicates" && KEYWORDS.contains(&head(item).as_str());
            if let Some(item) = items.iter().find(is_keyword) {
                return Err(item.error(format!("`{}` is a word of PDDL, so it cannot name a predicate", head(item))));
            }
            match keyword.as_str() {
                "domain" => title = plain(section),
                ":requirements" => {}
                ":action" => {
                    let signature = parameter_list(section).map_or("()".to_owned(), plain);
                    actions += &format!("(:action {} :parameters {signature})", plain(&items[0]));
                    costs.push(cost_effects(items));
                    parameters.push(crate::text::parameters(section));
                }
                _ => header.push(section),
            }
        }
        // Other planners insist on this order.
        let order = [":types", ":constants", ":predicates", ":functions", ":derived"];
        header.sort_by_key(|section| order.iter().position(|&keyword| keyword == head(section)));
        let header: String = header.into_iter().map(|section| format!("\n  {}", laid_out(section))).collect();
        let domain = Domain::parse(&format!("(define {title}{header}{actions})"))?;
        let (type_names, twins) = (domain.type_names().map(str::to_owned).collect(), Vec::new());
        Ok(Self(Arc::new(Declarations { domain, title, header, parameters, costs, type_names, twins })))
    }

    /// With `goal-P` after all the predicates, for each `P` whose twin would not take a name that is in use.
    pub(crate) fn with_goal_predicates(&self) -> Self {
        let mut declarations = Declarations::clone(&self.0);
        let mut twins = Vec::new();
        for (own, Predicate { name, parameters }) in self.domain().predicates.iter().enumerate() {
            let name = format!("goal-{name}");
            if self.domain().predicate_named(&name).is_none() {
                declarations.twins.push([own, declarations.domain.add_predicate(&name, parameters)]);
                twins.push(call(&name, self.typed_list(parameters)));
            }
        }
        declarations.header += &call(":predicates", twins);
        Self(Arc::new(declarations))
    }

    pub(crate) fn goal_predicate(&self, predicate: usize) -> Option<usize> {
        self.twins().find(|[own, _]| *own == predicate).map(|[_, twin]| twin)
    }

    /// Each predicate that has a `goal-` twin, and that twin.
    pub(crate) fn twins(&self) -> impl Iterator<Item = [usize; 2]> {
        self.0.twins.iter().copied()
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The variables `?a`, `?b` and so on, with these types.
    pub(crate) fn typed_list(&self, kinds: &[usize]) -> impl Iterator<Item = String> {
        kinds.iter().enumerate().map(|(index, &kind)| self.typed(&variable(index), kind))
    }

    pub(crate) fn domain(&self) -> &Domain {
        &self.0.domain
    }

    /// The text of a domain with these declarations, and then `more`.
    pub(crate) fn define(&self, requirements: &str, more: &str) -> String {
        let Declarations { domain, title, header, .. } = &*self.0;
        let derived = if domain.rules.is_empty() { "" } else { " :derived-predicates" };
        let costs = if self.has_costs() { " :action-costs" } else { "" };
        format!("(define {title}\n  (:requirements :adl{derived}{costs}{requirements}){header}{more})\n")
    }

    /// If the domain has costs but gives none, every action costs 1.
    pub(crate) fn costs(&self, action: usize) -> Vec<String> {
        match self.has_costs() && self.0.costs.iter().all(Vec::is_empty) {
            true => vec!["(increase (total-cost) 1)".to_owned()],
            false => self.0.costs[action].clone(),
        }
    }

    fn has_costs(&self) -> bool {
        self.domain().functions.iter().any(|function| function.name == "total-cost")
    }

    pub(crate) fn parameters(&self, action: usize) -> &[String] {
        &self.0.parameters[action]
    }

    pub(crate) fn type_names(&self) -> &[String] {
        &self.0.type_names
    }

    /// A variable as a typed list has it.
    pub(crate) fn typed(&self, variable: &str, kind: usize) -> String {
        match self.type_names() {
            [_] => variable.to_owned(),
            names => format!("{variable} - {}", names[kind]),
        }
    }

    pub(crate) fn is_derived(&self, predicate: usize) -> bool {
        self.domain().rules.iter().any(|rule| rule.predicate == predicate)
    }
}

pub(crate) fn variable(index: usize) -> String {
    ('a'..='t').nth(index).map_or(format!("?x{index}"), |letter| format!("?{letter}"))
}

/// The increases of `total-cost` among `items`, and within their conjunctions.
fn cost_effects(items: &[Sexpr]) -> Vec<String> {
    let within = |item: &Sexpr| match item.call() {
        Ok((keyword, parts)) if keyword == "and" => cost_effects(parts),
        Ok((keyword, [function, amount]))
            if keyword == "increase" && plain(function).trim_matches(['(', ')']) == "total-cost" =>
        {
            vec![format!("(increase (total-cost) {})", plain(amount))]
        }
        _ => Vec::new(),
    };
    items.iter().flat_map(within).collect()
}

/// A section on one line, or with a line for each item if that is too long.
fn laid_out(section: &Sexpr) -> String {
    match (plain(section), section.call()) {
        (line, Ok((keyword, items))) if line.len() > 100 && keyword == ":predicates" => {
            call(&keyword, items.iter().map(|item| format!("\n    {}", plain(item)))).replace(" \n", "\n")
        }
        (line, _) => line,
    }
}
