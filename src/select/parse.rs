//! Tokens to a tree.
//!
//! `not` binds tightest, then `and`, then `or`, then what follows a selection (`within`, `around`). What comes before
//! one (`byres`, `same residue as`, `within 4 of`) takes all that follows, as it does in both PyMOL and VMD.

use super::Error;
use super::keywords::{FRAGMENT, Keyword, UNITS, keyword, keywords};
use super::tokens::{SelectionToken, TokenKind, tokens};
use super::tree::{Class, Field, Growth, Node};
use super::values::{Literal, RangeEnd};

const MAX_DEPTH: usize = 100;
/// The greatest distance, or number of bonds.
const MAX_AMOUNT: f32 = 1e9;

/// The levels of a PyMOL macro, counted from the empty one before its first slash.
const FILE_LEVEL: usize = 1;
const SEGMENT_LEVEL: usize = 2;
const CHAIN_LEVEL: usize = 3;
const RESIDUE_LEVEL: usize = 4;
const ATOM_LEVEL: usize = 5;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Loosest,
    Distance,
    Or,
    And,
}

pub fn parse(text: &str) -> Result<Node, Error> {
    let mut tokens = tokens(text)?;
    tokens.reverse();
    let mut parser = SelectionParser { tokens, depth: 0 };
    let node = parser.expression(Precedence::Loosest)?;
    parser.close("")?;
    Ok(node)
}

struct SelectionParser<'a> {
    /// What is left, last first. The end is never taken away.
    tokens: Vec<SelectionToken<'a>>,
    depth: usize,
}

impl<'a> SelectionParser<'a> {
    fn peek(&self) -> &SelectionToken<'a> {
        &self.tokens[self.tokens.len() - 1]
    }

    fn next(&mut self) -> SelectionToken<'a> {
        let token = self.peek().clone();
        self.tokens.pop_if(|token| token.kind != TokenKind::End);
        token
    }

    fn expect(&mut self, word: &str) -> Result<(), Error> {
        let token = self.next();
        if token.is(word) { Ok(()) } else { Err(token.unexpected(&format!("\"{word}\""))) }
    }

    /// Takes the bracket or the end that must follow a whole selection.
    fn close(&mut self, closer: &str) -> Result<(), Error> {
        match self.next() {
            token if token.is(closer) => Ok(()),
            token if token.kind == TokenKind::End => Err(token.unexpected("\")\"")),
            token => {
                Err(token.unexpected("\"and\" or \"or\"").suggesting(token.text, ["and", "or", "within", "around"]))
            }
        }
    }

    fn descend(&mut self) -> Result<(), Error> {
        self.depth += 1;
        let cause = format_args!("the selection is nested more than {MAX_DEPTH} deep");
        if self.depth > MAX_DEPTH { Err(Error::new(&self.peek().span, cause)) } else { Ok(()) }
    }

    /// An operand, with the operators after it that bind tighter than `outer`.
    fn expression(&mut self, outer: Precedence) -> Result<Node, Error> {
        let depth = self.depth;
        self.descend()?;
        let mut left = self.operand()?;
        while let Some((operator, precedence)) = infix(self.peek()).filter(|&(_, precedence)| precedence > outer) {
            self.next();
            if !matches!((&operator, &left), (Keyword::And, Node::And(_)) | (Keyword::Or, Node::Or(_))) {
                self.descend()?;
            }
            left = match (operator, left) {
                (Keyword::And, Node::And(nodes)) => Node::And(self.add(nodes, precedence)?),
                (Keyword::And, left) => Node::And(self.add(vec![left], precedence)?),
                (Keyword::Or, Node::Or(nodes)) => Node::Or(self.add(nodes, precedence)?),
                (Keyword::Or, left) => Node::Or(self.add(vec![left], precedence)?),
                (Keyword::Within { exclusive, periodic }, left) => {
                    Node::And(vec![left, self.within(exclusive, periodic, precedence)?])
                }
                (Keyword::Beyond, left) => {
                    Node::And(vec![left, Node::Not(self.within(false, false, precedence)?.into())])
                }
                (Keyword::Around { exclusive }, left) => {
                    Node::Near { radius: self.amount()?, of: left.into(), exclusive, periodic: false }
                }
                (_, left) => Node::Grow(Growth::Bonds(self.amount()? as u32), left.into()),
            };
        }
        self.depth = depth;
        Ok(left)
    }

    fn add(&mut self, mut nodes: Vec<Node>, precedence: Precedence) -> Result<Vec<Node>, Error> {
        nodes.push(self.expression(precedence)?);
        Ok(nodes)
    }

    fn within(&mut self, exclusive: bool, periodic: bool, precedence: Precedence) -> Result<Node, Error> {
        let radius = self.amount()?;
        self.expect("of")?;
        Ok(Node::Near { radius, of: self.expression(precedence)?.into(), exclusive, periodic })
    }

    fn amount(&mut self) -> Result<f32, Error> {
        let token = self.next();
        token
            .text
            .parse()
            .ok()
            .filter(|amount| (0.0..=MAX_AMOUNT).contains(amount))
            .ok_or_else(|| token.unexpected("a number from 0 up"))
    }

    fn operand(&mut self) -> Result<Node, Error> {
        let token = self.next();
        if token.is("(") {
            let node = self.expression(Precedence::Loosest)?;
            return self.close(")").map(|()| node);
        }
        Ok(match keyword(token.text).filter(|_| token.kind != TokenKind::Quoted) {
            Some(Keyword::Class(class)) => Node::Class(class),
            Some(Keyword::Alias(text)) => parse(text)?,
            Some(Keyword::Field(field)) => self.test(field, &token)?,
            Some(Keyword::Not) => Node::Not(self.expression(Precedence::And)?.into()),
            Some(Keyword::Grow(growth)) => Node::Grow(growth, self.expression(Precedence::Loosest)?.into()),
            Some(Keyword::Within { exclusive, periodic }) => self.within(exclusive, periodic, Precedence::Loosest)?,
            Some(Keyword::Same) => {
                let unit = self.next();
                let known = UNITS.map(|(name, _)| name);
                let wrong =
                    || unit.unexpected("residue, chain, segment, chunk or molecule").suggesting(unit.text, known);
                let (_, growth) = UNITS.into_iter().find(|(name, _)| unit.is(name)).ok_or_else(wrong)?;
                self.expect("as")?;
                Node::Grow(growth, self.expression(Precedence::Loosest)?.into())
            }
            Some(Keyword::Column) => {
                let name = self.name()?;
                self.test(Field::Column(name.text.to_owned()), &name)?
            }
            Some(Keyword::Model) => named(&self.name()?),
            None if matches!(token.kind, TokenKind::Word | TokenKind::Quoted) => match self.peek() {
                next if token.is("rep") && next.kind == TokenKind::Word && infix(next).is_none() => {
                    let style = self.next();
                    Node::Named(format!("rep {}", style.text), token.span.start..style.span.end)
                }
                next if next.kind == TokenKind::Comparison || is_value(next) => {
                    let field = if token.is(FRAGMENT) { Field::Fragment } else { Field::Column(token.text.to_owned()) };
                    self.test(field, &token)?
                }
                _ if token.kind == TokenKind::Word && token.text.contains('/') => pymol_macro(&token)?,
                _ => named(&token),
            },
            _ => return Err(token.unexpected("a selection")),
        })
    }

    fn name(&mut self) -> Result<SelectionToken<'a>, Error> {
        let token = self.next();
        let is_name =
            token.kind == TokenKind::Quoted || token.kind == TokenKind::Word && !["and", "or"].contains(&token.text);
        if is_name { Ok(token) } else { Err(token.unexpected("a name or a number")) }
    }

    /// The comparison or the list of values after a field.
    fn test(&mut self, field: Field, name: &SelectionToken) -> Result<Node, Error> {
        let sign = if self.peek().kind == TokenKind::Comparison { self.next().text } else { "" };
        let first = self.name()?;
        let bound = |token: &SelectionToken| RangeEnd::parse(token.text).ok_or_else(|| token.unexpected("a number"));
        let open = !sign.ends_with('=');
        let mut values = match sign {
            "<" | "<=" => vec![Literal::between(RangeEnd::LOWEST, RangeEnd { open, ..bound(&first)? }, &first)],
            ">" | ">=" => vec![Literal::between(RangeEnd { open, ..bound(&first)? }, RangeEnd::HIGHEST, &first)],
            _ => Literal::list(&first)?,
        };
        while sign.is_empty() && is_value(self.peek()) || self.peek().kind == TokenKind::Plus {
            let token = self.next();
            match values.last_mut().and_then(|value| value.range.as_mut()) {
                _ if token.kind == TokenKind::Plus => values.extend(Literal::list(&self.name()?)?),
                Some([_, high]) if token.is("to") => *high = bound(&self.next())?,
                _ if is_misspelt_operator(&token)
                    && keyword(self.peek().text).is_some()
                    && infix(self.peek()).is_none() =>
                {
                    return Err(token.unexpected("\"and\" or \"or\"").suggesting(token.text, keywords()));
                }
                _ => values.extend(Literal::list(&token)?),
            }
        }
        let test = Node::Test(field, values, name.span.clone());
        Ok(if sign == "!=" { Node::Not(test.into()) } else { test })
    }
}

fn infix(token: &SelectionToken) -> Option<(Keyword, Precedence)> {
    let keyword = keyword(token.text).filter(|_| token.kind != TokenKind::Quoted)?;
    let precedence = match keyword {
        Keyword::And => Precedence::And,
        Keyword::Or => Precedence::Or,
        Keyword::Within { .. } | Keyword::Beyond | Keyword::Around { .. } | Keyword::Extend => Precedence::Distance,
        _ => return None,
    };
    Some((keyword, precedence))
}

/// Whether a token carries on a list. A keyword ends one, unless it is written like a name: `chain a b`, `resn ION`.
fn is_value(token: &SelectionToken) -> bool {
    let is_keyword =
        || token.text.len() > 1 && token.text.starts_with(char::is_lowercase) && keyword(token.text).is_some();
    token.kind == TokenKind::Quoted || token.kind == TokenKind::Word && infix(token).is_none() && !is_keyword()
}

fn is_misspelt_operator(token: &SelectionToken) -> bool {
    token.kind == TokenKind::Word && token.text.starts_with(char::is_lowercase)
}

fn named(token: &SelectionToken) -> Node {
    Node::Named(token.text.to_owned(), token.span.clone())
}

/// PyMOL's macro ``/file/segment/chain/resn`resi/name`alt``. Without the first slash, it is the end of that.
fn pymol_macro(token: &SelectionToken) -> Result<Node, Error> {
    let slashes = token.text.matches('/').count();
    let rooted = token.text.starts_with('/');
    if slashes >= ATOM_LEVEL + usize::from(rooted) {
        return Err(token.unexpected("/file/segment/chain/residue/name"));
    }
    let mut nodes = vec![Node::Class(Class::All)];
    let mut start = token.span.start;
    for (level, step) in (if rooted { 0 } else { ATOM_LEVEL - slashes }..).zip(token.text.split('/')) {
        for (half, text) in step.splitn(2, '`').enumerate() {
            let part = SelectionToken { kind: TokenKind::Word, text, span: start..start + text.len() };
            start = part.span.end + 1;
            let is_number = text.trim_start_matches(['\\', '-']).starts_with(char::is_numeric) && !step.contains('`');
            let field = match (level, half) {
                _ if text.is_empty() => continue,
                (FILE_LEVEL, _) => {
                    nodes.push(named(&part));
                    continue;
                }
                (SEGMENT_LEVEL, _) => Field::Segment,
                (CHAIN_LEVEL, _) => Field::Chain,
                (RESIDUE_LEVEL, 0) if !is_number => Field::ResidueName,
                (RESIDUE_LEVEL, _) => Field::ResidueNumber { exact: true },
                (_, 0) => Field::Name,
                _ => Field::Altloc,
            };
            nodes.push(Node::Test(field, Literal::list(&part)?, part.span));
        }
    }
    Ok(Node::And(nodes))
}
