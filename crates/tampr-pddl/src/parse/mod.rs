//! The sections of domain and problem files. Names are folded to lower case.

mod formula;

use petgraph::graph::NodeIndex;

use crate::{Action, Domain, Effect, Error, Formula, Object, Predicate, Problem, sexpr::Sexpr};
use formula::Scope;

impl Domain {
    /// Reads the text of a domain file.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let root = Sexpr::read(text)?;
        let mut domain = Self::default();
        domain.declare_type("object");
        let order = [":requirements", ":types", ":constants", ":predicates", ":action"];
        for (keyword, section) in sections(&root, "domain", &order)? {
            let (_, items) = section.call()?;
            match keyword {
                ":types" => domain.declare_types(items)?,
                ":constants" => domain.constants.extend(typed_objects(&domain, items)?),
                ":predicates" => items.iter().try_for_each(|item| domain.declare_predicate(item))?,
                ":action" => domain.actions.push(action(&domain, section)?),
                _ => {}
            }
        }
        Ok(domain)
    }

    fn declare_type(&mut self, name: &str) -> NodeIndex {
        self.type_named(name).map_or_else(|| self.types.add_node(name.to_owned()), NodeIndex::new)
    }

    fn declare_types(&mut self, items: &[Sexpr]) -> Result<(), Error> {
        for (name, parent) in typed_names(items)? {
            let child = self.declare_type(&name);
            if let Some(parent) = parent {
                let parent = self.declare_type(&parent.word()?.to_lowercase());
                self.types.update_edge(child, parent, ());
            }
        }
        Ok(())
    }

    fn declare_predicate(&mut self, item: &Sexpr) -> Result<(), Error> {
        let (name, parameters) = item.call()?;
        if self.predicate_named(&name).is_some() {
            return Err(item.error(format!("the predicate `{name}` is declared twice")));
        }
        let parameters = typed_objects(self, parameters)?.iter().map(|parameter| parameter.kind).collect();
        self.predicates.push(Predicate { name, parameters });
        Ok(())
    }
}

impl Problem {
    /// Reads the text of a problem file.
    pub fn parse(domain: &Domain, text: &str) -> Result<Self, Error> {
        let root = Sexpr::read(text)?;
        let mut problem = Self::new(domain);
        let order = [":domain", ":requirements", ":objects", ":init", ":goal"];
        for (keyword, section) in sections(&root, "problem", &order)? {
            let (_, items) = section.call()?;
            let mut scope = Scope::new(domain, &problem.objects, Vec::new());
            match keyword {
                ":objects" => problem.objects.extend(typed_objects(domain, items)?),
                ":init" => {
                    for item in items {
                        problem.initial.push(scope.atom(item)?.bind(&[]));
                    }
                }
                ":goal" => problem.goal = scope.formula(&section.arguments::<1>()?[0])?,
                _ => {}
            }
        }
        Ok(problem)
    }
}

/// The sections of `(define (KIND name) …)`, sorted into `order` so that names are declared before their use.
fn sections<'a, 'text>(
    root: &'a Sexpr<'text>,
    kind: &str,
    order: &[&'static str],
) -> Result<Vec<(&'static str, &'a Sexpr<'text>)>, Error> {
    let (head, items) = root.call()?;
    let body = match items {
        [title, body @ ..] if head == "define" && title.call()?.0 == kind => body,
        _ => return Err(root.error(format!("expected `(define ({kind} NAME) …)`"))),
    };
    let mut ranked = Vec::new();
    for section in body {
        let (keyword, _) = section.call()?;
        let rank = order.iter().position(|known| *known == keyword);
        ranked.push((rank.ok_or_else(|| section.error(format!("`{keyword}` is not supported")))?, section));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(ranked.into_iter().map(|(rank, section)| (order[rank], section)).collect())
}

fn action(domain: &Domain, section: &Sexpr) -> Result<Action, Error> {
    let (name, fields) = section.call()?.1.split_first().ok_or_else(|| section.error("the action has no name"))?;
    let (mut parameters, mut precondition, mut effect) = (Vec::new(), None, None);
    for field in fields.chunks(2) {
        let value = field.get(1).ok_or_else(|| field[0].error("this keyword has no value"))?;
        match field[0].word()?.to_lowercase().as_str() {
            ":parameters" => parameters = typed_objects(domain, value.list()?)?,
            ":precondition" => precondition = Some(value),
            ":effect" => effect = Some(value),
            other => return Err(field[0].error(format!("`{other}` is not supported in an action"))),
        }
    }
    let kinds = parameters.iter().map(|parameter| parameter.kind).collect();
    let mut scope = Scope::new(domain, &domain.constants, parameters);
    Ok(Action {
        name: name.word()?.to_lowercase(),
        parameters: kinds,
        precondition: precondition.map_or(Ok(Formula::And(Vec::new())), |item| scope.formula(item))?,
        effect: effect.map_or(Ok(Effect::And(Vec::new())), |item| scope.effect(item))?,
    })
}

/// `a b - t c` as names, each with its type if it has one.
fn typed_names<'a, 'text>(items: &'a [Sexpr<'text>]) -> Result<Vec<(String, Option<&'a Sexpr<'text>>)>, Error> {
    let mut names = Vec::new();
    let mut typed = 0;
    let mut items = items.iter();
    while let Some(item) = items.next() {
        match item.word()? {
            "-" => {
                let kind = items.next().ok_or_else(|| item.error("expected a type after `-`"))?;
                names[typed..].iter_mut().for_each(|(_, slot)| *slot = Some(kind));
                typed = names.len();
            }
            name => names.push((name.to_lowercase(), None)),
        }
    }
    Ok(names)
}

fn typed_objects(domain: &Domain, items: &[Sexpr]) -> Result<Vec<Object>, Error> {
    let resolve = |kind: &Sexpr| {
        let name = kind.word()?.to_lowercase();
        domain.type_named(&name).ok_or_else(|| kind.error(format!("the type `{name}` is not declared")))
    };
    typed_names(items)?
        .into_iter()
        .map(|(name, kind)| Ok(Object { name, kind: kind.map_or(Ok(0), resolve)? }))
        .collect()
}
