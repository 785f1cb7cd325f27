//! The values of xacro's expressions, which behave as Python's do.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

/// No text or list may be longer than this.
pub(super) const MAX_LENGTH: usize = 100_000;
const MAX_NESTING: usize = 32;

#[derive(Clone, Debug)]
pub(super) enum Value {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Rc<str>),
    /// Also a tuple or a set. Loops in xacro are recursive macros that `pop` from a shared list.
    List(Rc<RefCell<Vec<Value>>>),
    Dict(Rc<Vec<(Value, Value)>>),
    /// The scope of a file that was included with `ns`.
    Namespace(usize),
    /// A built-in function or module.
    Builtin(Rc<str>),
}

use Value::{Bool, Dict, Float, Int, List, Text};

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text(text.into())
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        List(Rc::new(RefCell::new(items.into_iter().collect())))
    }
}

impl Value {
    /// What a property holds when it is given this value: a text that spells a number or a truth value becomes one.
    pub(super) fn literal(self) -> Self {
        let Text(text) = &self else { return self };
        if let Some(inner) = text.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')) {
            return inner.into();
        }
        match (&**text, text.trim().parse(), text.trim().parse()) {
            ("true" | "True", ..) => Bool(true),
            ("false" | "False", ..) => Bool(false),
            (_, Ok(whole), _) => Int(whole),
            (.., Ok(real)) => Float(real),
            _ => self,
        }
    }

    pub(super) fn is_true(&self) -> bool {
        match self {
            Self::None => false,
            Text(text) => !text.is_empty(),
            List(items) => !items.borrow().is_empty(),
            Dict(entries) => !entries.is_empty(),
            _ => self.real() != Ok(0.0),
        }
    }

    pub(super) fn whole(&self) -> Result<i64, String> {
        match *self {
            Bool(truth) => Ok(truth.into()),
            Int(whole) => Ok(whole),
            _ => Err(format!("{} is not a whole number", self.brief())),
        }
    }

    pub(super) fn real(&self) -> Result<f64, String> {
        match *self {
            Bool(truth) => Ok(truth.into()),
            Int(whole) => Ok(whole as f64),
            Float(real) => Ok(real),
            _ => Err(format!("{} is not a number", self.brief())),
        }
    }

    /// What a loop over it yields.
    pub(super) fn items(&self) -> Result<Vec<Self>, String> {
        match self {
            Text(text) => Ok(text.chars().map(|it| it.to_string().as_str().into()).collect()),
            List(items) => Ok(items.borrow().clone()),
            Dict(entries) => Ok(entries.iter().map(|(key, _)| key.clone()).collect()),
            _ => Err(format!("{} is not a list", self.brief())),
        }
    }

    pub(super) fn index(&self, key: &Self) -> Result<Self, String> {
        let found = match self {
            Dict(entries) => entries.iter().rev().find(|entry| entry.0 == *key).map(|entry| entry.1.clone()),
            _ => {
                let items = self.items()?;
                items.get(position(key.whole()?, items.len())).cloned()
            }
        };
        found.ok_or_else(|| format!("there is no entry {} in {}", key.brief(), self.brief()))
    }

    pub(super) fn slice(&self, [start, stop, step]: [Option<i64>; 3]) -> Result<Self, String> {
        let (items, step) = (self.items()?, step.unwrap_or(1));
        let length = items.len() as i64;
        let [low, high] = if step > 0 { [0, length] } else { [-1, length - 1] };
        let bound = |index: i64| if index < 0 { index + length } else { index }.clamp(low, high);
        let [first, last] = if step > 0 { [low, high] } else { [high, low] };
        let chosen = range(start.map_or(first, bound), stop.map_or(last, bound), step)?;
        let chosen = chosen.into_iter().map(|index| items[index as usize].clone());
        Ok(match self {
            Text(_) => chosen.map(|it| it.to_string()).collect::<String>().as_str().into(),
            _ => chosen.collect(),
        })
    }

    pub(super) fn order(&self, other: &Self) -> Result<Option<Ordering>, String> {
        match (self, other) {
            (Text(first), Text(second)) => Ok(Some(first.cmp(second))),
            _ => Ok(self.real()?.partial_cmp(&other.real()?)),
        }
    }

    pub(super) fn compare(&self, operator: &str, other: &Self) -> Result<bool, String> {
        Ok(match (operator, self, other) {
            ("==" | "is", ..) => self == other,
            ("!=" | "is not", ..) => self != other,
            ("in", Text(part), Text(whole)) => whole.contains(&**part),
            ("in", ..) => other.items()?.contains(self),
            ("not in", ..) => !self.compare("in", other)?,
            _ => self.order(other)?.is_some_and(|order| match order {
                Ordering::Less => operator.starts_with('<'),
                Ordering::Equal => operator.ends_with('='),
                Ordering::Greater => operator.starts_with('>'),
            }),
        })
    }

    pub(super) fn operate(&self, operator: &str, other: &Self) -> Result<Self, String> {
        match (operator, self, other) {
            ("+", Text(first), Text(second)) => Ok(format!("{first}{second}").as_str().into()),
            ("+", List(_), List(_)) => Ok(self.items()?.into_iter().chain(other.items()?).collect()),
            ("*", Int(_), Text(_) | List(_)) => other.operate("*", self),
            ("*", Text(_) | List(_), Int(times)) => {
                let (items, times) = (self.items()?, (*times).max(0) as usize);
                let length = Some(items.len().saturating_mul(times)).filter(|&it| it <= MAX_LENGTH);
                let repeated = items.iter().cycle().take(length.ok_or_else(too_large)?).cloned();
                Ok(match self {
                    Text(_) => repeated.map(|it| it.to_string()).collect::<String>().as_str().into(),
                    _ => repeated.collect(),
                })
            }
            ("%", Text(pattern), List(values)) => interpolate(pattern, &values.borrow()),
            ("%", Text(pattern), _) => interpolate(pattern, std::slice::from_ref(other)),
            _ => self.calculate(operator, other),
        }
    }

    fn calculate(&self, operator: &str, other: &Self) -> Result<Self, String> {
        let (a, b) = (self.real()?, other.real()?);
        let result = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "**" => a.powf(b),
            _ if b == 0.0 => return Err("this divides by zero".to_owned()),
            "/" => return Ok(Float(a / b)),
            "//" => ((a - modulo(a, b)) / b).round(),
            _ => modulo(a, b),
        };
        let is_whole = !matches!((self, other), (Float(_), _) | (_, Float(_))) && (operator != "**" || b >= 0.0);
        Ok(if is_whole && result.abs() < 9e15 { Int(result as i64) } else { Float(result) })
    }

    /// How much there is of it. A value that is too large or too deeply nested is refused.
    pub(super) fn size(&self, nesting: usize) -> Result<usize, String> {
        let add = |total: usize, item: &Self| {
            Some(total + item.size(nesting + 1)?).filter(|&it| it <= MAX_LENGTH).ok_or_else(too_large)
        };
        match self {
            _ if nesting > MAX_NESTING => Err(too_large()),
            Text(text) if text.len() > MAX_LENGTH => Err(too_large()),
            Text(text) => Ok(1 + text.len()),
            List(items) => items.borrow().iter().try_fold(1, add),
            Dict(entries) => entries.iter().flat_map(|(key, value)| [key, value]).try_fold(1, add),
            _ => Ok(1),
        }
    }

    fn quoted(&self) -> String {
        if let Text(text) = self { format!("'{text}'") } else { self.to_string() }
    }

    /// The start of it, for a message.
    pub(super) fn brief(&self) -> String {
        let text = self.quoted();
        text.char_indices().nth(60).map_or(format!("`{text}`"), |(end, _)| format!("`{}…`", &text[..end]))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Text(first), Text(second)) => first == second,
            (List(first), List(second)) => first == second,
            (Dict(first), Dict(second)) => first.len() == second.len() && first.iter().all(|it| second.contains(it)),
            (Bool(_) | Int(_) | Float(_), Bool(_) | Int(_) | Float(_)) => self.real() == other.real(),
            _ => false,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Bool(truth) => f.write_str(if *truth { "True" } else { "False" }),
            Int(whole) => write!(f, "{whole}"),
            Float(real) => write!(f, "{real:?}"),
            Text(text) | Self::Builtin(text) => f.write_str(text),
            List(items) => write!(f, "[{}]", items.borrow().iter().map(Self::quoted).collect::<Vec<_>>().join(", ")),
            Dict(entries) => {
                let entries = entries.iter().map(|(key, value)| format!("{}: {}", key.quoted(), value.quoted()));
                write!(f, "{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            Self::Namespace(_) => f.write_str("a namespace"),
        }
    }
}

pub(super) fn too_large() -> String {
    format!("a value is beyond the limits of {MAX_LENGTH} items and {MAX_NESTING} levels")
}

/// The place that an index means. A negative one counts from the end, and may give a place that does not exist.
pub(super) fn position(index: i64, length: usize) -> usize {
    usize::try_from(if index < 0 { index + length as i64 } else { index }).unwrap_or(usize::MAX)
}

pub(super) fn range(start: i64, stop: i64, step: i64) -> Result<Vec<i64>, String> {
    if step == 0 {
        return Err("a step must not be zero".to_owned());
    }
    let numbers = std::iter::successors(Some(start), |it| it.checked_add(step));
    Ok(numbers.take_while(|&it| if step > 0 { it < stop } else { it > stop }).take(MAX_LENGTH + 1).collect())
}

/// The remainder with the sign of the divisor.
fn modulo(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}

/// Python's `%` on a text, for `%s`, `%d` and `%f` with a width and a precision.
fn interpolate(pattern: &str, values: &[Value]) -> Result<Value, String> {
    let (mut text, mut rest, mut values) = (String::new(), pattern, values.iter());
    let unsupported = || format!("the format `{pattern}` does not fit its values, or is not made of %s, %d and %f");
    while let Some((before, after)) = rest.split_once('%') {
        let end = after.find(|it: char| !it.is_ascii_digit() && it != '.').ok_or_else(unsupported)?;
        let (width, precision) = after[..end].split_once('.').unwrap_or((&after[..end], "6"));
        let is_filled = width.starts_with('0');
        let [width, precision] = [width, precision].map(|it| usize::from(it.parse::<u8>().unwrap_or(0)));
        let kind = after.as_bytes()[end];
        let mut next = || values.next().ok_or_else(unsupported);
        let number = |real: f64, precision: usize| match is_filled {
            true => format!("{real:0width$.precision$}"),
            false => format!("{real:width$.precision$}"),
        };
        text += before;
        text += &match kind {
            b'%' => "%".to_owned(),
            b's' => format!("{:>width$}", next()?.to_string()),
            b'd' | b'i' => number(next()?.real()?.trunc(), 0),
            b'f' => number(next()?.real()?, precision),
            _ => return Err(unsupported()),
        };
        rest = &after[end + 1..];
    }
    Ok((text + rest).as_str().into())
}
