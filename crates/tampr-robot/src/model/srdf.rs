//! The pairs of links that an SRDF exempts from collision checks.

use std::collections::BTreeSet;
use std::path::Path;

use super::Model;
use super::tidy::well_formed;
use super::xacro::read_expanded;
use super::xml::{Element, robot_document};
use crate::{InputError, read_text};

impl Model {
    /// Adds the SRDF in a file, which may use xacro.
    pub fn load_srdf(mut self, file: &Path) -> Result<Self, InputError> {
        self.files.push(file.to_owned());
        let options = self.options.clone();
        let (mut model, included) = read_expanded((file, read_text(file)?), &options, |text| self.parse_srdf(text))?;
        model.files.extend(included);
        Ok(model)
    }

    /// Goes back to working out the exempt pairs, as if the SRDF had none.
    pub fn forget_exempt_pairs(&mut self) {
        (self.unchecked_pairs, self.exempt_by_default) = Default::default();
    }

    /// Adds the exempt pairs of an SRDF. As in MoveIt, `<disable_default_collisions>` exempts a link from all others,
    /// `<enable_collisions>` takes pairs back, and `<disable_collisions>` has the last word, whatever their order in the
    /// file. A tag that names an unknown link is passed over.
    pub fn parse_srdf(mut self, text: &str) -> Result<Self, InputError> {
        let text = well_formed(text, "robot")?;
        let document = robot_document(&text)?;
        let robot = Element(document.root_element());
        let ordered = |first: usize, second: usize| [first.min(second), first.max(second)];
        let pairs_in = |tag| {
            let mut pairs = BTreeSet::new();
            for pair in robot.children(tag) {
                let (first, second) = (self.link_named(pair.text("link1")?), self.link_named(pair.text("link2")?));
                pairs.extend(first.zip(second).map(|(first, second)| ordered(first, second)));
            }
            Ok::<_, InputError>(pairs)
        };
        let mut loose = BTreeSet::new();
        for tag in robot.children("disable_default_collisions") {
            loose.extend(self.link_named(tag.text("link")?));
        }
        let (enabled, mut pairs) = (pairs_in("enable_collisions")?, pairs_in("disable_collisions")?);
        let defaults = loose.iter().flat_map(|&link| (0..self.links.len()).map(move |other| ordered(link, other)));
        pairs.extend(defaults.filter(|pair| pair[0] != pair[1] && !enabled.contains(pair)));
        self.unchecked_pairs = Some(pairs.into_iter().collect());
        self.exempt_by_default = loose;
        self.semantics = super::Semantics::read(robot, &self);
        Ok(self)
    }
}
