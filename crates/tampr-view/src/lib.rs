//! One self-contained web page that shows a scene and replays a plan in 3D.
//!
//! A page is made in four stages.
//!
//! 1. `plan` takes the steps through the same world state as the checker, and `trace` records the states on one clock.
//!    `episode` does so for steps that an executive took, and `findings` says where to look if something went wrong.
//! 2. `links` and `drawables` turn the robot and the bodies into coloured solids, and `viewpoint` places the camera.
//! 3. `data` writes all of that as JSON.
//! 4. The scripts in `page/` draw it in the browser.
//!
//! Nothing here knows of any action: a step's `action` is only a label.
//!
//! ```
//! let scene = tampr::Scene::load("../../scenes/shelf.toml")?;
//! let plan = tampr::Planner::new().plan(&scene)?;
//! let page = tampr_view::Page::new("shelf", &scene, Some(&plan));
//! assert!(page.html.contains("(place red tray)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod data;
mod drawables;
mod episode;
mod findings;
mod links;
mod meshes;
mod motion;
mod palette;
mod plan;
mod replay;
mod trace;
mod viewpoint;
mod watch;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use tampr::acting::Chronicle;
use tampr::{InputError, Plan, Scene};

use drawables::Drawables;
pub use watch::Watch;

macro_rules! modules {
    ($($name:literal),*) => { [$((concat!("#", $name), include_str!(concat!("../page/", $name, ".js")))),*] };
}

/// The page's scripts, by the names that they import each other with. An import map stands in for a bundler.
const MODULES: [(&str, &str); 16] = modules![
    "belief",
    "camera",
    "frames",
    "geometry",
    "gl",
    "inspector",
    "labels",
    "lanes",
    "main",
    "math",
    "panel",
    "renderer",
    "shaders",
    "sight",
    "timeline",
    "watch"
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
        Self::of_draft(title, (scene, None), plan, None)
    }

    /// Like [`new`](Self::new), for a scene that is being written. If it has a `fault`, as [`Scene::load_draft`] gives one,
    /// what overlaps is shown in place of the plan.
    pub fn of_draft(
        title: &str,
        (scene, fault): (&Scene, Option<&InputError>),
        plan: Option<&Plan>,
        watch: Option<&Watch>,
    ) -> Self {
        let replay = fault.map_or_else(|| plan::replay(scene, plan), |fault| findings::of_overlaps(scene, fault));
        let (drawables, planning_time) = (Drawables::new(&replay), plan.map_or(0.0, |plan| plan.stats.seconds));
        let mut data = data::replay(title, &replay, &drawables, planning_time, &[]);
        if let Some(Watch { script, version }) = watch {
            data["watch"] = json!({ "script": script, "version": version });
        }
        Self::around(&data, drawables)
    }

    /// Shows what an executive did, with its cameras, what it believed and what it learned at each step.
    pub fn of_episode(title: &str, chronicle: &Chronicle) -> Self {
        let replay = episode::replay(chronicle);
        let drawables = Drawables::new(&replay);
        Self::around(&episode::data(title, chronicle, &replay, &drawables), drawables)
    }

    fn around(data: &Value, drawables: Drawables) -> Self {
        let watched = if data.get("watch").is_some() { " 'self' file:" } else { "" };
        // With no `<` in it, no name can end the script or open a comment.
        let data = data.to_string().replace('<', "\\u003c");
        let address = |source: &str| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source));
        let imports: Map<String, Value> =
            MODULES.into_iter().map(|(name, source)| (name.to_owned(), address(source).into())).collect();
        let html = format!(
            include_str!("../page/page.html"),
            style = include_str!("../page/page.css"),
            watched = watched,
            data = data,
            imports = json!({ "imports": imports }),
        );
        Self { html, warnings: drawables.warnings }
    }
}
