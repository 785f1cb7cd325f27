//! Turns faults into errors that point into a scene's text.

use tampr_robot::InputError;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::fault::{Fault, unknown};

/// Points at the fault's value, or at the nearest table above it that the text has.
pub(super) fn fault(text: &str, fault: Fault) -> InputError {
    let error = InputError::new(&fault.message);
    let Some(root) = DeTable::parse(text).ok().filter(|_| !fault.path.is_empty()) else { return error };
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    // A key that is absent is passed over: a body of one shape has no `parts` above that shape.
    let value = fault.path.iter().rev().fold(&root, |value, key| {
        let inner = value.get_ref();
        inner.get(key.as_str()).or_else(|| inner.get(key.parse::<usize>().ok()?)).unwrap_or(value)
    });
    let within = fault.offset.zip(value.get_ref().as_str()).and_then(|(offset, string)| {
        // With escapes in the string, its text is not in the file, and the start of the value has to do.
        Some(text.get(value.span())?.find(string)? + offset)
    });
    error.at(text, value.span().start + within.unwrap_or(0))
}

/// Rewords the TOML reader's complaints about unknown names, to suggest the nearest known one.
pub(super) fn syntax(text: &str, error: &toml::de::Error) -> InputError {
    let message = error.message();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let error_here = InputError::new(match (message.split_once(" `").map(|(start, _)| start), quoted.next()) {
        (Some("unknown field"), Some(key)) => unknown("key", key, quoted),
        (Some("unknown variant"), Some(choice)) => unknown("choice", choice, quoted),
        (Some("missing field"), Some(key)) => format!("the key `{key}` is missing"),
        _ if message == "invalid type: map, expected a sequence" => {
            "this must be a list; a body or a region is written with double brackets, as in `[[movable]]`".to_owned()
        }
        _ => message.to_owned(),
    });
    match error.span() {
        Some(span) => error_here.at(text, span.start),
        None => error_here,
    }
}
