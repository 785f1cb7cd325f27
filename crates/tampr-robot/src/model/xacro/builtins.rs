//! The constants, functions and methods of Python that xacro offers, as far as they only compute.

use std::f64::consts;
use std::rc::Rc;

use super::value::Value::{self, Bool, Builtin, Dict, Float, Int, List, Text};
use super::value::{MAX_LENGTH, position, range, too_large};

pub(super) const MODULES: [&str; 3] = ["math", "python", "xacro"];
const FUNCTIONS: &str = "abs abs_filename all any arg atan2 bool ceil copysign dict dotify enumerate error fatal float \
    floor fmod hypot int len list load_yaml map max message min pow range reversed round set sorted str sum tokenize \
    trunc tuple warning zip";

/// What a name means when no property has it.
pub(super) fn global(name: &str) -> Option<Value> {
    Some(match name {
        "True" => Bool(true),
        "False" => Bool(false),
        "None" => Value::None,
        "pi" => Float(consts::PI),
        "tau" => Float(consts::TAU),
        "e" => Float(consts::E),
        "inf" => Float(f64::INFINITY),
        "nan" => Float(f64::NAN),
        _ if MODULES.contains(&name) || FUNCTIONS.split(' ').any(|it| it == name) || real_function(name).is_some() => {
            Builtin(name.into())
        }
        _ => return None,
    })
}

fn real_function(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "sinh" => f64::sinh,
        "cosh" => f64::cosh,
        "tanh" => f64::tanh,
        "sqrt" => f64::sqrt,
        "exp" => f64::exp,
        "log" => f64::ln,
        "log2" => f64::log2,
        "log10" => f64::log10,
        "fabs" => f64::abs,
        "radians" => f64::to_radians,
        "degrees" => f64::to_degrees,
        _ => return None,
    })
}

/// Calls a function with `arguments` by position, and others by name. The error is the cause.
pub(super) fn call(name: &str, arguments: &[Value], named: Vec<(Value, Value)>) -> Result<Value, String> {
    let pair = |first: Value, second: Value| Value::from_iter([first, second]);
    Ok(match (name, arguments) {
        ("message" | "warning" | "error", _) => "".into(),
        ("fatal", _) => return Err(arguments.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")),
        ("dict", []) => Dict(Rc::new(named)),
        ("dict" | "dotify", [Dict(entries)]) => Dict(Rc::new(entries.iter().cloned().chain(named).collect())),
        ("dict", [pairs]) => {
            let entries = pairs.items()?.into_iter().map(|it| Ok((it.index(&Int(0))?, it.index(&Int(1))?)));
            Dict(Rc::new(entries.chain(named.into_iter().map(Ok)).collect::<Result<_, String>>()?))
        }
        _ if !named.is_empty() => return Err(format!("`{name}` with named arguments is not supported")),
        ("str", [value]) => value.to_string().as_str().into(),
        ("bool", [value]) => Bool(value.is_true()),
        ("float" | "int", [text @ Text(_)]) => call(name, &[Float(text.clone().literal().real()?)], named)?,
        ("float", [value]) => Float(value.real()?),
        ("int" | "trunc", [value]) => Int(value.real()? as i64),
        ("floor", [value]) => Int(value.real()?.floor() as i64),
        ("ceil", [value]) => Int(value.real()?.ceil() as i64),
        ("round", [value]) => Int(value.real()?.round_ties_even() as i64),
        ("round", [Int(whole), _]) => Int(*whole),
        ("round", [value, Int(digits @ 0..=300)]) => {
            Value::from(format!("{:.*}e0", *digits as usize, value.real()?).as_str()).literal()
        }
        ("abs", [value]) => value.operate("*", &Int(if value.real()? < 0.0 { -1 } else { 1 }))?,
        ("atan2", [y, x]) => Float(y.real()?.atan2(x.real()?)),
        ("hypot", [x, y]) => Float(x.real()?.hypot(y.real()?)),
        ("pow", [base, power]) => Float(base.real()?.powf(power.real()?)),
        ("fmod", [a, b]) => Float(a.real()? % b.real()?),
        ("copysign", [a, b]) => Float(a.real()?.copysign(b.real()?)),
        ("log", [value, base]) => Float(value.real()?.log(base.real()?)),
        ("len", [list]) => Int(list.items()?.len() as i64),
        ("list" | "tuple" | "set", []) => Value::from_iter([]),
        ("list" | "tuple" | "set", [list]) => list.items()?.into_iter().collect(),
        ("reversed", [list]) => list.items()?.into_iter().rev().collect(),
        ("all", [list]) => Bool(list.items()?.iter().all(Value::is_true)),
        ("any", [list]) => Bool(list.items()?.iter().any(Value::is_true)),
        ("sum", [list]) => list.items()?.iter().try_fold(Int(0), |total, item| total.operate("+", item))?,
        ("enumerate", [list]) => (0..).zip(list.items()?).map(|(index, item)| pair(Int(index), item)).collect(),
        ("zip", [a, b]) => a.items()?.into_iter().zip(b.items()?).map(|(a, b)| pair(a, b)).collect(),
        ("map", [Builtin(function), list]) => {
            list.items()?.into_iter().map(|item| call(function, &[item], Vec::new())).collect::<Result<_, _>>()?
        }
        ("sorted", [list]) => sorted(list.items()?)?.into_iter().collect(),
        ("min" | "max", [list]) => {
            Value::from_iter(sorted(list.items()?)?).index(&Int(if name == "min" { 0 } else { -1 }))?
        }
        ("min" | "max", [_, _, ..]) => call(name, &[arguments.iter().cloned().collect()], named)?,
        ("range", [stop]) => call(name, &[Int(0), stop.clone(), Int(1)], named)?,
        ("range", [start, stop]) => call(name, &[start.clone(), stop.clone(), Int(1)], named)?,
        ("range", [start, stop, step]) => {
            range(start.whole()?, stop.whole()?, step.whole()?)?.into_iter().map(Int).collect()
        }
        ("tokenize", [Text(text)]) => text.split([',', ';', ' ']).filter(|it| !it.is_empty()).map(Into::into).collect(),
        _ => match (real_function(name), arguments) {
            (Some(function), [value]) => Float(function(value.real()?)),
            _ => return Err(format!("`{name}` does not take these arguments")),
        },
    })
}

fn sorted(mut items: Vec<Value>) -> Result<Vec<Value>, String> {
    if items.windows(2).any(|pair| !matches!(pair[0].order(&pair[1]), Ok(Some(_)))) {
        return Err("only numbers alone, or texts alone, can be put in order".to_owned());
    }
    items.sort_by(|a, b| a.order(b).ok().flatten().unwrap_or(std::cmp::Ordering::Equal));
    Ok(items)
}

pub(super) fn method(owner: &Value, name: &str, arguments: &[Value]) -> Result<Value, String> {
    Ok(match (owner, name, arguments) {
        (Text(text), "split", []) => text.split_whitespace().map(Into::into).collect(),
        (Text(text), "split", [Text(gap)]) => text.split(&**gap).map(Into::into).collect(),
        (Text(text), "strip", []) => text.trim().into(),
        (Text(text), "strip", [Text(signs)]) => text.trim_matches(|it| signs.contains(it)).into(),
        (Text(text), "lstrip", [Text(signs)]) => text.trim_start_matches(|it| signs.contains(it)).into(),
        (Text(text), "rstrip", [Text(signs)]) => text.trim_end_matches(|it| signs.contains(it)).into(),
        (Text(text), "lower", []) => text.to_lowercase().as_str().into(),
        (Text(text), "upper", []) => text.to_uppercase().as_str().into(),
        (Text(text), "startswith", [Text(part)]) => Bool(text.starts_with(&**part)),
        (Text(text), "endswith", [Text(part)]) => Bool(text.ends_with(&**part)),
        (Text(_), "startswith" | "endswith", [List(parts)]) => {
            let matches = |part: &Value| method(owner, name, std::slice::from_ref(part)) == Ok(Bool(true));
            Bool(parts.borrow().iter().any(matches))
        }
        (Text(text), "find", [Text(part)]) => Int(text.find(&**part).map_or(-1, |at| text[..at].chars().count() as _)),
        (Text(text), "replace", [Text(old), new]) => {
            method(new, "join", &[text.split(&**old).map(Into::into).collect()])?
        }
        (Text(gap), "join", [list]) => {
            let items: Vec<String> = list.items()?.iter().map(Value::to_string).collect();
            if gap.len() * items.len() > MAX_LENGTH {
                return Err(too_large());
            }
            items.join(gap).as_str().into()
        }
        (Dict(_), "keys", []) => owner.items()?.into_iter().collect(),
        (Dict(entries), "values", []) => entries.iter().map(|(_, value)| value.clone()).collect(),
        (Dict(entries), "items", []) => entries.iter().cloned().map(|(k, v)| Value::from_iter([k, v])).collect(),
        (Dict(_), "get", [key, rest @ ..]) => owner.index(key).ok().or(rest.first().cloned()).unwrap_or(Value::None),
        (List(items), "index", [item]) => {
            let found = items.borrow().iter().position(|it| it == item);
            Int(found.ok_or_else(|| format!("{} is not in the list", item.brief()))? as i64)
        }
        (List(items), "pop", [] | [_]) => {
            let index = arguments.first().unwrap_or(&Int(-1));
            let (item, length) = (owner.index(index)?, items.borrow().len());
            items.borrow_mut().remove(position(index.whole()?, length));
            item
        }
        _ => return Err(format!("`{name}` is not supported on {} with these arguments", owner.brief())),
    })
}
