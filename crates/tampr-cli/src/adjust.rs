//! Writes a scene's file again, with the poses and joints that it has once its small errors are absorbed.

use std::path::PathBuf;

use tampr::{Adjustment, Scene};
use toml_edit::{Array, DocumentMut, Item, TableLike, value};

use crate::{Outcome, say, warn};

const POSED_TABLES: [&str; 6] = ["fixed", "jointed", "movable", "furniture", "region", "pose"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file (TOML); its paths are kept, so save the result beside it
    scene: PathBuf,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let scene = Scene::load(&arguments.scene)?;
    scene.adjustments().iter().for_each(|adjustment| warn(&adjustment.message));
    let mut document: DocumentMut = tampr::read_text(&arguments.scene)?.parse()?;
    for key in POSED_TABLES {
        tables(document.get_mut(key)).into_iter().for_each(|table| rewrite_entry(table, &scene));
    }
    for robot in tables(document.get_mut("robot")) {
        let prefix = text(robot, "name").map_or(String::new(), |name| name + "/");
        for key in ["start", "locked"] {
            for (joint, given) in
                robot.get_mut(key).and_then(Item::as_table_like_mut).into_iter().flat_map(|it| it.iter_mut())
            {
                joint_value(&scene, &format!("{prefix}{}", joint.get())).into_iter().for_each(|it| *given = value(it));
            }
        }
    }
    say(document.to_string().trim_end())?;
    Ok(true)
}

/// Says what was adjusted, in a few lines at most.
pub(crate) fn report(adjustments: &[Adjustment]) {
    const SHOWN: usize = 5;
    adjustments.iter().take(SHOWN).for_each(|adjustment| warn(&format!("adjusted: {adjustment}")));
    if adjustments.len() > SHOWN {
        warn(&format!("adjusted: {} more, which the plan's file and `tampr adjust` list", adjustments.len() - SHOWN));
    }
}

fn rewrite_entry(table: &mut dyn TableLike, scene: &Scene) {
    let name = text(table, "name").unwrap_or_default();
    if let Some((joint, start)) =
        table.get_mut("joint").and_then(Item::as_table_like_mut).zip(joint_value(scene, &name))
    {
        joint.insert("start", value(start));
    }
    let adjustment = scene.adjustments().iter().find(|it| it.name == name && it.position.is_some());
    // What it is relative to may have been adjusted, so a relative pose is written in the world's frame.
    let given = || scene.placement(&name).filter(|_| table.contains_key("relative_to"));
    let Some([position, rpy]) = adjustment.and_then(|it| Some([it.position?, it.rpy?])).or_else(given) else { return };
    let is_in_world = scene.regions.iter().any(|region| region.name == name && region.frame.is_none());
    for key in ["xyzw", "wxyz", "matrix", "relative_to"].into_iter().chain(is_in_world.then_some("frame")) {
        table.remove(key);
    }
    table.insert("position", numbers(&position));
    table.insert("rpy", numbers(&rpy));
    if let Some(size) = adjustment.and_then(|it| it.size) {
        table.insert("size", numbers(&size));
    }
}

fn joint_value(scene: &Scene, name: &str) -> Option<f64> {
    scene.adjustments().iter().filter(|it| it.name == name).find_map(|it| it.value)
}

/// The tables under a key, however they are written.
fn tables(item: Option<&mut Item>) -> Vec<&mut dyn TableLike> {
    match item {
        Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|it| it as _).collect(),
        Some(Item::Value(toml_edit::Value::Array(array))) => {
            array.iter_mut().filter_map(|it| Some(it.as_inline_table_mut()? as _)).collect()
        }
        other => other.and_then(Item::as_table_like_mut).into_iter().collect(),
    }
}

fn text(table: &dyn TableLike, key: &str) -> Option<String> {
    Some(table.get(key)?.as_str()?.to_owned())
}

/// Rounded to nanometres, which keeps the file readable.
fn numbers(values: &[f64]) -> Item {
    value(Array::from_iter(values.iter().map(|it| (it * 1e9).round() / 1e9 + 0.0)))
}
