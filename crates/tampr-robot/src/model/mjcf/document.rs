//! Prepares an MJCF file for `mjcf-rs`, which would pass over an `<include>` in a body and a few kinds of element.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mjcf_rs::ParseError;

use crate::model::MAX_MAGNITUDE;
use crate::model::tree::{MAX_DEPTH, Node, Place, Source};
use crate::{InputError, read_text};

/// These make bodies or shapes, so a scene without them would be unsafe.
const GENERATORS: [&str; 6] = ["replicate", "composite", "flexcomp", "flex", "attach", "model"];
const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];
const GEOMETRIC: [&str; 11] =
    ["pos", "size", "fromto", "axis", "range", "ref", "scale", "anchor", "polycoef", "qpos", "mass"];

pub(super) struct Document {
    pub(super) mjcf: mjcf_rs::Model,
    /// The file, and those that it includes.
    pub(super) files: Vec<PathBuf>,
    root: Node,
}

impl Document {
    pub(super) fn read(file: &Path, text: String) -> Result<Self, InputError> {
        let (mut root, mut files) = (Node::parse(Source { file: file.to_owned(), text })?, vec![file.to_owned()]);
        if root.tag != "mujoco" {
            return Err(root.place.error("expected the root element `<mujoco>`"));
        }
        inline(&mut root, &mut files, 0)?;
        root.children.sort_by_key(|section| section.tag != "compiler");
        let (mut classes, mut count) = (HashMap::new(), 0);
        for default in root.children.iter().filter(|section| section.tag == "default") {
            gather_classes(default, None, &mut classes)?;
        }
        for world in root.children.iter_mut().filter(|section| section.tag == "worldbody") {
            complete_shapes(Rc::make_mut(world), "main", &classes, &mut count)?;
        }
        let mut text = String::new();
        root.write(&mut text, &mut Vec::new());
        match mjcf_rs::Model::from_str(&text, "") {
            Ok(mjcf) => Ok(Self { mjcf, files, root }),
            Err(error) => {
                let place = match &error {
                    ParseError::BadAttributeValue { attr, value, .. } => find(&root, attr, value),
                    _ => None,
                };
                Err(place.map_or(InputError::new(error.to_string()).in_file(file), |it| it.error(error.to_string())))
            }
        }
    }

    /// An error at the first element whose attribute `key` has this value.
    pub(super) fn error(&self, [key, value]: [&str; 2], message: String) -> InputError {
        find(&self.root, key, value).unwrap_or(&self.root.place).error(message)
    }

    pub(super) fn folder(&self) -> &Path {
        self.files[0].parent().unwrap_or(Path::new(""))
    }
}

fn find<'a>(node: &'a Node, key: &str, value: &str) -> Option<&'a Place> {
    let own = (node.attribute(key) == Some(value)).then_some(&node.place);
    own.or_else(|| node.children.iter().find_map(|child| find(child, key, value)))
}

/// Replaces each `<include>` with what its file holds, and refuses what cannot be read faithfully.
fn inline(node: &mut Node, files: &mut Vec<PathBuf>, depth: usize) -> Result<(), InputError> {
    if GENERATORS.contains(&node.tag.as_str()) {
        let advice = "load the file in MuJoCo, and use the XML that it saves";
        return Err(node.place.error(format!("`<{}>` is not supported; {advice}", node.tag)));
    }
    if depth > MAX_DEPTH / 2 {
        return Err(node.place.error(format!("elements are nested beyond the limit of {}", MAX_DEPTH / 2)));
    }
    let is_usable = |word: &str| word.parse().is_ok_and(|number: f64| number.abs() <= MAX_MAGNITUDE);
    for (key, text) in &node.attributes {
        let is_geometric = GEOMETRIC.iter().chain(&ORIENTATIONS).any(|it| it == key);
        if is_geometric && !text.split_whitespace().all(is_usable) {
            return Err(node.place.error(format!("`{key}` must be numbers up to {MAX_MAGNITUDE:e}, not `{text}`")));
        }
    }
    for child in std::mem::take(&mut node.children) {
        let mut child = Rc::unwrap_or_clone(child);
        let is_included = child.tag == "include";
        if is_included {
            // MuJoCo looks beside the first file, and then beside the one that includes.
            let name = child.required("file")?;
            let places = [&files[0], &child.place.0.file].map(|it| it.parent().unwrap_or(Path::new("")).join(name));
            let file = places.into_iter().find(|file| file.is_file());
            let file = file.ok_or_else(|| child.place.error(format!("the file `{name}` was not found")))?;
            if files.contains(&file) {
                return Err(child.place.error(format!("`{name}` is included twice")));
            }
            files.push(file.clone());
            child = Node::parse(Source { text: read_text(&file)?, file })?;
        }
        inline(&mut child, files, depth + 1)?;
        node.children.extend(if is_included { child.children } else { vec![Rc::new(child)] });
    }
    Ok(())
}

/// For each class of defaults, its elements and then those of the classes around it.
type Classes = HashMap<String, Vec<Rc<Node>>>;

fn gather_classes(default: &Node, outer: Option<&[Rc<Node>]>, classes: &mut Classes) -> Result<(), InputError> {
    let name = default.attribute("class").unwrap_or("main");
    if classes.contains_key(name) && (outer.is_some() || name != "main") {
        return Err(default.place.error("this `<default>` needs a `class` that no other has"));
    }
    let earlier = outer.map(<[_]>::to_vec).or_else(|| classes.remove(name)).unwrap_or_default();
    let (inner, own): (Vec<_>, Vec<_>) = default.children.iter().cloned().partition(|it| it.tag == "default");
    let all = [own, earlier].concat();
    classes.insert(name.to_owned(), all.clone());
    inner.iter().try_for_each(|inner| gather_classes(inner, Some(&all), classes))
}

/// In MuJoCo a shape inherits its position, its orientation and each number of its size separately. `mjcf-rs` takes the
/// pose or the size from one place, so they are spelled out here. Each geom also gets a number as its `user` data, by which
/// a fault in it is traced to its line.
fn complete_shapes(node: &mut Node, class: &str, classes: &Classes, count: &mut usize) -> Result<(), InputError> {
    let class = node.attribute("childclass").or(node.attribute("class")).unwrap_or(class).to_owned();
    if class != "main" && !classes.contains_key(&class) {
        return Err(node.place.error(format!("no `<default>` has the class `{class}`")));
    }
    node.attributes.retain(|(key, _)| key != "user");
    if node.tag == "geom" {
        *count += 1;
        node.attributes.push(("user".to_owned(), count.to_string()));
    }
    node.children.iter_mut().try_for_each(|child| complete_shapes(Rc::make_mut(child), &class, classes, count))?;
    let is_shape = ["geom", "site"].contains(&node.tag.as_str());
    let defaults: Vec<_> =
        classes.get(&class).into_iter().flatten().filter(|it| is_shape && it.tag == node.tag).collect();
    for default in defaults {
        for keys in [&["pos"][..], &ORIENTATIONS] {
            if keys.iter().all(|key| node.attribute(key).is_none()) {
                node.attributes.extend(default.attributes.iter().filter(|(key, _)| keys.contains(&&**key)).cloned());
            }
        }
        let own: Vec<&str> = node.attribute("size").unwrap_or_default().split_whitespace().collect();
        let rest = default.attribute("size").unwrap_or_default().split_whitespace().skip(own.len());
        let size = own.into_iter().chain(rest).collect::<Vec<_>>().join(" ");
        node.attributes.retain(|(key, _)| key != "size");
        node.attributes.extend((!size.is_empty()).then(|| ("size".to_owned(), size)));
    }
    Ok(())
}
