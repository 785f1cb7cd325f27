//! Rules as text, and back.

use tampr_pddl::sexpr::Sexpr;
use tampr_pddl::{Domain, Error};

use super::program::{Concept, Role, Rule, Test};
use crate::text::{call, plain};
use crate::vocabulary::variable;

const FORMAT: &str = "(:format 1)";

pub(super) fn write(domain: &Domain, rules: &[Rule]) -> String {
    let rule = |Rule { action, tests }: &Rule| {
        let (schema, writer) = (&domain.actions[*action], Writer(domain));
        let count = schema.parameters.len();
        let tests: String =
            tests.iter().map(|(test, value)| format!("\n  {}", writer.test(test, *value, count))).collect();
        format!("(:rule {}{tests})\n", call(&schema.name, (0..count).map(variable)))
    };
    format!("{FORMAT}\n{}", rules.iter().map(rule).collect::<String>())
}

/// Rules may call these `actions` of the domain.
pub(super) fn read(domain: &Domain, actions: &[usize], text: &str) -> Result<Vec<Rule>, Error> {
    let mut rules = Vec::new();
    for item in &Sexpr::read_all(text)? {
        let (head, tests) = match item.call()? {
            (keyword, _) if keyword == ":format" && plain(item) == FORMAT => continue,
            (keyword, _) if keyword == ":format" => {
                return Err(item.error(format!("this release reads only `{FORMAT}`")));
            }
            (keyword, [head, tests @ ..]) if keyword == ":rule" => (head, tests),
            _ => return Err(item.error("expected `(:rule (ACTION ?a …) TEST …)`")),
        };
        let (name, parameters) = head.call()?;
        let action = actions.iter().copied().find(|&action| domain.actions[action].name == name);
        let action = action.ok_or_else(|| head.error(format!("there is no action `{name}`")))?;
        let (known, count) = (Vec::from_iter(parameters.iter().map(plain)), domain.actions[action].parameters.len());
        if known.len() != count || (0..count).any(|at| !known[at].starts_with('?') || known[..at].contains(&known[at]))
        {
            return Err(head.error(format!("`{name}` needs a variable of its own for each of its {count} parameters")));
        }
        let tests = tests.iter().map(|test| Reader(domain).test(test, &known));
        rules.push(Rule { action, tests: tests.collect::<Result<_, _>>()? });
    }
    if rules.is_empty() { Err(Error { message: "the policy has no rule".to_owned(), offset: 0 }) } else { Ok(rules) }
}

/// Its methods are given the number of the first variable that is not in use.
struct Writer<'a>(&'a Domain);

impl Writer<'_> {
    fn test(&self, test: &Test, value: bool, fresh: usize) -> String {
        let text = match test {
            Test::Is(place, concept) if !value => return self.concept(&concept.clone().negated(), *place, fresh),
            Test::Is(place, concept) => self.concept(concept, *place, fresh),
            Test::Atom(predicate, places) => {
                call(&self.0.predicates[*predicate].name, places.iter().map(|&it| variable(it)))
            }
            Test::Any(concept) => call("any", [variable(fresh), self.concept(concept, fresh, fresh + 1)]),
            Test::Linked(ends) => call("linked", ends.map(|(place, role)| self.role(role, place, variable(fresh)))),
        };
        if value { text } else { call("not", [text]) }
    }

    fn concept(&self, concept: &Concept, subject: usize, fresh: usize) -> String {
        let along = |word: &str, role: Role, inner: &Concept| {
            let inner = (*inner != Concept::Type(0)).then(|| self.concept(inner, fresh, fresh + 1));
            call(word, [self.role(role, subject, variable(fresh))].into_iter().chain(inner))
        };
        match concept {
            Concept::Type(kind) => call(&variable(subject), ["-", self.0.type_names().nth(*kind).unwrap_or_default()]),
            Concept::Predicate(predicate) => call(&self.0.predicates[*predicate].name, [variable(subject)]),
            Concept::AsGoal(role) => call("as-goal", [self.role(*role, subject, "_".to_owned())]),
            Concept::Some(role, inner) => along("some", *role, inner),
            Concept::Not(inner) => match &**inner {
                Concept::Some(role, last) if matches!(**last, Concept::Not(_)) => {
                    along("every", *role, &last.clone().negated())
                }
                _ => call("not", [self.concept(inner, subject, fresh)]),
            },
        }
    }

    fn role(&self, Role { predicate, is_inverse, is_repeated }: Role, from: usize, to: String) -> String {
        let name = format!("{}{}", self.0.predicates[predicate].name, if is_repeated { "*" } else { "" });
        call(&name, if is_inverse { [to, variable(from)] } else { [variable(from), to] })
    }
}

/// Its methods are given the variables that a test may be about.
struct Reader<'a>(&'a Domain);

impl Reader<'_> {
    fn test(&self, item: &Sexpr, known: &[String]) -> Result<(Test, bool), Error> {
        let (word, parts) = item.call()?;
        let test = match (word.as_str(), parts) {
            ("not", [inner]) => return self.test(inner, known).map(|(test, value)| (test, !value)),
            ("any", [name, inner]) if inner.list().is_ok() => Test::Any(self.concept(inner, &[plain(name)])?.1),
            ("linked", [first, second]) if first.list().is_ok() => {
                let [(from, role, to), (other, other_role, same)] =
                    [self.role(first, known)?, self.role(second, known)?];
                if to != same || role.is_repeated || other_role.is_repeated {
                    return Err(item.error("the two facts of `linked` must share a new variable, and have no `*`"));
                }
                Test::Linked([(from, role), (other, other_role)])
            }
            _ if parts.len() == 1 || word.starts_with('?') || parts.iter().any(|part| part.list().is_ok()) => {
                self.concept(item, known).map(|(place, concept)| Test::Is(place, concept))?
            }
            _ => {
                let places = parts.iter().map(|part| place(part, known)).collect::<Result<_, _>>()?;
                Test::Atom(self.predicate(item, &word, parts.len())?, places)
            }
        };
        Ok((test, true))
    }

    /// The place of the variable that it is about, and the concept.
    fn concept(&self, item: &Sexpr, known: &[String]) -> Result<(usize, Concept), Error> {
        let (word, parts) = item.call()?;
        match (word.as_str(), parts) {
            ("not", [inner]) => self.concept(inner, known).map(|(place, concept)| (place, concept.negated())),
            ("as-goal", [fact]) if fact.list().is_ok() => match self.role(fact, known)? {
                (_, role, _) if role.is_repeated => Err(fact.error("the fact of `as-goal` can have no `*`")),
                (place, role, _) => Ok((place, Concept::AsGoal(role))),
            },
            ("some" | "every", [fact, inner @ ..]) if fact.list().is_ok() && inner.len() < 2 => {
                let (place, role, to) = self.role(fact, known)?;
                let inner = inner.first().map_or(Ok(Concept::Type(0)), |it| self.concept(it, &[to]).map(|it| it.1))?;
                let some = |inner| Concept::Some(role, Box::new(inner));
                Ok((place, if word == "some" { some(inner) } else { some(inner.negated()).negated() }))
            }
            (_, [dash, kind]) if plain(dash) == "-" => {
                let named = self.0.type_named(&plain(kind));
                let named = named.ok_or_else(|| kind.error(format!("the type `{}` is not declared", plain(kind))))?;
                Ok((place(&item.list()?[0], known)?, Concept::Type(named)))
            }
            (_, [subject]) => Ok((place(subject, known)?, Concept::Predicate(self.predicate(item, &word, 1)?))),
            _ => Err(item.error("expected `some`, `every`, `as-goal`, `not`, a type, or a predicate of one variable")),
        }
    }

    /// The place of the known variable, the role that leads from it, and the new variable.
    fn role(&self, item: &Sexpr, known: &[String]) -> Result<(usize, Role, String), Error> {
        let (name, ends) = (item.call()?.0, item.arguments::<2>()?);
        let (from, is_inverse) = match ends.each_ref().map(|end| place(end, known).ok()) {
            [Some(from), None] => (from, false),
            [None, Some(from)] => (from, true),
            _ => return Err(item.error(format!("this needs one new variable, and one of {}", known.join(", ")))),
        };
        let stem = name.strip_suffix('*').filter(|_| self.0.predicate_named(&name).is_none());
        let role = Role {
            predicate: self.predicate(item, stem.unwrap_or(&name), 2)?,
            is_inverse,
            is_repeated: stem.is_some(),
        };
        Ok((from, role, ends[usize::from(!is_inverse)].word()?.to_lowercase()))
    }

    fn predicate(&self, item: &Sexpr, name: &str, arity: usize) -> Result<usize, Error> {
        let predicate = self.0.predicate_named(name);
        let predicate = predicate.ok_or_else(|| item.error(format!("the predicate `{name}` is not declared")))?;
        match self.0.predicates[predicate].parameters.len() {
            needed if needed == arity => Ok(predicate),
            needed => Err(item.error(format!("`{name}` has {arity} arguments here, but is declared with {needed}"))),
        }
    }
}

fn place(item: &Sexpr, known: &[String]) -> Result<usize, Error> {
    let name = plain(item);
    let found = known.iter().position(|known| *known == name);
    found.ok_or_else(|| {
        item.error(format!("`{name}` is not one of the variables that can stand here: {}", known.join(", ")))
    })
}
