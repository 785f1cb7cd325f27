//! Where the time of a search goes, read off its trace.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use tampr_benches::Stopwatch;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

/// The spans that try one way to take an action.
const ATTEMPTS: [&str; 3] = ["sample", "connect", "proof"];

/// The spans of searches that end with one of very many choices.
const SEARCHES: [&str; 3] = ["lattice", "skeleton", "puzzle"];

/// Seconds, by what they went to.
#[derive(Default)]
pub(crate) struct Spending {
    /// Attempts that the plan has no use for.
    pub(crate) dropped: f64,
    /// Other searches of a floor, for a skeleton or of a puzzle.
    pub(crate) searching: f64,
    /// The proofs and trajectories of the plan's own moves, which no advice can save.
    pub(crate) proving: f64,
    pub(crate) total: f64,
}

/// Runs a search on this thread, and adds up its time. If the plan moves a body `n` times, the last `n` attempts of each kind
/// on that body count as kept, and the others as dropped.
pub(crate) fn account<T>(spending: &mut Spending, search: impl FnOnce() -> T) -> T {
    let ledger = Arc::new(Ledger::default());
    let result = tracing::subscriber::with_default(ledger.clone(), search);
    let mut book = ledger.0.lock().unwrap();
    let Book { spans, kept, .. } = &mut *book;
    let mut is_dropped = vec![false; spans.len()];
    for (index, span) in spans.iter().enumerate().rev().filter(|(index, span)| span.attempt == Some(*index)) {
        let left = kept.get_mut(&(span.name, span.body.clone())).filter(|left| **left > 0 && !span.is_trial);
        is_dropped[index] = left.map(|left| *left -= 1).is_none();
    }
    for span in spans.iter() {
        match span.attempt {
            Some(attempt) if is_dropped[attempt] => spending.dropped += span.seconds,
            Some(attempt) if spans[attempt].name == "proof" => spending.proving += span.seconds,
            _ if SEARCHES.contains(&span.name) => spending.searching += span.seconds,
            _ => {}
        }
        spending.total += span.seconds;
    }
    result
}

#[derive(Default)]
struct Ledger(Mutex<Book>);

#[derive(Default)]
struct Book {
    spans: Vec<Span>,
    open: Vec<usize>,
    watch: Stopwatch,
    /// How many attempts of each kind on each body the plan has use for.
    kept: BTreeMap<(&'static str, String), usize>,
}

struct Span {
    name: &'static str,
    body: String,
    /// The outermost attempt that it is, or is a part of.
    attempt: Option<usize>,
    /// Whether it samples only to find something out.
    is_trial: bool,
    /// Less those of the spans within it.
    seconds: f64,
}

impl Book {
    fn charge(&mut self) {
        let seconds = self.watch.lap();
        self.open.last().iter().for_each(|&&open| self.spans[open].seconds += seconds);
    }
}

impl Subscriber for Ledger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_span() || metadata.fields().field("kept").is_some()
    }

    fn new_span(&self, attributes: &Attributes) -> Id {
        let (mut book, name, mut body) = (self.0.lock().unwrap(), attributes.metadata().name(), String::new());
        if ATTEMPTS.contains(&name) {
            attributes.record(&mut |_: &Field, value: &dyn Debug| body = format!("{value:?}"));
        }
        let parent = book.open.last().map(|&parent| &book.spans[parent]);
        let attempt = parent.and_then(|it| it.attempt).or(ATTEMPTS.contains(&name).then_some(book.spans.len()));
        let is_trial =
            name != "proof" && parent.is_some_and(|it| ["prune", "survey", "investigate"].contains(&it.name));
        book.spans.push(Span { name, body, attempt, is_trial, seconds: 0.0 });
        Id::from_u64(book.spans.len() as u64)
    }

    fn event(&self, event: &Event) {
        let kept = &mut self.0.lock().unwrap().kept;
        event.record(&mut |_: &Field, body: &dyn Debug| {
            ATTEMPTS.into_iter().for_each(|kind| *kept.entry((kind, format!("{body:?}"))).or_default() += 1);
        });
    }

    fn enter(&self, span: &Id) {
        let mut book = self.0.lock().unwrap();
        book.charge();
        book.open.push(span.into_u64() as usize - 1);
    }

    fn exit(&self, _: &Id) {
        let mut book = self.0.lock().unwrap();
        book.charge();
        book.open.pop();
    }

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}
}
