//! What a field is tested against: names with wildcards, numbers and ranges.

use regex_lite::{Regex, RegexBuilder};

use super::Error;
use super::tokens::{Kind, Token};
use super::tree::Span;

/// One item of a list. Whether it is taken as text or as numbers depends on the field.
pub struct Value {
    pub text: String,
    pub span: Span,
    /// For where letter case matters, and for where it does not.
    pattern: Option<[Regex; 2]>,
    /// The first and the last number, if it can be read so.
    pub range: Option<[Bound; 2]>,
}

/// One end of a range.
#[derive(Clone, Copy, PartialEq)]
pub struct Bound {
    pub number: f64,
    /// The insertion code in upper case, or 0.
    pub insertion: u8,
    /// Whether the number itself is left out.
    pub open: bool,
}

impl Bound {
    pub const LOWEST: Self = Self { number: f64::NEG_INFINITY, insertion: 0, open: false };
    pub const HIGHEST: Self = Self { number: f64::INFINITY, insertion: 0, open: false };

    /// A number, perhaps with an insertion code. PyMOL writes a minus sign as `\-`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('\\').unwrap_or(text);
        let digits = text.strip_suffix(|last: char| last.is_ascii_alphabetic()).unwrap_or(text);
        let insertion = text.as_bytes().get(digits.len()).map_or(0, u8::to_ascii_uppercase);
        Some(Self { number: digits.parse().ok().filter(|number: &f64| number.is_finite())?, insertion, open: false })
    }
}

impl Value {
    /// The items of a word such as `CA+CB` or `1+5-9`, or the one item in quotes.
    pub fn list(token: &Token) -> Result<Vec<Self>, Error> {
        if token.kind == Kind::Quoted {
            // As in VMD, this is a regular expression. But `"NA+"` also means itself.
            let is_plain = token.text.chars().all(|character| character.is_alphanumeric() || "_ -".contains(character));
            let pattern = (!is_plain).then(|| regex(token.text)).flatten();
            return Ok(vec![Self { text: token.text.to_owned(), span: token.span.clone(), pattern, range: None }]);
        }
        // A plus that ends a name, as in `NA++CL-`, belongs to it.
        let bytes = token.text.as_bytes();
        let separates = |&at: &usize| bytes[at] == b'+' && bytes.get(at + 1).is_some_and(|&next| next != b'+');
        let is_number = token.text.parse::<f64>().is_ok();
        let mut start = 0;
        let ends = (1..bytes.len()).filter(|at| !is_number && separates(at)).chain([bytes.len()]);
        ends.map(|end| {
            let (text, span) = (&token.text[start..end], token.span.start + start..token.span.start + end);
            start = end + 1;
            let wild = || regex_lite::escape(text).replace(r"\*", ".*").replace(r"\?", ".");
            let pattern = text
                .contains(['*', '?'])
                .then(|| regex(&wild()).ok_or_else(|| Error::new(&span, "this name is too long")));
            Ok(Self { text: text.to_owned(), pattern: pattern.transpose()?, span, range: range(text) })
        })
        .collect()
    }

    pub fn between(low: Bound, high: Bound, token: &Token) -> Self {
        Self { text: token.text.to_owned(), span: token.span.clone(), pattern: None, range: Some([low, high]) }
    }

    pub fn matches(&self, name: &str, any_case: bool) -> bool {
        let is_itself = if any_case { self.text.eq_ignore_ascii_case(name) } else { self.text == name };
        is_itself || self.pattern.as_ref().is_some_and(|pattern| pattern[usize::from(any_case)].is_match(name))
    }
}

fn regex(pattern: &str) -> Option<[Regex; 2]> {
    let mut builder = RegexBuilder::new(&format!("^(?:{pattern})$"));
    Some([builder.size_limit(1 << 16).build().ok()?, builder.case_insensitive(true).build().ok()?])
}

/// `5`, `82A`, `10-20`, `-5--1`, `10:20` or `10-`.
fn range(text: &str) -> Option<[Bound; 2]> {
    let mut dashes = text.match_indices(['-', ':']).map(|(at, _)| at).take(4);
    Bound::parse(text).map(|bound| [bound; 2]).or_else(|| {
        dashes.find_map(|at| {
            let high = if at + 1 == text.len() { Bound::HIGHEST } else { Bound::parse(&text[at + 1..])? };
            Some([Bound::parse(&text[..at])?, high])
        })
    })
}
