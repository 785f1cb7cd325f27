//! Bracketed text as a tree that remembers where each item came from.

use crate::Error;

/// Brackets nest no deeper than this, which bounds every recursion over a formula.
pub const MAX_DEPTH: usize = 200;

/// A word or a bracketed list.
#[derive(Clone, Debug)]
pub struct Sexpr<'a> {
    offset: usize,
    content: Content<'a>,
}

#[derive(Clone, Debug)]
enum Content<'a> {
    Word(&'a str),
    List(Vec<Sexpr<'a>>),
}

impl<'a> Sexpr<'a> {
    /// Reads the one expression that `text` holds. A semicolon starts a comment.
    pub fn read(text: &'a str) -> Result<Self, Error> {
        let fault = |offset, message: &str| Error { offset, message: message.to_owned() };
        let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
        let mut enclosing: Vec<(usize, Vec<Self>)> = Vec::new();
        let mut items = Vec::new();
        let mut offset = 0;
        while let Some(first) = text[offset..].chars().next() {
            let rest = &text[offset..];
            let mut length = first.len_utf8();
            match first {
                ';' => length = rest.find(['\n', '\r']).unwrap_or(rest.len()),
                '(' if enclosing.len() == MAX_DEPTH => {
                    return Err(fault(offset, &format!("brackets nest deeper than the limit of {MAX_DEPTH}")));
                }
                '(' => enclosing.push((offset, std::mem::take(&mut items))),
                ')' => {
                    let (start, outer) = enclosing.pop().ok_or_else(|| fault(offset, "this `)` closes nothing"))?;
                    let content = Content::List(std::mem::replace(&mut items, outer));
                    items.push(Self { offset: start, content });
                }
                _ if is_space(first) => {}
                _ => {
                    let tail = &rest[length..];
                    length += tail.find(|c| is_space(c) || "();?".contains(c)).unwrap_or(tail.len());
                    items.push(Self { offset, content: Content::Word(&rest[..length]) });
                }
            }
            offset += length;
        }
        if let Some((start, _)) = enclosing.last() {
            return Err(fault(*start, "this `(` is never closed"));
        }
        if let Some(extra) = items.get(1) {
            return Err(extra.error("expected one expression, but another starts here"));
        }
        items.pop().ok_or_else(|| fault(0, "expected an expression, but the text is empty"))
    }

    /// The word, as written.
    pub fn word(&self) -> Result<&'a str, Error> {
        match self.content {
            Content::Word(word) => Ok(word),
            Content::List(_) => Err(self.error("expected a name, but found a list")),
        }
    }

    /// The items of the list.
    pub fn list(&self) -> Result<&[Self], Error> {
        match &self.content {
            Content::List(items) => Ok(items),
            Content::Word(word) => Err(self.error(format!("expected a list in brackets, but found `{word}`"))),
        }
    }

    /// The first word of the list in lower case, and the other items. `()` reads as `(and)`.
    pub fn call(&self) -> Result<(String, &[Self]), Error> {
        match self.list()? {
            [] => Ok(("and".to_owned(), &[])),
            [head, arguments @ ..] => Ok((head.word()?.to_lowercase(), arguments)),
        }
    }

    /// The items after the first, of which there must be `N`.
    pub fn arguments<const N: usize>(&self) -> Result<&[Self; N], Error> {
        let (head, arguments) = self.call()?;
        arguments.try_into().map_err(|_| self.arity_error(&head, N, arguments.len()))
    }

    /// An error that points at this expression.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { offset: self.offset, message: message.into() }
    }

    pub(crate) fn arity_error(&self, head: &str, expected: usize, found: usize) -> Error {
        let plural = if expected == 1 { "" } else { "s" };
        self.error(format!("`{head}` takes {expected} argument{plural}, but has {found}"))
    }
}
