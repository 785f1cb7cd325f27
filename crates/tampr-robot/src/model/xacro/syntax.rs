//! Reads the part of Python that xacro files use inside `${…}`.

use super::value::Value;

/// An expression may have this many words and signs, and brackets this deep.
const MAX_TOKENS: usize = 1000;
const MAX_NESTING: usize = 32;
const SIGNS: [&str; 22] = [
    "**", "//", "==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "%", "(", ")", "[", "]", ",", ":", ".", "=", "\\",
];
const KEYWORDS: [&str; 9] = ["and", "or", "not", "in", "is", "if", "else", "for", "lambda"];

pub(super) enum Expression {
    Constant(Value),
    Name(String),
    List(Vec<Expression>),
    /// `[item for names in list if condition]`.
    Comprehension {
        item: Box<Self>,
        names: Vec<String>,
        list: Box<Self>,
        condition: Option<Box<Self>>,
    },
    Not(Box<Self>),
    /// Operands of one precedence, each but the first with the operator before it.
    Chain(Box<Self>, Vec<(&'static str, Self)>),
    /// The condition, and the values if it is true and if it is false.
    Conditional(Box<[Self; 3]>),
    Attribute(Box<Self>, String),
    Index(Box<[Self; 2]>),
    Slice(Box<Self>, Box<[Option<Self>; 3]>),
    Call(Box<Self>, Vec<(Option<String>, Self)>),
}

#[derive(Clone, PartialEq)]
enum Token {
    Constant(Value),
    Name(String),
    Sign(&'static str),
}

type Parsed = Result<Expression, String>;

/// The error is the cause.
pub(super) fn parse(text: &str) -> Parsed {
    let mut parser = Parser { tokens: tokens(text)?, nesting: 0 };
    let expression = parser.sequence(None)?;
    if parser.tokens.is_empty() { Ok(expression) } else { Err(parser.unexpected()) }
}

/// The tokens, the last first.
fn tokens(text: &str) -> Result<Vec<Token>, String> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim());
    while let Some(first) = rest.chars().next() {
        let end_of = |is_inside: &dyn Fn(usize, char) -> bool| {
            rest.char_indices().find(|&(at, it)| !is_inside(at, it)).map_or(rest.len(), |(at, _)| at)
        };
        let (token, length) = if rest.trim_start_matches('.').starts_with(|it: char| it.is_ascii_digit()) {
            let is_exponent = |at: usize, it| "+-".contains(it) && rest[..at].ends_with(['e', 'E']);
            let word = &rest[..end_of(&|at, it| it.is_ascii_digit() || ".eE".contains(it) || is_exponent(at, it))];
            let number = word.parse().map(Value::Int).or_else(|_| word.parse().map(Value::Float));
            (Token::Constant(number.map_err(|_| format!("`{word}` is not a number"))?), word.len())
        } else if first.is_alphabetic() || first == '_' {
            let word = &rest[..end_of(&|_, it| it.is_alphanumeric() || it == '_')];
            let keyword = KEYWORDS.into_iter().find(|&it| it == word);
            (keyword.map_or_else(|| Token::Name(word.to_owned()), Token::Sign), word.len())
        } else if "'\"".contains(first) {
            let (inner, _) = rest[1..].split_once(first).ok_or("a quotation is never closed")?;
            (Token::Constant(inner.into()), inner.len() + 2)
        } else {
            let sign = SIGNS.into_iter().find(|&it| rest.starts_with(it));
            sign.map(|it| (Token::Sign(it), it.len())).ok_or_else(|| format!("`{first}` is not supported"))?
        };
        // A backslash only continues the line.
        tokens.extend(Some(token).filter(|it| *it != Token::Sign("\\")));
        rest = rest[length..].trim_start();
        if tokens.len() > MAX_TOKENS {
            return Err(format!("it is longer than the limit of {MAX_TOKENS} words and signs"));
        }
    }
    tokens.reverse();
    Ok(tokens)
}

struct Parser {
    tokens: Vec<Token>,
    nesting: usize,
}

impl Parser {
    fn sees(&self, sign: &'static str) -> bool {
        self.tokens.last() == Some(&Token::Sign(sign))
    }

    /// Takes the first of these operators that comes next. One may be two words.
    fn take(&mut self, operators: &[&'static str]) -> Option<&'static str> {
        let is_next = |operator: &&'static str| {
            let mut next = self.tokens.iter().rev();
            operator.split(' ').all(|word| next.next() == Some(&Token::Sign(word)))
        };
        let found = operators.iter().copied().find(is_next)?;
        self.tokens.truncate(self.tokens.len() - found.split(' ').count());
        Some(found)
    }

    fn expect(&mut self, sign: &'static str) -> Result<(), String> {
        self.take(&[sign]).map(drop).ok_or_else(|| format!("expected `{sign}`; {}", self.unexpected()))
    }

    fn unexpected(&self) -> String {
        match self.tokens.last() {
            None => "it ends too soon".to_owned(),
            Some(Token::Sign("lambda")) => "`lambda` is not supported".to_owned(),
            Some(Token::Sign(sign)) => format!("`{sign}` is out of place"),
            Some(Token::Name(name)) => format!("`{name}` is out of place"),
            Some(Token::Constant(value)) => format!("{} is out of place", value.brief()),
        }
    }

    fn name(&mut self) -> Result<String, String> {
        let Some(Token::Name(name)) = self.tokens.last().cloned() else { return Err(self.unexpected()) };
        self.tokens.pop();
        Ok(name)
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Parsed) -> Parsed {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(format!("it is nested beyond the limit of {MAX_NESTING}"));
        }
        let expression = rule(self);
        self.nesting -= 1;
        expression
    }

    /// Expressions between commas, up to a `closing` bracket. One alone is a list only in square brackets.
    fn sequence(&mut self, closing: Option<&'static str>) -> Parsed {
        let (mut items, mut is_list) = (Vec::new(), closing == Some("]"));
        while !closing.is_some_and(|it| self.sees(it)) {
            items.push(self.element()?);
            if self.take(&[","]).is_none() {
                break;
            }
            is_list = true;
        }
        closing.map_or(Ok(()), |it| self.expect(it))?;
        let is_whole = matches!(items[..], [Expression::Comprehension { .. }]) || (!is_list && items.len() == 1);
        Ok(if is_whole { items.remove(0) } else { Expression::List(items) })
    }

    fn element(&mut self) -> Parsed {
        let item = self.nested(Self::conditional)?;
        if self.take(&["for"]).is_none() {
            return Ok(item);
        }
        let mut names = vec![self.name()?];
        while self.take(&[","]).is_some() {
            names.push(self.name()?);
        }
        self.expect("in")?;
        let list = Box::new(self.nested(Self::disjunction)?);
        let condition = self.take(&["if"]).map(|_| self.nested(Self::disjunction)).transpose()?.map(Box::new);
        Ok(Expression::Comprehension { item: Box::new(item), names, list, condition })
    }

    fn conditional(&mut self) -> Parsed {
        let value = self.disjunction()?;
        if self.take(&["if"]).is_none() {
            return Ok(value);
        }
        let condition = self.disjunction()?;
        self.expect("else")?;
        Ok(Expression::Conditional(Box::new([condition, value, self.nested(Self::conditional)?])))
    }

    fn chain(&mut self, operators: &[&'static str], operand: fn(&mut Self) -> Parsed) -> Parsed {
        let (first, mut rest) = (operand(self)?, Vec::new());
        while let Some(operator) = self.take(operators) {
            rest.push((operator, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Chain(Box::new(first), rest) })
    }

    fn disjunction(&mut self) -> Parsed {
        self.chain(&["or"], |parser| parser.chain(&["and"], Self::negation))
    }

    fn negation(&mut self) -> Parsed {
        match self.take(&["not"]) {
            Some(_) => Ok(Expression::Not(Box::new(self.nested(Self::negation)?))),
            None => self.chain(&["==", "!=", "<=", ">=", "<", ">", "in", "not in", "is not", "is"], |parser| {
                parser.chain(&["+", "-"], |parser| parser.chain(&["*", "/", "//", "%"], Self::signed))
            }),
        }
    }

    fn signed(&mut self) -> Parsed {
        let (first, operator) = match self.take(&["+", "-"]) {
            Some(sign) => (Expression::Constant(Value::Int(if sign == "-" { -1 } else { 1 })), "*"),
            None => match (self.postfix()?, self.take(&["**"])) {
                (base, Some(power)) => (base, power),
                (value, None) => return Ok(value),
            },
        };
        Ok(Expression::Chain(Box::new(first), vec![(operator, self.nested(Self::signed)?)]))
    }

    fn postfix(&mut self) -> Parsed {
        let mut value = match (self.take(&["(", "["]), self.tokens.last().cloned()) {
            (Some(opening), _) => self.sequence(Some(if opening == "(" { ")" } else { "]" }))?,
            (None, Some(Token::Constant(value))) => {
                self.tokens.pop();
                Expression::Constant(value)
            }
            _ => Expression::Name(self.name()?),
        };
        while let Some(sign) = self.take(&[".", "[", "("]) {
            value = match sign {
                "." => Expression::Attribute(Box::new(value), self.name()?),
                "[" => self.subscript(value)?,
                _ => Expression::Call(Box::new(value), self.arguments()?),
            };
        }
        Ok(value)
    }

    fn subscript(&mut self, value: Expression) -> Parsed {
        let (mut bounds, mut colons) = ([None, None, None], 0);
        for bound in &mut bounds {
            if !self.sees(":") && !self.sees("]") {
                *bound = Some(self.nested(Self::conditional)?);
            }
            if self.take(&[":"]).is_none() {
                break;
            }
            colons += 1;
        }
        self.expect("]")?;
        Ok(match bounds {
            [Some(key), ..] if colons == 0 => Expression::Index(Box::new([value, key])),
            bounds => Expression::Slice(Box::new(value), Box::new(bounds)),
        })
    }

    fn arguments(&mut self) -> Result<Vec<(Option<String>, Expression)>, String> {
        let mut arguments = Vec::new();
        while !self.sees(")") {
            let is_named = matches!(self.tokens[..], [.., Token::Sign("="), Token::Name(_)]);
            let name = if is_named { Some(self.name()?) } else { None };
            if is_named {
                self.tokens.pop();
            }
            arguments.push((name, self.element()?));
            if self.take(&[","]).is_none() {
                break;
            }
        }
        self.expect(")").map(|()| arguments)
    }
}
