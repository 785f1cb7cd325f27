//! Faults in a scene's description. Each knows the keys that lead to it, so that a file's reader can find its line.

use tampr_robot::{InputError, Link, MAX_MAGNITUDE};

/// With no close match, this many candidates are still few enough to list.
const LISTED_CANDIDATES: usize = 12;

#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) message: String,
    /// Keys and array indices, innermost first.
    pub(crate) path: Vec<String>,
    /// The place within a string value, in bytes.
    pub(crate) offset: Option<usize>,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), path: Vec::new(), offset: None }
    }

    /// A fault in the PDDL that is the value of `key`.
    pub(crate) fn in_pddl(key: &str, error: tampr_pddl::Error) -> Self {
        Self { offset: Some(error.offset), ..Self::new(format!("in the {key}, {}", error.message)).under(key) }
    }

    /// A fault in the file that is the value of `key`. The message keeps the place in that file.
    pub(crate) fn in_named_file(key: &str, error: &InputError) -> Self {
        Self::new(error.to_string().lines().next().unwrap_or_default()).under(key)
    }

    pub(crate) fn under(mut self, key: impl ToString) -> Self {
        self.path.push(key.to_string());
        self
    }

    /// Says which entry of a list the fault is in, if it is in the value of `key`.
    pub(crate) fn within(mut self, key: &str, index: usize) -> Self {
        if self.path.last().is_some_and(|last| last == key) {
            self.path.insert(self.path.len() - 1, index.to_string());
        }
        self
    }

    /// Says which body or region the fault is in.
    pub(crate) fn about(self, name: &str) -> Self {
        Self { message: format!("in `{name}`, {}", self.message), ..self }
    }
}

impl From<Fault> for InputError {
    fn from(fault: Fault) -> Self {
        Self::new(fault.message)
    }
}

pub(crate) fn check_numbers(key: &str, values: &[f64]) -> Result<(), Fault> {
    let cause = match values.iter().find(|value| value.is_nan() || value.abs() > MAX_MAGNITUDE) {
        None => return Ok(()),
        Some(value) if value.is_finite() => format!("is beyond the limit of {MAX_MAGNITUDE:e}"),
        Some(value) => format!("must be finite, but has {value}"),
    };
    Err(Fault::new(format!("`{key}` {cause}")).under(key))
}

pub(crate) fn check_sizes(key: &str, values: &[f64]) -> Result<(), Fault> {
    check_numbers(key, values)?;
    match values.iter().find(|&&value| value <= 0.0) {
        Some(value) => Err(Fault::new(format!("`{key}` must have positive sizes, but has {value}")).under(key)),
        None => Ok(()),
    }
}

/// Refuses the first of a URDF's links that has neither a `<collision>` nor a `<visual>` that can be read.
pub(crate) fn check_visuals<'a>(links: impl Iterator<Item = &'a Link>) -> Result<(), Fault> {
    let unreadable: Vec<_> = links.filter_map(|link| Some((&link.name, link.unreadable_visual.as_ref()?))).collect();
    let Some((name, error)) = unreadable.first() else { return Ok(()) };
    let (cause, names) = (error.to_string(), unreadable.iter().map(|(name, _)| name).collect::<Vec<_>>());
    let message = format!(
        "the link `{name}` has no `<collision>`, and its `<visual>` cannot stand in for one: {}. To plan without \
         checking it, write `ignore_visuals = {names:?}`",
        cause.lines().next().unwrap_or_default()
    );
    Err(Fault::new(message).under("urdf"))
}

/// Says that `name` is no known `kind` of thing, and what might have been meant.
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let edits = |candidate: &str| strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase());
    let is_close = |candidate: &&str| {
        edits(candidate) <= name.len().div_ceil(3) && edits(candidate) < name.len()
            || name.len() > 2 && candidate.starts_with(name)
    };
    let hint = match known.iter().copied().filter(is_close).min_by_key(|candidate| edits(candidate)) {
        Some(closest) => format!("; did you mean `{closest}`?"),
        None if (1..=LISTED_CANDIDATES).contains(&known.len()) => format!("; expected one of `{}`", known.join("`, `")),
        None => String::new(),
    };
    format!("there is no {kind} `{name}`{hint}")
}

pub(crate) fn check_clearance(distance: f64) -> Result<(), Fault> {
    check_numbers("clearance", &[distance])?;
    if distance < 0.0 { Err(Fault::new("`clearance` must not be negative").under("clearance")) } else { Ok(()) }
}
