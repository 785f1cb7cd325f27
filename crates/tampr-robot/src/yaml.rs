//! The YAML files of ROS packages.

use serde_norway::Value;

use crate::InputError;

/// Reads a YAML document, with its merge keys applied.
pub fn parse_yaml(text: &str) -> Result<Value, InputError> {
    let invalid = |error: serde_norway::Error| {
        let offset = error.location().map_or(0, |place| place.index());
        InputError::new(format!("this is not valid YAML: {error}")).at(text, offset)
    };
    let mut document: Value = serde_norway::from_str(text).map_err(invalid)?;
    document.apply_merge().map_err(invalid)?;
    Ok(document)
}
