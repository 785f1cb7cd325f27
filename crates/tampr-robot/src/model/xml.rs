//! Attributes and children of XML elements, with errors that point at them.

use roxmltree::{Document, Node, ParsingOptions};

use super::MAX_MAGNITUDE;
use crate::InputError;

/// The newest version of URDF that is understood.
const NEWEST_URDF: [u32; 2] = [1, 2];

pub(super) fn parse(text: &str) -> Result<Document<'_>, roxmltree::Error> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
}

/// Parses a document whose root is `<robot>`.
pub(super) fn robot_document(text: &str) -> Result<Document<'_>, InputError> {
    document(text, "robot")
}

/// Parses a document whose root has this tag.
pub(super) fn document<'a>(text: &'a str, root: &str) -> Result<Document<'a>, InputError> {
    let document = parse(text).map_err(|error| {
        let place = error.pos();
        InputError::new(format!("this is not valid XML: {error}")).at_line(text, place.row as usize, place.col as usize)
    })?;
    if !document.root_element().has_tag_name(root) {
        return Err(Element(document.root_element()).error(format!("expected the root element `<{root}>`")));
    }
    Ok(document)
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a>(pub(super) Node<'a, 'a>);

impl<'a> Element<'a> {
    pub(super) fn error(self, message: impl Into<String>) -> InputError {
        InputError::new(message).at(self.0.document().input_text(), self.0.range().start)
    }

    /// The major and minor version of the URDF that this element is in.
    pub(super) fn urdf_version(self) -> Result<[u32; 2], InputError> {
        let robot = Element(self.0.document().root_element());
        let Some(text) = robot.0.attribute("version") else { return Ok([1, 0]) };
        let mut numbers = text.trim().split('.').map(str::parse);
        match (numbers.next(), numbers.next().unwrap_or(Ok(0))) {
            (Some(Ok(major)), Ok(minor)) if [major, minor] <= NEWEST_URDF => Ok([major, minor]),
            _ => Err(robot.error(format!("this release reads URDF 1.0 to 1.2, but the `version` is `{text}`"))),
        }
    }

    pub(super) fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    pub(super) fn elements(self) -> impl Iterator<Item = Self> {
        self.0.children().filter(Node::is_element).map(Self)
    }

    pub(super) fn children(self, tag: &'a str) -> impl Iterator<Item = Self> {
        // A tag with another vocabulary's prefix, such as `<drake:joint>`, is not the one that is meant.
        let is_foreign = move |child: &Node| {
            child.tag_name().namespace() != self.0.tag_name().namespace()
                && child.document().input_text()[child.range()]
                    .split([' ', '>', '/'])
                    .next()
                    .is_some_and(|name| name.contains(':'))
        };
        self.0.children().filter(move |child| child.has_tag_name(tag) && !is_foreign(child)).map(Self)
    }

    pub(super) fn child(self, tag: &'a str) -> Option<Self> {
        self.children(tag).next()
    }

    pub(super) fn required_child(self, tag: &'a str) -> Result<Self, InputError> {
        self.child(tag).ok_or_else(|| self.error(format!("`<{}>` has no `<{tag}>`", self.tag())))
    }

    pub(super) fn text(self, attribute: &str) -> Result<&'a str, InputError> {
        self.0.attribute(attribute).ok_or_else(|| self.error(format!("`<{}>` has no `{attribute}`", self.tag())))
    }

    pub(super) fn numbers<const N: usize>(self, attribute: &str) -> Result<[f64; N], InputError> {
        let text = self.text(attribute)?;
        let numbers: Option<Vec<f64>> =
            text.split_whitespace().map(|word| word.parse().ok().filter(|value: &f64| value.is_finite())).collect();
        numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
            let expected = if N == 1 { "a finite number".to_owned() } else { format!("{N} finite numbers") };
            self.error(format!("`{attribute}` must be {expected}, not `{text}`"))
        })
    }

    /// Like `numbers`, but bounded, and with a value for an attribute that is absent.
    pub(super) fn numbers_or<const N: usize>(self, attribute: &str, default: [f64; N]) -> Result<[f64; N], InputError> {
        let numbers = if self.0.has_attribute(attribute) { self.numbers(attribute)? } else { default };
        if numbers.iter().any(|number| number.abs() > MAX_MAGNITUDE) {
            return Err(self.error(format!("`{attribute}` is beyond the limit of {MAX_MAGNITUDE:e}")));
        }
        Ok(numbers)
    }

    pub(super) fn lengths<const N: usize>(self, attribute: &str) -> Result<[f64; N], InputError> {
        let lengths = self.numbers_or(attribute, self.numbers(attribute)?)?;
        if lengths.iter().any(|&length| length < 0.0) {
            return Err(self.error(format!("`{attribute}` must not be negative")));
        }
        Ok(lengths)
    }
}
