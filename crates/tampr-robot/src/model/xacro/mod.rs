//! Expands xacro files, as ROS's `xacro` does, with no need of ROS or Python.
//!
//! The xacro crates lack conditional expressions, `in` and methods, which vendors' files use throughout. Here, too, every
//! element keeps its place, so that a fault in the resulting URDF points at the line that the user wrote.

mod builtins;
mod evaluate;
mod macros;
mod syntax;
mod value;
mod yaml;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::UrdfOptions;
use super::package::Locator;
use super::tree::{MAX_DEPTH, Node, Place, Source};
use crate::{InputError, read_text};
use value::Value;

/// How many characters and values an expansion may go through. A vendor's arm takes under a hundredth of this.
const MAX_WORK: usize = 100_000_000;
/// What an element counts for in that work.
const ELEMENT_WORK: usize = 200;

/// Reads a file's `text` with `read`, after expanding it if it uses xacro. Gives the files that it includes too.
pub(super) fn read_expanded<T>(
    (file, text): (&Path, String),
    options: &UrdfOptions,
    read: impl FnOnce(&str) -> Result<T, InputError>,
) -> Result<(T, Vec<PathBuf>), InputError> {
    // A plain URDF that xacro wrote often still declares the prefix, and may have macros left in its comments.
    let is_xacro = file.extension().is_some_and(|it| it == "xacro") || has_directive(&text);
    if !is_xacro {
        return Ok((read(&text).map_err(|error| error.in_file(file))?, Vec::new()));
    }
    let root = Node::parse(Source { file: file.to_owned(), text })?;
    let mut expander = Expander {
        options,
        folder: file.parent().unwrap_or(Path::new("")),
        arguments: options.arguments.clone(),
        scopes: vec![Scope::default()],
        current: file.to_owned(),
        locators: BTreeMap::new(),
        files: Vec::new(),
        depth: 0,
        work: 0,
    };
    // The robot's name is substituted last, since it often uses an argument that is declared inside.
    let mut robot = Node { attributes: Vec::new(), children: Vec::new(), ..root.clone() };
    expander.expand_children(&root, 0, &mut robot)?;
    for (key, text) in &root.attributes {
        robot.attributes.extend(expander.substitute(text, 0).ok().map(|value| (key.clone(), value.to_string())));
    }
    let (mut text, mut places) = (String::new(), Vec::<Place>::new());
    robot.write(&mut text, &mut places);
    let result = read(&text).map_err(|error| match error.line().and_then(|line| places.get(line - 1)) {
        Some(place) if error.file().is_none() => place.error(error.message()),
        _ => error.in_file(file),
    });
    Ok((result?, expander.files))
}

fn has_directive(text: &str) -> bool {
    let outside_comments = text.split("-->").map(|piece| piece.split("<!--").next().unwrap_or_default());
    outside_comments.into_iter().any(|piece| piece.contains("<xacro:"))
}

struct Expander<'a> {
    options: &'a UrdfOptions,
    /// The folder of the first file, from which packages are sought.
    folder: &'a Path,
    arguments: BTreeMap<String, String>,
    scopes: Vec<Scope>,
    /// The file that is being included, which relative paths start from.
    current: PathBuf,
    /// For each package, what finds its files.
    locators: BTreeMap<String, Locator<'a>>,
    files: Vec<PathBuf>,
    depth: usize,
    work: usize,
}

#[derive(Default)]
struct Scope {
    parent: Option<usize>,
    is_namespace: bool,
    /// Blocks are among them, with `*` before the name if the element is inserted, and `**` if only its children are.
    properties: HashMap<String, Property>,
    macros: HashMap<String, Rc<Node>>,
}

#[derive(Clone)]
enum Property {
    Known(Value),
    /// A text to substitute when the property is first used.
    Lazy(Rc<str>),
    /// A lazy property that is being worked out.
    Pending,
    Block(Rc<Node>),
}

impl Expander<'_> {
    fn expand_children(&mut self, node: &Node, scope: usize, output: &mut Node) -> Result<(), InputError> {
        for child in &node.children {
            self.spend(ELEMENT_WORK).map_err(|cause| child.place.error(cause))?;
            let expanded = self.deeper(|this| Ok(this.expand(child, scope, output)));
            expanded.map_err(|cause| child.place.error(cause))??;
        }
        // Authors call `xacro.fatal` from text. Other faults in text do not matter, since none of it is read.
        if node.text.contains("fatal") { self.value_of(&node.text, node, scope).map(drop) } else { Ok(()) }
    }

    /// Adds what a node stands for to the children of `output`.
    fn expand(&mut self, node: &Rc<Node>, scope: usize, output: &mut Node) -> Result<(), InputError> {
        let mut text_of = |key: &str| Ok::<_, InputError>(self.value_of(node.required(key)?, node, scope)?.to_string());
        match node.tag.strip_prefix("xacro:") {
            None => output.children.push(Rc::new(self.element(node, node.tag.clone(), scope)?)),
            Some("element") => {
                let tag = text_of("xacro:name")?;
                output.children.push(Rc::new(self.element(node, tag, scope)?));
            }
            Some("attribute") => {
                let (key, value) = (text_of("name")?, text_of("value")?);
                output.attributes.retain(|(other, _)| *other != key);
                output.attributes.push((key, value));
            }
            Some("arg") => {
                let name = text_of("name")?;
                if let Some(default) = node.attribute("default").filter(|_| !self.arguments.contains_key(&name)) {
                    let value = self.value_of(default, node, scope)?.to_string();
                    self.arguments.insert(name, value);
                }
            }
            Some("macro") => {
                let name = node.required("name")?.trim_start_matches("xacro:");
                self.scopes[scope].macros.insert(name.to_owned(), node.clone());
            }
            Some(kind @ ("if" | "unless")) => {
                if self.is_set(node.required("value")?, node, scope)? == (kind == "if") {
                    self.expand_children(node, scope, output)?;
                }
            }
            Some("property") => self.set_property(node, scope)?,
            Some("insert_block") => self.insert_block(node, scope, output)?,
            Some("include") => self.include(node, scope, output)?,
            Some("call") => {
                let name = text_of("macro")?;
                self.call(&name, node, scope, output)?;
            }
            Some(name) => self.call(name, node, scope, output)?,
        }
        Ok(())
    }

    fn element(&mut self, node: &Node, tag: String, scope: usize) -> Result<Node, InputError> {
        let (attributes, children, text) = Default::default();
        let mut element = Node { tag, attributes, children, text, place: node.place.clone() };
        for (key, text) in node.attributes.iter().filter(|(key, _)| !key.starts_with("xacro:")) {
            element.attributes.push((key.clone(), self.value_of(text, node, scope)?.to_string()));
        }
        self.expand_children(node, scope, &mut element).map(|()| element)
    }

    fn set_property(&mut self, node: &Rc<Node>, scope: usize) -> Result<(), InputError> {
        let name = self.value_of(node.required("name")?, node, scope)?.to_string();
        if self.is_set(node.attribute("remove").unwrap_or("false"), node, scope)? {
            let scopes: Vec<usize> = self.outwards(scope).collect();
            scopes.into_iter().for_each(|outer| _ = self.scopes[outer].properties.remove(&name));
            return Ok(());
        }
        let target = match node.attribute("scope") {
            Some("global") => 0,
            Some("parent") => {
                let is_wanted = |&outer: &usize| self.scopes[scope].is_namespace || !self.scopes[outer].is_namespace;
                self.outwards(scope).skip(1).find(is_wanted).unwrap_or(scope)
            }
            _ => scope,
        };
        let is_lazy = matches!(node.attribute("scope"), None | Some("local"))
            && self.is_set(node.attribute("lazy_eval").unwrap_or("true"), node, scope)?;
        let property = match node.attribute("value").or(node.attribute("default")) {
            Some(_) if node.attribute("value").is_none() && self.owner(&name, scope).is_some() => return Ok(()),
            Some(text) if is_lazy => match Value::from(text).literal() {
                Value::Text(text) => Property::Lazy(text),
                value => Property::Known(value),
            },
            Some(text) => Property::Known(self.value_of(text, node, scope)?.literal()),
            None => Property::Block(node.clone()),
        };
        let stars = if matches!(property, Property::Block(_)) { "**" } else { "" };
        self.define(target, &format!("{stars}{name}"), property);
        Ok(())
    }

    fn insert_block(&mut self, node: &Node, scope: usize, output: &mut Node) -> Result<(), InputError> {
        let name = node.required("name")?;
        let block = |key: String| self.owner(&key, scope).map(|owner| self.scopes[owner].properties[&key].clone());
        match (block(format!("**{name}")), block(format!("*{name}"))) {
            (Some(Property::Block(block)), _) => self.expand_children(&block, scope, output),
            (_, Some(Property::Block(block))) => self.expand(&block, scope, output),
            _ => Err(node.place.error(format!("there is no block `{name}`"))),
        }
    }

    fn include(&mut self, node: &Node, mut scope: usize, output: &mut Node) -> Result<(), InputError> {
        let name = self.value_of(node.required("filename")?, node, scope)?.to_string();
        let file = match self.find(&name) {
            Err(_) if self.is_set(node.attribute("optional").unwrap_or("false"), node, scope)? => return Ok(()),
            found => found.map_err(|cause| node.place.error(cause))?,
        };
        if let Some(namespace) = node.attribute("ns") {
            let (name, inner) = (self.value_of(namespace, node, scope)?.to_string(), self.open_scope(scope, true));
            self.define(scope, &name, Property::Known(Value::Namespace(inner)));
            scope = inner;
        }
        let text = read_text(&file)?;
        self.spend(text.len() + 50 * ELEMENT_WORK).map_err(|cause| node.place.error(cause))?;
        let root = Node::parse(Source { file: file.clone(), text })?;
        let outer = std::mem::replace(&mut self.current, file);
        self.expand_children(&root, scope, output)?;
        self.current = outer;
        Ok(())
    }

    fn value_of(&mut self, text: &str, node: &Node, scope: usize) -> Result<Value, InputError> {
        self.substitute(text, scope).map_err(|cause| node.place.error(cause))
    }

    fn is_set(&mut self, condition: &str, node: &Node, scope: usize) -> Result<bool, InputError> {
        match self.value_of(condition, node, scope)?.literal() {
            text @ Value::Text(_) => {
                Err(node.place.error(format!("`{condition}` is {}, which is neither true nor false", text.brief())))
            }
            value => Ok(value.is_true()),
        }
    }

    /// A path from the folder of the current file.
    fn beside(&self, name: &str) -> PathBuf {
        let path = self.current.parent().unwrap_or(Path::new("")).join(name);
        std::path::absolute(Path::new(".").join(&path)).unwrap_or(path)
    }

    /// A file to read, which is in a package or beside the current file.
    fn find(&mut self, name: &str) -> Result<PathBuf, String> {
        let file = match name.strip_prefix("package://").and_then(|it| it.split('/').next()) {
            Some(package) => {
                let locate = || Locator::new(self.folder, std::iter::once(name), &self.options.packages);
                self.locators.entry(package.to_owned()).or_insert_with(locate).find("file", name)?
            }
            None => Some(self.current.parent().unwrap_or(Path::new("")).join(name))
                .filter(|file| file.is_file())
                .ok_or_else(|| format!("the file `{name}` was not found"))?,
        };
        self.files.push(file.clone());
        Ok(file)
    }

    fn open_scope(&mut self, parent: usize, is_namespace: bool) -> usize {
        self.scopes.push(Scope { parent: Some(parent), is_namespace, ..Scope::default() });
        self.scopes.len() - 1
    }

    fn outwards(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&inner| self.scopes[inner].parent)
    }

    /// The innermost scope that has a property.
    fn owner(&self, name: &str, scope: usize) -> Option<usize> {
        self.outwards(scope).find(|&outer| self.scopes[outer].properties.contains_key(name))
    }

    fn define(&mut self, scope: usize, name: &str, property: Property) {
        self.scopes[scope].properties.insert(name.to_owned(), property);
    }

    fn spend(&mut self, work: usize) -> Result<(), String> {
        self.work += work;
        if self.work > MAX_WORK { Err("the expansion is too large, or never ends".to_owned()) } else { Ok(()) }
    }

    fn deeper<T>(&mut self, task: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<T, String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("macros, includes or properties are nested beyond the limit of {MAX_DEPTH}"));
        }
        self.depth += 1;
        let result = task(self);
        self.depth -= 1;
        result
    }
}
