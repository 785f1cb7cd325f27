//! One self-contained web page that shows a scene and replays a plan in 3D.
//!
//! A [`Storyboard`] says what happens. Here `stage` cuts its shapes into coloured pieces, `viewpoint` picks where to
//! look from, and `data` writes all that as JSON. The scripts in `page/` draw it.
//!
//! ```
//! let scene = tampr::Scene::load("../../scenes/shelf.toml")?;
//! let plan = tampr::Planner::new().plan(&scene)?;
//! let page = tampr_view::Page::new("shelf", &scene, Some(&plan));
//! assert!(page.html.contains("(place red tray)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod data;
mod meshes;
mod palette;
mod stage;
mod viewpoint;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use tampr_manip::storyboard::{Chronicle, Storyboard};
use tampr_manip::{Plan, Scene};

use stage::Stage;

macro_rules! modules {
    ($($name:literal),*) => { [$((concat!("#", $name), include_str!(concat!("../page/", $name, ".js")))),*] };
}

/// The page's scripts, by the names that they import each other with. An import map stands in for a bundler.
const MODULES: [(&str, &str); 11] = modules![
    "belief", "camera", "geometry", "gl", "labels", "main", "math", "panel", "renderer", "shaders", "timeline"
];

/// A replay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page {
    /// The whole page. It loads nothing else.
    pub html: String,
    /// What could not be shown as the robot's files ask.
    pub warnings: Vec<String>,
}

impl Page {
    /// Shows a scene, and a plan if there is one. The plan is checked; if it is invalid or unsolved, the page shows why.
    pub fn new(title: &str, scene: &Scene, plan: Option<&Plan>) -> Self {
        let board = Storyboard::new(scene, plan);
        let stage = Stage::new(&board);
        Self::around(&data::replay(title, &board, &stage, plan.map_or(0.0, |plan| plan.stats.seconds), &[]), stage)
    }

    /// Shows what an executive did, with its cameras, what it believed and what it learned at each step.
    pub fn of_episode(title: &str, chronicle: &Chronicle) -> Self {
        let stage = Stage::new(&chronicle.board);
        Self::around(&data::episode(title, chronicle, &stage), stage)
    }

    fn around(data: &Value, stage: Stage) -> Self {
        // With no `<` in it, no name can end the script or open a comment.
        let data = data.to_string().replace('<', "\\u003c");
        let address = |source: &str| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source));
        let imports: Map<String, Value> =
            MODULES.into_iter().map(|(name, source)| (name.to_owned(), address(source).into())).collect();
        let html = format!(
            include_str!("../page/page.html"),
            style = include_str!("../page/page.css"),
            data = data,
            imports = json!({ "imports": imports }),
        );
        Self { html, warnings: stage.warnings }
    }
}
