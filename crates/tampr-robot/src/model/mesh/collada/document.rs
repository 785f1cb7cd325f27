//! References between COLLADA elements, and the lists of numbers inside them.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::InputError;
use crate::model::xml::Element;
use crate::number::parse_number;

/// A document's elements by tag and id. The tag is part of the key because exporters reuse an id for different kinds.
pub(super) struct Library<'a>(HashMap<(&'a str, &'a str), Element<'a>>);

impl<'a> Library<'a> {
    pub(super) fn new(root: Element<'a>) -> Self {
        let mut elements = HashMap::new();
        // Some exporters refer to an element by its name, which counts only where no id is the same.
        for attribute in ["id", "name"] {
            for element in root.0.descendants().map(Element) {
                if let Some(id) = element.0.attribute(attribute) {
                    elements.entry((element.tag(), id)).or_insert(element);
                }
            }
        }
        Self(elements)
    }

    /// The element with this tag that a URL such as `#wheel` refers to.
    pub(super) fn find(&self, url: &str, tag: &str) -> Option<Element<'a>> {
        let get = |id: &str| self.0.get(&(tag, id)).copied();
        get(fragment(url)).or_else(|| get(&percent_decode_str(fragment(url)).decode_utf8_lossy()))
    }

    /// The element with this tag that an attribute of `from` refers to.
    pub(super) fn follow(&self, from: Element<'a>, attribute: &str, tag: &str) -> Result<Element<'a>, InputError> {
        let url = from.text(attribute)?;
        self.find(url, tag).ok_or_else(|| {
            from.error(if fragment(url).contains('#') {
                format!("`{url}` is in another file, which is not read; export the model as one file")
            } else {
                format!("there is no `<{tag}>` with the id `{}`", fragment(url))
            })
        })
    }

    /// What the `source` of `from` refers to. The children of `scope` come first, because some exporters repeat the
    /// same ids in every geometry.
    pub(super) fn source(&self, scope: Element<'a>, from: Element<'a>, tag: &'a str) -> Option<Element<'a>> {
        let url = from.0.attribute("source")?;
        scope.children(tag).find(|child| child.0.attribute("id") == Some(fragment(url))).or_else(|| self.find(url, tag))
    }
}

fn fragment(url: &str) -> &str {
    url.trim().trim_start_matches('#')
}

/// The words of an element's text, which comments may interrupt.
pub(super) fn words<'a>(element: Element<'a>) -> impl Iterator<Item = &'a str> {
    let texts = element.0.children().filter(|child| child.is_text()).filter_map(|child| child.text());
    texts.flat_map(str::split_ascii_whitespace)
}

pub(super) fn numbers(element: Element) -> Result<Vec<f64>, InputError> {
    words(element).map(parse_number).collect::<Result<_, _>>().map_err(|cause| element.error(cause))
}

/// A count or an index that is written in `element`.
pub(super) fn whole_number(element: Element, word: &str) -> Result<usize, InputError> {
    let number = word.trim().parse::<u32>().map(|number| number as usize);
    number.map_err(|_| element.error(format!("`{word:.40}` is not a count or an index")))
}

pub(super) fn whole_attribute(element: Element, attribute: &str) -> Result<Option<usize>, InputError> {
    element.0.attribute(attribute).map(|word| whole_number(element, word)).transpose()
}
