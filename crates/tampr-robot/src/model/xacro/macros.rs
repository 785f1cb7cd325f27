//! Calls of macros.

use std::rc::Rc;

use super::value::Value;
use super::{Expander, Property};
use crate::InputError;
use crate::model::tree::Node;

/// One entry of a macro's `params`: `name`, `name:=default`, `name:=^` or `name:=^|default`.
struct Parameter<'a> {
    name: &'a str,
    /// Whether the caller's property of this name is used, if there is one.
    inherits: bool,
    default: Option<&'a str>,
}

fn parameters(text: &str) -> Vec<Parameter<'_>> {
    let (mut parameters, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let first = rest.chars().next().map_or(0, char::len_utf8);
        let end = rest[first..].find(|it: char| it.is_whitespace() || ":=".contains(it));
        let (name, after) = rest.split_at(end.map_or(rest.len(), |end| first + end));
        let mut parameter = Parameter { name, inherits: false, default: None };
        rest = after.trim_start();
        if let Some(after) = rest.strip_prefix(":=").or(rest.strip_prefix('=')).map(str::trim_start) {
            let own = after.strip_prefix("^|").or(after.strip_prefix('^'));
            let (default, after) = own.unwrap_or(after).split_at(default_length(own.unwrap_or(after)));
            (parameter.inherits, parameter.default) = (own.is_some(), Some(default).filter(|it| !it.is_empty()));
            rest = after.trim_start();
        }
        parameters.push(parameter);
    }
    parameters
}

/// A default ends at the first space that is outside quotes, expressions and commands.
fn default_length(text: &str) -> usize {
    let mut closing = None;
    for (at, sign) in text.char_indices() {
        closing = match (closing, sign) {
            (Some(awaited), _) => Some(awaited).filter(|&it| it != sign),
            (None, '\'' | '"') => Some(sign),
            (None, '{') if text[..at].ends_with('$') => Some('}'),
            (None, '(') if text[..at].ends_with('$') => Some(')'),
            (None, _) if sign.is_whitespace() => return at,
            (None, _) => None,
        };
    }
    text.len()
}

impl Expander<'_> {
    /// Expands the macro `name` into `output`, with the attributes and children of `call` for its parameters.
    pub(super) fn call(&mut self, name: &str, call: &Node, scope: usize, output: &mut Node) -> Result<(), InputError> {
        let fault = |cause: String| call.place.error(cause);
        let (definition, home) =
            self.find_macro(name, scope).ok_or_else(|| fault(format!("there is no macro `{name}`")))?;
        let parameters = parameters(definition.attribute("params").unwrap_or_default());
        let inner = self.open_scope(home, false);
        for (key, text) in call.attributes.iter().filter(|(key, _)| call.tag != "xacro:call" || key != "macro") {
            if parameters.iter().all(|parameter| parameter.name != key) {
                return Err(fault(format!("the macro `{name}` has no parameter `{key}`")));
            }
            let value = self.substitute(text, scope).map_err(fault)?;
            self.define(inner, key, Property::Known(value.literal()));
        }
        let mut blocks = Node { attributes: Vec::new(), children: Vec::new(), ..call.clone() };
        self.expand_children(call, scope, &mut blocks)?;
        let mut blocks = blocks.children.into_iter();
        for Parameter { name: key, inherits, default } in parameters {
            let missing = || fault(format!("the macro `{name}` needs `{key}`"));
            let property = match default {
                _ if self.scopes[inner].properties.contains_key(key) => continue,
                _ if key.starts_with('*') => Property::Block(blocks.next().ok_or_else(missing)?),
                _ if inherits && self.owner(key, scope).is_some() => {
                    Property::Known(self.property(key, scope).map_err(fault)?)
                }
                Some(default) => Property::Known(self.substitute(default, scope).map_err(fault)?.literal()),
                None => return Err(missing()),
            };
            self.define(inner, key, property);
        }
        if let Some(block) = blocks.next() {
            return Err(block.place.error(format!("the macro `{name}` has no parameter for this block")));
        }
        self.expand_children(&definition, inner, output)
    }

    /// A macro, and the scope that its body sees: the caller's, or else that of the namespace in its name.
    fn find_macro(&mut self, name: &str, mut scope: usize) -> Option<(Rc<Node>, usize)> {
        let mut path = name.split('.');
        let name = path.next_back()?;
        for namespace in path {
            let Ok(Value::Namespace(inner)) = self.property(namespace, scope) else { return None };
            scope = inner;
        }
        let definition = self.outwards(scope).find_map(|outer| self.scopes[outer].macros.get(name))?;
        Some((definition.clone(), scope))
    }
}
