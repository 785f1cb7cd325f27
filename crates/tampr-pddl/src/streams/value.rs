//! What samplers take and give: values of any type, which the planner only compares.

use std::any::Any;
use std::fmt::{self, Debug};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

/// An object of a problem. Clones are cheap, and are the same object.
#[derive(Clone)]
pub struct Value {
    content: Arc<dyn Content>,
    hash: u64,
    equals: fn(&dyn Any, &dyn Any) -> bool,
}

trait Content: Any + Debug + Send + Sync {}

impl<T: Any + Debug + Send + Sync> Content for T {}

impl Value {
    /// A value that is the same object as every equal one of its type.
    pub fn new<T: Any + Debug + Send + Sync + Eq + Hash>(content: T) -> Self {
        let equals = |first: &dyn Any, second: &dyn Any| first.downcast_ref::<T>() == second.downcast_ref();
        Self { hash: FxBuildHasher.hash_one(&content), content: Arc::new(content), equals }
    }

    /// A value that is the same object only as its clones, as suits poses and paths.
    pub fn unique<T: Any + Debug + Send + Sync>(content: T) -> Self {
        let content = Arc::new(content);
        Self { hash: Arc::as_ptr(&content).addr() as u64, content, equals: |_, _| false }
    }

    /// What it holds, if that has the type `T`. Text is held as a `String`.
    pub fn get<T: Any>(&self) -> Option<&T> {
        (&*self.content as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.content, &other.content)
            || self.hash == other.hash && (self.equals)(&*self.content, &*other.content)
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get::<String>() {
            Some(text) => f.write_str(text),
            None => self.content.fmt(f),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::new(text.to_owned())
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::new(number)
    }
}

/// A name applied to values: a fact, or a step of a plan. It displays as `(name value …)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tuple {
    /// The predicate, function or action, in lower case.
    pub name: String,
    /// Its arguments.
    pub values: Vec<Value>,
}

impl Tuple {
    /// `name`, in any letter case, applied to `values`.
    pub fn new(name: &str, values: impl IntoIterator<Item = Value>) -> Self {
        Self { name: name.to_lowercase(), values: values.into_iter().collect() }
    }
}

impl fmt::Display for Tuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}", self.name)?;
        self.values.iter().try_for_each(|value| write!(f, " {value:?}"))?;
        f.write_str(")")
    }
}
