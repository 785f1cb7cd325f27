//! Substitutes `${expressions}` and `$(commands)` in a text.

use super::builtins::{MODULES, call, global, method};
use super::syntax::{Expression, parse};
use super::value::Value;
use super::{Expander, Property};

/// The error is the cause.
type Evaluated = Result<Value, String>;

impl Expander<'_> {
    /// The text with everything substituted. A text that is just one expression has that expression's type.
    pub(super) fn substitute(&mut self, text: &str, scope: usize) -> Evaluated {
        self.spend(text.len())?;
        let (mut pieces, mut rest): (Vec<Value>, _) = (Vec::new(), text);
        while !rest.is_empty() {
            let after = rest.trim_start_matches('$');
            let (dollars, length) = (rest.len() - after.len(), after.find('$').unwrap_or(after.len()));
            let (piece, length) = match (dollars, after.chars().next()) {
                (1, Some(opening @ ('{' | '('))) => {
                    let closing = if opening == '{' { '}' } else { ')' };
                    let (inner, _) = after[1..].split_once(closing).ok_or(format!("`${opening}` is never closed"))?;
                    let source = self.deeper(|this| this.substitute(inner, scope))?.to_string();
                    let value =
                        if opening == '{' { self.expression(&source, scope) } else { self.command(&source, scope) };
                    // Only the innermost expression is named, since the chain of properties to it may be long.
                    let explain = |cause: String| match cause.starts_with("in `$") {
                        true => cause,
                        false => format!("in `${opening}{inner}{closing}`: {cause}"),
                    };
                    (value.map_err(explain)?, inner.len() + 3)
                }
                (2.., Some('{' | '(')) => (rest[1..=dollars].into(), dollars + 1),
                _ => (rest[..dollars + length].into(), dollars + length),
            };
            self.spend(piece.size(0)?)?;
            pieces.push(piece);
            rest = &rest[length..];
        }
        Ok(match &pieces[..] {
            [only] => only.clone(),
            _ => pieces.iter().map(Value::to_string).collect::<String>().as_str().into(),
        })
    }

    fn command(&mut self, source: &str, scope: usize) -> Evaluated {
        let words: Vec<&str> = source.split_whitespace().collect();
        let text = match words[..] {
            // The package is sought only when a file of it is needed, so one that only a simulator uses may be absent.
            ["find" | "find-pkg-share", package] => format!("package://{package}"),
            ["arg", name] => self.argument(name)?,
            ["env", name] => std::env::var(name).map_err(|_| format!("the environment has no `{name}`"))?,
            ["optenv", name, ref default @ ..] => std::env::var(name).unwrap_or_else(|_| default.join(" ")),
            ["dirname"] => self.beside("").to_string_lossy().into_owned(),
            ["cwd"] => std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned(),
            ["eval", ..] => self.expression(&source.trim_start()["eval".len()..], scope)?.to_string(),
            _ => return Err("expected `find`, `arg`, `env`, `optenv`, `dirname`, `cwd` or `eval`".to_owned()),
        };
        Ok(text.as_str().into())
    }

    fn argument(&self, name: &str) -> Result<String, String> {
        self.arguments.get(name).cloned().ok_or_else(|| {
            format!(
                "the argument `{name}` has no value; give `{name}:=VALUE`, or `arguments` in the scene's robot table"
            )
        })
    }

    pub(super) fn expression(&mut self, source: &str, scope: usize) -> Evaluated {
        self.evaluate(&parse(source)?, scope)
    }

    fn evaluate(&mut self, expression: &Expression, scope: usize) -> Evaluated {
        let value = self.deeper(|this| this.compute(expression, scope))?;
        // A large table that is only looked into costs little, but whatever is built must be paid for.
        let is_looked_up = matches!(expression, Expression::Name(_) | Expression::Index(_) | Expression::Attribute(..));
        self.spend(1 + value.size(0)? / if is_looked_up { 8 } else { 1 }).map(|()| value)
    }

    fn compute(&mut self, expression: &Expression, scope: usize) -> Evaluated {
        match expression {
            Expression::Constant(value) => Ok(value.clone()),
            Expression::Name(name) => self.property(name, scope),
            Expression::List(items) => items.iter().map(|item| self.evaluate(item, scope)).collect(),
            Expression::Comprehension { item, names, list, condition } => {
                let (inner, mut results) = (self.open_scope(scope, false), Vec::new());
                for value in self.evaluate(list, scope)?.items()? {
                    let values = if names.len() == 1 { vec![value] } else { value.items()? };
                    self.scopes[inner]
                        .properties
                        .extend(names.iter().cloned().zip(values.into_iter().map(Property::Known)));
                    if condition.as_ref().map_or(Ok(Value::Bool(true)), |it| self.evaluate(it, inner))?.is_true() {
                        results.push(self.evaluate(item, inner)?);
                    }
                }
                Ok(results.into_iter().collect())
            }
            Expression::Not(operand) => Ok(Value::Bool(!self.evaluate(operand, scope)?.is_true())),
            Expression::Chain(first, rest) => self.chain(first, rest, scope),
            Expression::Conditional(parts) => {
                let is_true = self.evaluate(&parts[0], scope)?.is_true();
                self.evaluate(&parts[if is_true { 1 } else { 2 }], scope)
            }
            Expression::Attribute(owner, name) => match self.evaluate(owner, scope)? {
                Value::Namespace(inner) => self.property(name, inner),
                Value::Builtin(module) if MODULES.contains(&&*module) => {
                    global(name).ok_or_else(|| format!("`{module}.{name}` is not supported"))
                }
                owner => owner.index(&name.as_str().into()),
            },
            Expression::Index(parts) => self.evaluate(&parts[0], scope)?.index(&self.evaluate(&parts[1], scope)?),
            Expression::Slice(list, bounds) => {
                let mut bound = |at: usize| bounds[at].as_ref().map(|it| self.evaluate(it, scope)?.whole()).transpose();
                let bounds = [bound(0)?, bound(1)?, bound(2)?];
                self.evaluate(list, scope)?.slice(bounds)
            }
            Expression::Call(function, arguments) => self.invoke(function, arguments, scope),
        }
    }

    fn chain(&mut self, first: &Expression, rest: &[(&str, Expression)], scope: usize) -> Evaluated {
        let (mut value, mut is_comparison) = (self.evaluate(first, scope)?, false);
        for &(operator, ref operand) in rest {
            value = match operator {
                "and" | "or" if value.is_true() == (operator == "or") => break,
                "and" | "or" => self.evaluate(operand, scope)?,
                "+" | "-" | "*" | "/" | "//" | "%" | "**" => {
                    let result = value.operate(operator, &self.evaluate(operand, scope)?)?;
                    self.spend(result.size(0)?).map(|()| result)?
                }
                _ => {
                    let next = self.evaluate(operand, scope)?;
                    if !value.compare(operator, &next)? {
                        return Ok(Value::Bool(false));
                    }
                    is_comparison = true;
                    next
                }
            };
        }
        Ok(if is_comparison { Value::Bool(true) } else { value })
    }

    fn invoke(&mut self, function: &Expression, arguments: &[(Option<String>, Expression)], scope: usize) -> Evaluated {
        let (mut values, mut named) = (Vec::new(), Vec::new());
        for (name, argument) in arguments {
            match (name, self.evaluate(argument, scope)?) {
                (Some(name), value) => named.push((name.as_str().into(), value)),
                (None, value) => values.push(value),
            }
        }
        if let Expression::Attribute(owner, name) = function {
            match self.evaluate(owner, scope)? {
                Value::Builtin(_) => {}
                owner => return method(&owner, name, &values),
            }
        }
        match (self.evaluate(function, scope)?, &values[..]) {
            (Value::Builtin(name), [Value::Text(text)]) if &*name == "load_yaml" => self.load_yaml(text),
            (Value::Builtin(name), [Value::Text(text)]) if &*name == "arg" => Ok(self.argument(text)?.as_str().into()),
            (Value::Builtin(name), [Value::Text(text)]) if &*name == "abs_filename" => Ok(if text.contains("://") {
                Value::Text(text.clone())
            } else {
                (*self.beside(text).to_string_lossy()).into()
            }),
            (Value::Builtin(name), _) => call(&name, &values, named),
            (other, _) => Err(format!("{} is not a function", other.brief())),
        }
    }

    /// The value of a property, which is worked out when it is first asked for.
    pub(super) fn property(&mut self, name: &str, scope: usize) -> Evaluated {
        let Some(owner) = self.owner(name, scope) else {
            return global(name).ok_or_else(|| format!("there is no property `{name}`"));
        };
        match self.scopes[owner].properties[name].clone() {
            Property::Known(value) => Ok(value),
            Property::Block(_) => Err(format!("`{name}` is a block")),
            Property::Pending => Err(format!("`{name}` is defined in terms of itself")),
            Property::Lazy(text) => {
                self.define(owner, name, Property::Pending);
                let value = self.substitute(&text, owner)?.literal();
                self.define(owner, name, Property::Known(value.clone()));
                Ok(value)
            }
        }
    }
}
