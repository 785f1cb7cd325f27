//! Rewrites the loose XML that ROS accepts as well-formed XML.
//!
//! ROS's parser allows `--` in a comment, undeclared prefixes, a bare `&`, unquoted values, and text around the root
//! element. Vendors' files have all of these. The rewritten text keeps every element on its line, so errors still
//! point at the right place.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};

use super::xml::parse;
use crate::InputError;

/// The text itself if it is well-formed, and otherwise its first `root` element, rewritten.
pub(super) fn well_formed<'a>(text: &'a str, root: &str) -> Result<Cow<'a, str>, InputError> {
    if parse(text).is_ok() {
        return Ok(text.into());
    }
    let invalid = |cause: String, at: u64| InputError::new(format!("this is not valid XML: {cause}")).at(text, at as _);
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    let (mut tidy, mut depth) = (String::new(), 0);
    loop {
        let start = reader.buffer_position();
        let event = reader.read_event().map_err(|error| invalid(error.to_string(), reader.error_position()))?;
        let source = text.get(start as usize..reader.buffer_position() as usize).unwrap_or_default();
        match &event {
            Event::Start(tag) | Event::Empty(tag) if depth > 0 || tag.name().0 == root => {
                let is_empty = matches!(event, Event::Empty(_));
                tidy += &start_tag(tag, is_empty).map_err(|cause| invalid(cause, start))?;
                depth += usize::from(!is_empty);
                if depth == 0 {
                    return Ok(tidy.into());
                }
            }
            Event::End(tag) if depth > 0 => {
                tidy += &format!("</{}>", plain_name(tag.name().0));
                depth -= 1;
                if depth == 0 {
                    return Ok(tidy.into());
                }
            }
            Event::Text(_) if depth > 0 => {
                tidy += &escaped(source);
                continue;
            }
            Event::Eof if depth > 0 => return Err(invalid(format!("`<{root}>` is never closed"), start)),
            Event::Eof => return Err(invalid(format!("there is no `<{root}>` element"), 0)),
            _ => {}
        }
        tidy.extend(source.matches('\n'));
    }
}

/// The tag on one line. The error is the cause.
fn start_tag(tag: &BytesStart, is_empty: bool) -> Result<String, String> {
    let mut text = format!("<{}", plain_name(tag.name().0));
    // A macro must stay recognisable, or the links that it stands for would be left out silently.
    if tag.name().0.starts_with("xacro:") {
        text += " xmlns=\"xacro\"";
    }
    for attribute in tag.html_attributes().with_checks(true) {
        let attribute = attribute.map_err(|error| error.to_string())?;
        let value = unescape(&attribute.value).unwrap_or(Cow::Borrowed(&attribute.value));
        text += &format!(" {}=\"{}\"", plain_name(attribute.key.0), escaped(&value.replace(['\r', '\n'], " ")));
    }
    Ok(text + if is_empty { "/>" } else { ">" })
}

/// ROS knows no namespaces, so a prefix is just part of a name.
pub(super) fn plain_name(name: &str) -> String {
    name.replace(':', "_")
}

pub(super) fn escaped(text: &str) -> String {
    escape(text.replace(|c: char| c.is_control() && c != '\n', " ")).into_owned()
}
