//! The elements of an XML file that is to be rewritten, each with the place where it was written.

use std::path::PathBuf;
use std::rc::Rc;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::InputError;
use crate::model::tidy::{escaped, plain_name};

/// How deep elements may be nested.
pub(super) const MAX_DEPTH: usize = 256;

pub(super) struct Source {
    pub(super) file: PathBuf,
    pub(super) text: String,
}

/// A byte of a file.
#[derive(Clone)]
pub(super) struct Place(pub(super) Rc<Source>, pub(super) usize);

impl Place {
    pub(super) fn error(&self, message: impl Into<String>) -> InputError {
        InputError::new(message).at(&self.0.text, self.1).in_file(&self.0.file)
    }
}

#[derive(Clone)]
pub(super) struct Node {
    pub(super) tag: String,
    pub(super) attributes: Vec<(String, String)>,
    pub(super) children: Vec<Rc<Node>>,
    /// The text between its children. A URDF has no use for it, but an expression in it may stop the expansion.
    pub(super) text: String,
    pub(super) place: Place,
}

impl Node {
    /// The root element of a file.
    pub(super) fn parse(source: Source) -> Result<Self, InputError> {
        let source = Rc::new(source);
        let place = |offset: u64| Place(source.clone(), offset as usize);
        let invalid = |cause: &dyn std::fmt::Display, at| place(at).error(format!("this is not valid XML: {cause}"));
        let mut reader = Reader::from_str(&source.text);
        reader.config_mut().allow_dangling_amp = true;
        let mut open: Vec<Self> = Vec::new();
        loop {
            let start = reader.buffer_position();
            let event = reader.read_event().map_err(|error| invalid(&error, reader.error_position()))?;
            if let Event::Start(tag) | Event::Empty(tag) = &event {
                open.push(Self::opened(tag, place(start)).map_err(|cause| invalid(&cause, start))?);
            }
            match event {
                Event::Start(_) if open.len() > MAX_DEPTH => {
                    return Err(place(start).error(format!("elements are nested beyond the limit of {MAX_DEPTH}")));
                }
                Event::Empty(_) | Event::End(_) => match (open.pop(), open.last_mut()) {
                    (Some(node), Some(parent)) => parent.children.push(Rc::new(node)),
                    (Some(root), None) => return Ok(root),
                    (None, _) => {}
                },
                Event::Text(_) | Event::GeneralRef(_) => {
                    let text = source.text.get(start as usize..reader.buffer_position() as usize).unwrap_or_default();
                    if let Some(node) = open.last_mut() {
                        node.text += &unescape(text).unwrap_or(text.into());
                    }
                }
                Event::Eof => return Err(invalid(&"the root element is missing or never closed", start)),
                _ => {}
            }
        }
    }

    fn opened(tag: &BytesStart, place: Place) -> Result<Self, String> {
        let mut attributes = Vec::new();
        for attribute in tag.html_attributes().with_checks(true) {
            let attribute = attribute.map_err(|error| error.to_string())?;
            let value = attribute.value.replace("\r\n", " ").replace(['\r', '\n', '\t'], " ");
            if !attribute.key.0.starts_with("xmlns") {
                attributes.push((attribute.key.0.to_owned(), unescape(&value).map_or(value.clone(), String::from)));
            }
        }
        Ok(Self { tag: tag.name().0.to_owned(), attributes, children: Vec::new(), text: String::new(), place })
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn required(&self, name: &str) -> Result<&str, InputError> {
        self.attribute(name).ok_or_else(|| self.place.error(format!("`<{}>` has no `{name}`", self.tag)))
    }

    /// Writes each tag on a line of its own, and notes where each line came from.
    pub(super) fn write(&self, text: &mut String, places: &mut Vec<Place>) {
        let tag = plain_name(&self.tag);
        *text += &format!("<{tag}");
        for (key, value) in &self.attributes {
            *text += &format!(" {}=\"{}\"", plain_name(key), escaped(&value.replace('\n', " ")));
        }
        *text += ">\n";
        places.push(self.place.clone());
        self.children.iter().for_each(|child| child.write(text, places));
        *text += &format!("</{tag}>\n");
        places.push(self.place.clone());
    }
}
