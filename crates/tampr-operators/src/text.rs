//! Small tools for PDDL text that has been read as a tree.

use std::fmt::Display;
use std::ops::Range;

use tampr_pddl::Error;
use tampr_pddl::sexpr::Sexpr;

/// `(head part …)`.
pub(crate) fn call(head: &str, parts: impl IntoIterator<Item: Display>) -> String {
    let parts: String = parts.into_iter().map(|part| format!(" {part}")).collect();
    format!("({head}{parts})")
}

/// The expression on one line, in lower case and without comments.
pub(crate) fn plain(item: &Sexpr) -> String {
    match item.list() {
        Ok(items) => format!("({})", items.iter().map(plain).collect::<Vec<_>>().join(" ")),
        Err(_) => item.word().unwrap_or_default().to_lowercase(),
    }
}

/// The first word of a list, in lower case. Anything else has none.
pub(crate) fn head(item: &Sexpr) -> String {
    item.call().map(|(head, _)| head).unwrap_or_default()
}

/// The items of every `(define …)`, after that word.
pub(crate) fn sections<'a, 'text>(items: &'a [Sexpr<'text>]) -> impl Iterator<Item = &'a Sexpr<'text>> {
    items.iter().filter(|item| head(item) == "define").flat_map(|item| item.call().map_or(&[][..], |call| call.1))
}

/// The variables of a typed list.
pub(crate) fn variables(list: &Sexpr) -> Vec<String> {
    list.list().unwrap_or_default().iter().map(plain).filter(|word| word.starts_with('?')).collect()
}

/// The list of an `(:action …)`'s parameters.
pub(crate) fn parameter_list<'a, 'text>(action: &'a Sexpr<'text>) -> Option<&'a Sexpr<'text>> {
    action.list().ok()?.windows(2).find(|pair| plain(&pair[0]) == ":parameters").map(|pair| &pair[1])
}

/// The names of an `(:action …)`'s parameters.
pub(crate) fn parameters(action: &Sexpr) -> Vec<String> {
    parameter_list(action).map_or(Vec::new(), variables)
}

/// Parses a fragment between an opening and a closing. An error points into the fragment.
pub(crate) fn within<T>(
    opening: &str,
    fragment: &str,
    closing: &str,
    parse: impl FnOnce(&str) -> Result<T, Error>,
) -> Result<T, Error> {
    parse(&format!("{opening}{fragment}\n{closing}"))
        .map_err(|error| Error { offset: error.offset.saturating_sub(opening.len()).min(fragment.len()), ..error })
}

/// The bytes of `text` that an item was read from.
pub(crate) fn span(text: &str, item: &Sexpr) -> Range<usize> {
    let start = item.error("").offset;
    let Ok(items) = item.list() else { return start..start + item.word().map_or(0, str::len) };
    let last = items.last().map_or(start, |last| span(text, last).end);
    // Only spaces and comments lie between the last item and the bracket.
    let mut is_comment = false;
    let bracket = text[last..].find(|character| {
        is_comment = character == ';' || is_comment && !matches!(character, '\n' | '\r');
        character == ')' && !is_comment
    });
    start..bracket.map_or(text.len(), |bracket| last + bracket + 1)
}

/// Replacements in a text, in the order of their places.
#[derive(Default)]
pub(crate) struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub(crate) fn replace(&mut self, place: Range<usize>, text: impl Into<String>) {
        self.0.push((place, text.into()));
    }

    /// Parses the edited text. An error points into the original.
    pub(crate) fn parse<T>(&self, text: &str, parse: impl FnOnce(&str) -> Result<T, Error>) -> Result<T, Error> {
        let (mut edited, mut done) = (String::new(), 0);
        let mut landmarks = vec![(0, 0)];
        for (place, replacement) in &self.0 {
            edited.extend([&text[done..place.start], replacement]);
            done = place.end;
            landmarks.push((edited.len(), done));
        }
        edited.push_str(&text[done..]);
        parse(&edited).map_err(|error| {
            let (there, here) = landmarks[landmarks.partition_point(|&(there, _)| there <= error.offset) - 1];
            Error { offset: (here + error.offset - there).min(text.len()), ..error }
        })
    }
}
