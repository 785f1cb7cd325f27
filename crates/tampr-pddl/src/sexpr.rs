//! Bracketed text as a tree that remembers where each item came from.

use crate::Error;

/// Brackets nest no deeper than this, which bounds every recursion over a formula.
pub const MAX_DEPTH: usize = 200;
/// No text is longer than this, which bounds the memory of its tree.
pub const MAX_BYTES: usize = 64 << 20;

/// A word or a bracketed list.
#[derive(Clone, Debug)]
pub struct Sexpr<'a> {
    offset: usize,
    content: Content<'a>,
}

#[derive(Clone, Debug)]
enum Content<'a> {
    Word(&'a str),
    List(Box<[Sexpr<'a>]>),
}

impl<'a> Sexpr<'a> {
    /// Reads the one expression that `text` holds. A semicolon starts a comment.
    pub fn read(text: &'a str) -> Result<Self, Error> {
        Self::only(Self::read_all(text)?)
    }

    pub(crate) fn only(mut items: Vec<Self>) -> Result<Self, Error> {
        if let Some(extra) = items.get(1) {
            return Err(extra.error("expected one expression, but another starts here"));
        }
        items.pop().ok_or_else(|| fault(0, "expected an expression, but the text is empty"))
    }

    /// Reads every expression that `text` holds.
    pub fn read_all(text: &'a str) -> Result<Vec<Self>, Error> {
        if text.len() > MAX_BYTES {
            return Err(fault(0, &format!("the text is longer than the limit of {} MiB", MAX_BYTES >> 20)));
        }
        // Editors leave byte order marks, and old ones an end-of-file mark.
        let is_space = |c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{1a}';
        let mut enclosing: Vec<(usize, Vec<Self>)> = Vec::new();
        let mut items = Vec::new();
        let mut offset = 0;
        // A missing `)` shows only at the end. But sections never nest, so one that does tells where it is missing.
        let mut unclosed = None;
        while let Some(first) = text[offset..].chars().next() {
            let rest = &text[offset..];
            let mut length = first.len_utf8();
            match first {
                ';' => length = rest.find(['\n', '\r']).unwrap_or(rest.len()),
                '(' if enclosing.len() == MAX_DEPTH => {
                    return Err(fault(offset, &format!("brackets nest deeper than the limit of {MAX_DEPTH}")));
                }
                '(' => {
                    if let ([_, .., (innermost, _)], true) = (&enclosing[..], rest.starts_with("(:")) {
                        unclosed.get_or_insert(*innermost);
                    }
                    enclosing.push((offset, std::mem::take(&mut items)));
                }
                ')' => {
                    let (start, outer) = enclosing.pop().ok_or_else(|| fault(offset, "this `)` closes nothing"))?;
                    let content = Content::List(std::mem::replace(&mut items, outer).into());
                    items.push(Self { offset: start, content });
                }
                _ if is_space(first) => {}
                _ if first.is_control() => {
                    return Err(fault(offset, &format!("expected text, but found the control character {first:?}")));
                }
                _ => {
                    let tail = &rest[length..];
                    length += tail.find(|c| is_space(c) || c.is_control() || "();?".contains(c)).unwrap_or(tail.len());
                    items.push(Self { offset, content: Content::Word(&rest[..length]) });
                }
            }
            offset += length;
        }
        match enclosing.last() {
            Some((innermost, _)) => Err(fault(unclosed.unwrap_or(*innermost), "this `(` is never closed")),
            None => Ok(items),
        }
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
        arguments.try_into().map_err(|_| self.error(wrong_arity(&head, N, arguments.len())))
    }

    /// An error that points at this expression.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { offset: self.offset, message: message.into() }
    }

    /// Whether this is a list that starts with `keyword`, in any letter case.
    pub fn starts_with(&self, keyword: &str) -> bool {
        matches!(&self.content, Content::List(items) if items.first().is_some_and(|head| head.is(keyword)))
    }

    /// Whether this is the word `keyword`, in any letter case.
    pub fn is(&self, keyword: &str) -> bool {
        matches!(self.content, Content::Word(word) if word.eq_ignore_ascii_case(keyword))
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.content, Content::List(_))
    }

    /// The rest of a word after `prefix`, as a word of its own.
    pub(crate) fn after(&self, prefix: char) -> Option<Self> {
        let Content::Word(word) = self.content else { return None };
        let rest = word.strip_prefix(prefix).filter(|rest| !rest.is_empty())?;
        Some(Self { offset: self.offset + prefix.len_utf8(), content: Content::Word(rest) })
    }
}

pub(crate) fn wrong_arity(name: &str, expected: usize, found: usize) -> String {
    let plural = if expected == 1 { "" } else { "s" };
    format!("`{name}` takes {expected} argument{plural}, but has {found}")
}

fn fault(offset: usize, message: &str) -> Error {
    Error { offset, message: message.to_owned() }
}
