//! The text of a domain and of its stream files. Predicates and functions are declared by their use.

use crate::sexpr::Sexpr;
use crate::{Atom, Domain, Predicate, Term};

use super::{Stream, Timing};
use crate::streams::{Error, External, Hints, Kind};

type Parsed<T> = Result<T, crate::Error>;

#[derive(Default)]
pub(crate) struct Declarations {
    pub(super) domain: Domain,
    /// With rules and predicates.
    pub(super) streams: Vec<Stream>,
    /// The functions that have a procedure, each with the facts that its arguments must have.
    pub(super) functions: Vec<(usize, Vec<Atom>)>,
    pub(crate) externals: Vec<External>,
}

impl Declarations {
    pub(crate) fn parse(domain: &str, streams: &[&str]) -> Result<Self, Error> {
        let mut declarations = Self {
            domain: read_domain(domain).map_err(|error| Error::in_text("the domain", domain, error))?,
            ..Self::default()
        };
        for (text, number) in streams.iter().zip(1..) {
            declarations
                .read_streams(text)
                .map_err(|error| Error::in_text(&format!("stream file {number}"), text, error))?;
        }
        Ok(declarations)
    }

    fn read_streams(&mut self, text: &str) -> Parsed<()> {
        let root = Sexpr::read(text)?;
        let sections = match root.list()? {
            [head, title, sections @ ..] if head.is("define") && title.starts_with("stream") => sections,
            _ => return Err(root.error("expected `(define (stream NAME) …)`")),
        };
        for section in sections {
            let (keyword, items) = section.call()?;
            let external = match (keyword.as_str(), items) {
                (":rule", fields) => {
                    let rule = self.stream(section, "a rule", fields, true)?;
                    self.streams.push(rule);
                    continue;
                }
                (":stream", [name, fields @ ..]) => {
                    let stream = self.stream(section, &name.word()?.to_lowercase(), fields, false)?;
                    let kind = Kind::Stream { outputs: stream.outputs, has_fluents: !stream.fluents.is_empty() };
                    let name = stream.name.clone();
                    self.streams.push(stream);
                    External { name, kind }
                }
                (":function" | ":predicate", [head, domain @ ..]) if domain.len() <= 1 => {
                    self.callable(head, domain.first(), keyword == ":function")?
                }
                (":stream" | ":function" | ":predicate", _) => {
                    return Err(section.error(format!("expected `({keyword} NAME …)`, with at most one condition")));
                }
                (":optimizer", _) => return Err(section.error("optimizers are not supported: found `:optimizer`")),
                _ => {
                    let expected = "`:stream`, `:function`, `:predicate` or `:rule`";
                    return Err(section.error(format!("expected {expected}, but found `{keyword}`")));
                }
            };
            if self.externals.iter().any(|known| known.name == external.name) {
                return Err(section.error(format!("`{}` is declared twice", external.name)));
            }
            self.externals.push(external);
        }
        Ok(())
    }

    fn stream(&mut self, section: &Sexpr, name: &str, fields: &[Sexpr], is_rule: bool) -> Parsed<Stream> {
        let keys = &[":inputs", ":domain", ":certified", ":fluents", ":outputs"][..if is_rule { 3 } else { 5 }];
        let mut values = [None; 5];
        for field in fields.chunks(2) {
            let key = field[0].word()?.to_lowercase();
            let position = keys.iter().position(|known| *known == key);
            let unknown = || field[0].error(format!("expected one of {}, but found `{key}`", keys.join(" ")));
            let value = field.get(1).ok_or_else(|| field[0].error(format!("`{key}` has no value")));
            if values[position.ok_or_else(unknown)?].replace(value?).is_some() {
                return Err(field[0].error(format!("`{key}` is given twice")));
            }
        }
        let [inputs, domain, certified, fluents, outputs] = values;
        let [input_items, fluents, output_items] =
            [inputs, fluents, outputs].map(|list| list.map_or(Ok(&[][..]), Sexpr::list));
        let mut variables = Vec::new();
        add_variables(&mut variables, input_items?)?;
        // A rule's inputs may be left to its domain.
        let domain = self.conjunction(domain, &mut variables, is_rule && inputs.is_none())?;
        let inputs = variables.len();
        check_bound(section, &variables, &domain)?;
        add_variables(&mut variables, output_items?)?;
        let predicate = |item: &Sexpr| {
            let name = item.word()?.to_lowercase();
            self.domain
                .predicate_named(&name)
                .ok_or_else(|| item.error(format!("the domain has no predicate `{name}`")))
        };
        Ok(Stream {
            name: name.to_owned(),
            inputs,
            outputs: variables.len() - inputs,
            domain,
            fluents: fluents?.iter().map(predicate).collect::<Parsed<_>>()?,
            certified: self.conjunction(certified, &mut variables, false)?,
            timing: if is_rule { Timing::Rule } else { Timing::Planned },
            hints: Hints::default(),
        })
    }

    /// A `:function`, or a `:predicate`, which is a test that certifies its own head.
    fn callable(&mut self, head: &Sexpr, domain: Option<&Sexpr>, is_function: bool) -> Parsed<External> {
        let (name, parameters) = head.call()?;
        let mut variables = Vec::new();
        add_variables(&mut variables, parameters)?;
        let domain = self.conjunction(domain, &mut variables, false)?;
        check_bound(head, &variables, &domain)?;
        if is_function {
            let function =
                declare(&mut self.domain.functions, &name, variables.len()).map_err(|cause| head.error(cause))?;
            self.functions.push((function, domain));
        } else {
            let certified = self.conjunction(Some(head), &mut variables, false)?;
            let (name, inputs, timing, hints) = (name.clone(), variables.len(), Timing::Planned, Hints::default());
            self.streams.push(Stream {
                name,
                inputs,
                outputs: 0,
                domain,
                fluents: Vec::new(),
                certified,
                timing,
                hints,
            });
        }
        Ok(External { name, kind: if is_function { Kind::Function } else { Kind::Predicate } })
    }

    fn conjunction(&mut self, item: Option<&Sexpr>, variables: &mut Vec<String>, may_add: bool) -> Parsed<Vec<Atom>> {
        let Some(item) = item else { return Ok(Vec::new()) };
        let (name, parts) = item.call()?;
        if name == "and" {
            let atoms = parts.iter().map(|part| self.conjunction(Some(part), variables, may_add));
            return Ok(atoms.collect::<Parsed<Vec<_>>>()?.concat());
        } else if KEYWORDS.contains(&name.as_str()) {
            return Err(item.error(format!("expected an atom or a conjunction of atoms, but found `{name}`")));
        }
        let predicate = declare(&mut self.domain.predicates, &name, parts.len()).map_err(|cause| item.error(cause))?;
        let term = |part: &Sexpr| {
            let word = part.word()?.to_lowercase();
            if may_add && word.starts_with('?') && !variables.contains(&word) {
                add_variables(variables, std::slice::from_ref(part))?;
            }
            let variable = variables.iter().position(|known| *known == word).map(Term::Variable);
            let constant = || self.domain.constants.iter().position(|known| known.name == word).map(Term::Object);
            variable.or_else(constant).ok_or_else(|| part.error(format!("`{word}` is not declared")))
        };
        Ok(vec![Atom { predicate, arguments: parts.iter().map(term).collect::<Parsed<_>>()? }])
    }
}

const KEYWORDS: [&str; 19] = [
    "and", "or", "not", "imply", "when", "exists", "forall", "increase", "decrease", "assign", "=", "<", "<=", ">",
    ">=", "+", "*", "-", "/",
];
/// No stream has more inputs and outputs than this, which bounds the depth of a join.
const MAX_VARIABLES: usize = 200;

fn add_variables(variables: &mut Vec<String>, items: &[Sexpr]) -> Parsed<()> {
    for item in items {
        let name = item.word()?.to_lowercase();
        let fault = match () {
            () if !name.starts_with('?') => format!("expected a variable without a type, but found `{name}`"),
            () if variables.contains(&name) => format!("`{name}` is declared twice"),
            () if variables.len() == MAX_VARIABLES => {
                format!("there are more variables than the limit of {MAX_VARIABLES}")
            }
            () => {
                variables.push(name);
                continue;
            }
        };
        return Err(item.error(fault));
    }
    Ok(())
}

fn check_bound(section: &Sexpr, inputs: &[String], domain: &[Atom]) -> Parsed<()> {
    match (0..inputs.len()).find(|&input| !domain.iter().any(|atom| atom.arguments.contains(&Term::Variable(input)))) {
        Some(input) => Err(section.error(format!("the input `{}` is in no fact of the domain", inputs[input]))),
        None => Ok(()),
    }
}

/// The index of a predicate or function, which is added if it is new.
pub(super) fn declare(declared: &mut Vec<Predicate>, name: &str, arity: usize) -> Result<usize, String> {
    let index = declared.iter().position(|known| known.name == name).unwrap_or(declared.len());
    match declared.get(index).map(|known| known.parameters.len()) {
        None => declared.push(Predicate { name: name.to_owned(), parameters: vec![Domain::OBJECT; arity] }),
        Some(known) if known != arity => {
            return Err(format!("`{name}` has {arity} arguments here, but {known} elsewhere"));
        }
        Some(_) => {}
    }
    Ok(index)
}

fn read_domain(text: &str) -> Parsed<Domain> {
    let mut domain = Domain::default();
    let root = Sexpr::read(text)?;
    for section in root.list()?.iter().skip(2) {
        match section.call()? {
            (keyword, [_, ..]) if keyword == ":types" => {
                return Err(section.error("types are not supported with streams: use a predicate for each"));
            }
            (keyword, items) if keyword == ":derived" => {
                items.iter().try_for_each(|item| declare_uses(&mut domain, item, false))?
            }
            (keyword, items) if keyword == ":action" => {
                let mut formulas = items.windows(2).filter(|pair| pair[0].is(":precondition") || pair[0].is(":effect"));
                formulas.try_for_each(|pair| declare_uses(&mut domain, &pair[1], false))?;
            }
            _ => {}
        }
    }
    domain.extended(text)
}

/// Declares the predicates and functions that a condition, effect or cost uses. Its other faults are left to the parser.
pub(super) fn declare_uses(domain: &mut Domain, item: &Sexpr, is_cost: bool) -> Parsed<()> {
    let Ok((name, parts)) = item.call() else { return Ok(()) };
    if KEYWORDS.contains(&name.as_str()) {
        let skipped = usize::from(["exists", "forall", "increase"].contains(&name.as_str()));
        let is_cost = is_cost || name == "increase";
        return parts.iter().skip(skipped).try_for_each(|part| declare_uses(domain, part, is_cost));
    }
    // The head of a rule may give types.
    let arity = parts.len().saturating_sub(2 * parts.iter().filter(|part| part.is("-")).count());
    let declared = if is_cost { &mut domain.functions } else { &mut domain.predicates };
    declare(declared, &name, arity).map(drop).map_err(|cause| item.error(cause))
}
