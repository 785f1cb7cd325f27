//! Finds the files that a URDF names, by path or by ROS package.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::tidy::well_formed;
use super::xml::{Element, parse};
use crate::read_text;

/// How many folders deep packages are sought under each entry of `ROS_PACKAGE_PATH`.
const SEARCH_PATH_DEPTH: usize = 12;
/// The same beside the URDF's own package. That may be any folder, such as a home folder, so the search is shallow.
const WORKSPACE_DEPTH: usize = 3;
/// ROS's tools pass over a folder that holds one of these.
const IGNORE_MARKERS: [&str; 3] = ["CATKIN_IGNORE", "COLCON_IGNORE", "AMENT_IGNORE"];

/// Turns the `filename` attributes of one URDF into paths.
pub(super) struct Locator<'a> {
    folder: &'a Path,
    /// For each package that the URDF names, the folders that may be it, the likeliest first.
    packages: BTreeMap<String, Vec<PathBuf>>,
}

impl<'a> Locator<'a> {
    /// Looks up the packages of all the `filenames` in a URDF that is in `folder`, except for those that are `given`.
    pub(super) fn new<'n>(
        folder: &'a Path,
        filenames: impl Iterator<Item = &'n str>,
        given: &BTreeMap<String, PathBuf>,
    ) -> Self {
        let names: BTreeSet<String> = filenames.filter_map(|name| Some(split(&normal(name))?.0.to_owned())).collect();
        let here = Path::new(".").join(folder).canonicalize().ok().filter(|_| !names.is_empty());
        let above: Vec<&Path> = here.iter().flat_map(|here| here.ancestors()).collect();
        let enclosing: Vec<Package> = above.iter().filter_map(|folder| Package::at(folder)).collect();
        let (prefixes, search_path) = (paths_in("AMENT_PREFIX_PATH"), paths_in("ROS_PACKAGE_PATH"));
        let on_search_path = LazyCell::new(|| crawl(search_path.iter().map(PathBuf::as_path), SEARCH_PATH_DEPTH));
        let in_workspace = LazyCell::new(|| {
            let beside = enclosing.first().and_then(|own| own.folder.parent());
            // A colcon workspace keeps its repositories in `src`, and each may hold several packages.
            let sources = beside.and_then(|it| it.ancestors().skip(1).take(2).find(|it| it.ends_with("src")));
            crawl(beside.into_iter().chain(sources), WORKSPACE_DEPTH)
        });

        let folders_of = |name: &str| {
            if let Some(folder) = given.get(name) {
                return vec![folder.clone()];
            }
            let declared = |packages: &[Package]| -> Vec<PathBuf> {
                packages.iter().filter(|package| package.name == name).map(|package| package.folder.clone()).collect()
            };
            let mut folders = declared(&enclosing);
            folders.extend(prefixes.iter().map(|prefix| prefix.join("share").join(name)));
            folders.extend(declared(&on_search_path));
            folders
                .extend(search_path.iter().map(PathBuf::as_path).chain(above.iter().copied()).map(|it| it.join(name)));
            folders.retain(|folder| folder.is_dir());
            if folders.is_empty() { declared(&in_workspace) } else { folders }
        };
        let mut packages: BTreeMap<_, _> = names.into_iter().map(|name| (name.clone(), folders_of(&name))).collect();

        // A copy of a package may have another folder name and no manifest. If nothing says which package the URDF is
        // in, and just one is unaccounted for, then it is in that one.
        let is_placed = !enclosing.is_empty() || packages.values().flatten().any(|it| above.contains(&it.as_path()));
        let mut missing = packages.values_mut().filter(|folders| folders.is_empty());
        if let (false, Some(folders), None) = (is_placed, missing.next(), missing.next()) {
            folders.extend(above.iter().map(|folder| folder.to_path_buf()));
        }
        Self { folder, packages }
    }

    /// The file that a `filename` attribute means. The error is a whole message.
    pub(super) fn find(&self, noun: &str, filename: &str) -> Result<PathBuf, String> {
        let (name, missing) = (normal(filename), format!("the {noun} `{filename}` was not found"));
        let Some((package, path)) = split(&name) else {
            let file = self.folder.join(name.strip_prefix("file://").unwrap_or(&name));
            return if file.is_file() { Ok(file) } else { Err(missing) };
        };
        match self.packages.get(package).filter(|folders| !folders.is_empty()) {
            Some(folders) => folders.iter().map(|folder| folder.join(path)).find(|file| file.is_file()).ok_or(missing),
            None => Err(format!(
                "{missing}: there is no package `{package}` near the URDF, on `AMENT_PREFIX_PATH` or on \
                 `ROS_PACKAGE_PATH`"
            )),
        }
    }
}

/// A folder with a `package.xml`.
struct Package {
    name: String,
    folder: PathBuf,
}

impl Package {
    fn at(folder: &Path) -> Option<Self> {
        let manifest = read_text(&Some(folder.join("package.xml")).filter(|file| file.is_file())?).ok()?;
        let manifest = well_formed(&manifest, "package").ok()?;
        let document = parse(&manifest).ok()?;
        let name = Element(document.root_element()).child("name")?.0.text()?.trim().to_owned();
        Some(Self { name, folder: folder.to_owned() })
    }
}

/// The packages in and under some folders. As in ROS, none is sought inside another.
fn crawl<'p>(roots: impl IntoIterator<Item = &'p Path>, depth: usize) -> Vec<Package> {
    let mut packages = Vec::new();
    for root in roots {
        let walk = WalkDir::new(root).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
        let mut folders = walk.filter_entry(|entry| {
            let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.path().is_dir() && !is_hidden && !IGNORE_MARKERS.iter().any(|it| entry.path().join(it).exists())
        });
        while let Some(folder) = folders.next() {
            if let Some(package) = folder.ok().and_then(|folder| Package::at(folder.path())) {
                packages.push(package);
                folders.skip_current_dir();
            }
        }
    }
    packages
}

fn paths_in(variable: &str) -> Vec<PathBuf> {
    let value = std::env::var_os(variable).unwrap_or_default();
    std::env::split_paths(&value).filter(|path| !path.as_os_str().is_empty()).collect()
}

fn normal(filename: &str) -> String {
    // In a xacro file, `file://$(find NAME)` becomes both prefixes.
    let start = filename.find("package://").filter(|_| filename.trim().starts_with("file:")).unwrap_or(0);
    filename[start..].trim().replace('\\', "/")
}

/// The package of a `package://` path, and the path within it. A bare file name belongs to the folder `.`.
fn split(filename: &str) -> Option<(&str, &str)> {
    let packaged = filename.strip_prefix("package://")?.trim_start_matches('/');
    let (package, path) = packaged.split_once('/').unwrap_or((".", packaged));
    Some((package, path.trim_start_matches('/')))
}
