//! What a field is tested against: names with wildcards, numbers and ranges.

use regex_lite::{Regex, RegexBuilder};

use super::Error;
use super::tokens::{SelectionToken, TokenKind};
use super::tree::Span;

/// The most memory that a compiled pattern may take.
const MAX_REGEX_BYTES: usize = 1 << 16;
/// Only so many of a word's first dashes are tried as the middle of a range.
const MAX_DASHES: usize = 4;

/// One item of a list. Whether it is taken as text or as numbers depends on the field.
pub struct Literal {
    pub text: String,
    pub span: Span,
    pattern: Option<NamePattern>,
    /// The first and the last number, if it can be read so.
    pub range: Option<[RangeEnd; 2]>,
}

/// A regular expression for whole names.
struct NamePattern {
    exact_case: Regex,
    any_case: Regex,
}

/// One end of a range.
#[derive(Clone, Copy, PartialEq)]
pub struct RangeEnd {
    pub number: f64,
    /// The insertion code in upper case, or 0.
    pub insertion: u8,
    /// Whether the number itself is left out.
    pub open: bool,
}

impl RangeEnd {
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

impl Literal {
    /// The items of a word such as `CA+CB` or `1+5-9`, or the one item in quotes.
    pub fn list(token: &SelectionToken) -> Result<Vec<Self>, Error> {
        if token.kind == TokenKind::Quoted {
            // As in VMD, this is a regular expression. But `"NA+"` also means itself.
            let is_plain = token.text.chars().all(|character| character.is_alphanumeric() || "_ -".contains(character));
            let pattern = (!is_plain).then(|| regex(token.text)).flatten();
            return Ok(vec![Self {
                text: token.text.to_owned(),
                span: token.span.clone(),
                pattern,
                range: range(token.text),
            }]);
        }
        // A plus that ends a name, as in `NA++CL-`, belongs to it.
        let bytes = token.text.as_bytes();
        let separates = |&at: &usize| bytes[at] == b'+' && bytes.get(at + 1).is_some_and(|&next| next != b'+');
        let is_number = token.text.parse::<f64>().is_ok();
        let mut start = 0;
        let ends = (1..bytes.len()).filter(|at| !is_number && separates(at)).chain([bytes.len()]);
        ends.map(|end| {
            let text = &token.text[start..end];
            let span = token.span.start + start..token.span.start + end;
            start = end + 1;
            let wild = || regex_lite::escape(text).replace(r"\*", ".*").replace(r"\?", ".");
            let pattern = text
                .contains(['*', '?'])
                .then(|| regex(&wild()).ok_or_else(|| Error::new(&span, "this name is too long")));
            Ok(Self { text: text.to_owned(), pattern: pattern.transpose()?, span, range: range(text) })
        })
        .collect()
    }

    pub fn between(low: RangeEnd, high: RangeEnd, token: &SelectionToken) -> Self {
        Self { text: token.text.to_owned(), span: token.span.clone(), pattern: None, range: Some([low, high]) }
    }

    /// Whether it names a code of one letter, or none. A plus at either end, as in `+A`, also stands for none.
    pub fn matches_code(&self, code: &str) -> bool {
        let letter = self.text.trim_matches('+');
        self.matches(code, false) || letter != self.text && (code.is_empty() || code == letter)
    }

    pub fn matches(&self, name: &str, any_case: bool) -> bool {
        let is_itself = if any_case { self.text.eq_ignore_ascii_case(name) } else { self.text == name };
        let regex = self.pattern.as_ref().map(|pattern| if any_case { &pattern.any_case } else { &pattern.exact_case });
        is_itself || regex.is_some_and(|regex| regex.is_match(name))
    }
}

fn regex(pattern: &str) -> Option<NamePattern> {
    let mut builder = RegexBuilder::new(&format!("^(?:{pattern})$"));
    let exact_case = builder.size_limit(MAX_REGEX_BYTES).build().ok()?;
    Some(NamePattern { exact_case, any_case: builder.case_insensitive(true).build().ok()? })
}

/// `5`, `82A`, `10-20`, `-5--1`, `10:20` or `10-`.
fn range(text: &str) -> Option<[RangeEnd; 2]> {
    let mut dashes = text.match_indices(['-', ':']).map(|(at, _)| at).take(MAX_DASHES);
    RangeEnd::parse(text).map(|bound| [bound; 2]).or_else(|| {
        dashes.find_map(|at| {
            let high = if at + 1 == text.len() { RangeEnd::HIGHEST } else { RangeEnd::parse(&text[at + 1..])? };
            Some([RangeEnd::parse(&text[..at])?, high])
        })
    })
}
