use std::path::Path;

use super::Model;
use super::xml::{Element, robot_document};
use crate::{InputError, read_text};

impl Model {
    /// Adds the SRDF in a file.
    pub fn load_srdf(mut self, file: &Path) -> Result<Self, InputError> {
        self.files.push(file.to_owned());
        self.parse_srdf(&read_text(file)?).map_err(|error| error.in_file(file))
    }

    /// Adds the `<disable_collisions>` pairs of an SRDF. As in ROS, a pair with an unknown link is passed over.
    pub fn parse_srdf(mut self, text: &str) -> Result<Self, InputError> {
        let document = robot_document(text)?;
        let mut pairs = Vec::new();
        for pair in Element(document.root_element()).children("disable_collisions") {
            let (first, second) = (self.link_named(pair.text("link1")?), self.link_named(pair.text("link2")?));
            pairs.extend(first.zip(second).map(<[usize; 2]>::from));
        }
        self.unchecked_pairs = Some(pairs);
        Ok(self)
    }
}
