//! A tree of MJCF elements.

use std::fmt::Display;

use quick_xml::Writer;
use tampr_robot::math::Pose;

#[derive(Clone, Debug)]
#[must_use]
pub(super) struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    pub(super) children: Vec<Element>,
}

impl Element {
    pub(super) fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), children: Vec::new() }
    }

    pub(super) fn set(mut self, key: &'static str, value: impl Display) -> Self {
        self.attributes.push((key, value.to_string()));
        self
    }

    pub(super) fn numbers(self, key: &'static str, numbers: impl IntoIterator<Item = f64>) -> Self {
        // Adding zero turns a minus zero into zero.
        let rounded = numbers.into_iter().map(|number| ((number * 1e12).round() / 1e12 + 0.0).to_string());
        self.set(key, Vec::from_iter(rounded).join(" "))
    }

    pub(super) fn at(self, pose: &Pose) -> Self {
        let turn = pose.rotation;
        self.numbers("pos", pose.translation.vector.iter().copied()).numbers("quat", [turn.w, turn.i, turn.j, turn.k])
    }

    pub(super) fn with(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub(super) fn to_text(&self) -> String {
        let mut writer = Writer::new_with_indent(Vec::new(), ' ', 1);
        self.write(&mut writer).expect("writing to memory cannot fail");
        String::from_utf8(writer.into_inner()).expect("every part is text") + "\n"
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> std::io::Result<()> {
        let tag = writer.create_element(self.name);
        let tag = tag.with_attributes(self.attributes.iter().map(|(key, value)| (*key, value.as_str())));
        match self.children.is_empty() {
            true => tag.write_empty().map(drop),
            false => {
                tag.write_inner_content(|writer| self.children.iter().try_for_each(|it| it.write(writer))).map(drop)
            }
        }
    }
}
