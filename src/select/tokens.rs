//! A selection's text, cut into words and signs.

use super::Error;
use super::tree::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// Its text is what stands between the quotes.
    Quoted,
    Comparison,
    Sign,
    /// A plus beside quotes, as in `''+A`. Any other is part of a word.
    Plus,
    End,
}

#[derive(Clone)]
pub struct SelectionToken<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

impl SelectionToken<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.kind != TokenKind::Quoted && self.text.eq_ignore_ascii_case(word)
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        match self.kind {
            TokenKind::End => Error::new(&self.span, format_args!("expected {expected}, but the selection ends")),
            _ => Error::new(&self.span, format_args!("expected {expected}, but found \"{:.40}\"", self.text)),
        }
    }
}

fn is_plus_before_quote(text: &str) -> bool {
    matches!(text.as_bytes(), [b'+', b'"' | b'\'', ..])
}

/// The tokens, of which the last is the end. A quote within a word, as in `O2'`, is one of its letters.
pub fn tokens(text: &str) -> Result<Vec<SelectionToken<'_>>, Error> {
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        let follows_quote =
            tokens.last().is_some_and(|last: &SelectionToken| last.kind == TokenKind::Quoted) && rest.starts_with('+');
        rest = rest.trim_start();
        let start = text.len() - rest.len();
        let (kind, length) = match *rest.as_bytes() {
            [] => (TokenKind::End, 0),
            _ if follows_quote || is_plus_before_quote(rest) => (TokenKind::Plus, 1),
            [b'<' | b'>' | b'=' | b'!', b'=', ..] => (TokenKind::Comparison, 2),
            [b'<' | b'>' | b'=', ..] => (TokenKind::Comparison, 1),
            [b'(' | b')' | b'&' | b'|' | b'!' | b',', ..] => (TokenKind::Sign, 1),
            [quote @ (b'"' | b'\''), ref inside @ ..] => {
                let mut escaped = false;
                let end = inside.iter().position(|&byte| {
                    let closes = byte == quote && !escaped;
                    escaped = byte == b'\\' && !escaped;
                    closes
                });
                (
                    TokenKind::Quoted,
                    end.ok_or_else(|| Error::new(&(start..start + 1), "this quote is never closed"))? + 2,
                )
            }
            _ => {
                let ends_word = |&(at, next): &(usize, char)| {
                    next.is_whitespace() || "()&|!<>=,".contains(next) || is_plus_before_quote(&rest[at..])
                };
                (TokenKind::Word, rest.char_indices().find(ends_word).map_or(rest.len(), |(at, _)| at))
            }
        };
        let quotes = usize::from(kind == TokenKind::Quoted);
        tokens.push(SelectionToken { kind, text: &rest[quotes..length - quotes], span: start..start + length });
        rest = &rest[length..];
        if kind == TokenKind::End {
            return Ok(tokens);
        }
    }
}
