//! How a page learns that its scene was saved, with no server: it keeps loading a small script that lies beside it.

use serde_json::json;

/// What ties a page to its script.
#[derive(Clone, Debug)]
pub struct Watch {
    /// The name of the script's file, in the page's folder.
    pub script: String,
    /// The page loads itself again when the script gives another version than this.
    pub version: String,
}

impl Watch {
    /// How the text of every such script starts.
    pub const PREFIX: &str = "tamprSaved(";

    /// The text of the script. The page shows the `fault`, unless it is empty, over the last scene that could be read.
    pub fn text(&self, fault: &str) -> String {
        format!("{}{}, {});\n", Self::PREFIX, json!(self.version), json!(fault))
    }
}
