//! Tokens to a tree.
//!
//! `not` binds tightest, then `and`, then `or`, then what follows a selection (`within`, `around`). What comes before
//! one (`byres`, `same residue as`, `within 4 of`) takes all that follows, as it does in both PyMOL and VMD.

use super::Error;
use super::keywords::{Keyword, UNITS, keyword, keywords};
use super::tokens::{Kind, Token, tokens};
use super::tree::{Class, Field, Growth, Node};
use super::values::{Bound, Value};

const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Loosest,
    Distance,
    Or,
    And,
}

pub fn parse(text: &str) -> Result<Node, Error> {
    let mut tokens = tokens(text)?;
    tokens.reverse();
    let mut parser = Parser { tokens, depth: 0 };
    let node = parser.expression(Binding::Loosest)?;
    parser.close("")?;
    Ok(node)
}

struct Parser<'a> {
    /// What is left, last first. The end is never taken away.
    tokens: Vec<Token<'a>>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.tokens.len() - 1]
    }

    fn next(&mut self) -> Token<'a> {
        let token = self.peek().clone();
        self.tokens.pop_if(|token| token.kind != Kind::End);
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
            token if token.kind == Kind::End => Err(token.unexpected("\")\"")),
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
    fn expression(&mut self, outer: Binding) -> Result<Node, Error> {
        let depth = self.depth;
        self.descend()?;
        let mut left = self.operand()?;
        while let Some((operator, binding)) = infix(self.peek()).filter(|&(_, binding)| binding > outer) {
            self.next();
            if !matches!((&operator, &left), (Keyword::And, Node::And(_)) | (Keyword::Or, Node::Or(_))) {
                self.descend()?;
            }
            left = match (operator, left) {
                (Keyword::And, Node::And(nodes)) => Node::And(self.add(nodes, binding)?),
                (Keyword::And, left) => Node::And(self.add(vec![left], binding)?),
                (Keyword::Or, Node::Or(nodes)) => Node::Or(self.add(nodes, binding)?),
                (Keyword::Or, left) => Node::Or(self.add(vec![left], binding)?),
                (Keyword::Within { exclusive, periodic }, left) => {
                    Node::And(vec![left, self.within(exclusive, periodic, binding)?])
                }
                (Keyword::Beyond, left) => Node::And(vec![left, Node::Not(self.within(false, false, binding)?.into())]),
                (Keyword::Around { exclusive }, left) => {
                    Node::Near { radius: self.amount()?, of: left.into(), exclusive, periodic: false }
                }
                (_, left) => Node::Grow(Growth::Bonds(self.amount()? as u32), left.into()),
            };
        }
        self.depth = depth;
        Ok(left)
    }

    fn add(&mut self, mut nodes: Vec<Node>, binding: Binding) -> Result<Vec<Node>, Error> {
        nodes.push(self.expression(binding)?);
        Ok(nodes)
    }

    fn within(&mut self, exclusive: bool, periodic: bool, binding: Binding) -> Result<Node, Error> {
        let radius = self.amount()?;
        self.expect("of")?;
        Ok(Node::Near { radius, of: self.expression(binding)?.into(), exclusive, periodic })
    }

    fn amount(&mut self) -> Result<f32, Error> {
        let token = self.next();
        token
            .text
            .parse()
            .ok()
            .filter(|amount| (0.0..=1e9).contains(amount))
            .ok_or_else(|| token.unexpected("a number from 0 up"))
    }

    fn operand(&mut self) -> Result<Node, Error> {
        let token = self.next();
        if token.is("(") {
            let node = self.expression(Binding::Loosest)?;
            return self.close(")").map(|()| node);
        }
        Ok(match keyword(token.text).filter(|_| token.kind != Kind::Quoted) {
            Some(Keyword::Class(class)) => Node::Class(class),
            Some(Keyword::Alias(text)) => parse(text)?,
            Some(Keyword::Field(field)) => self.test(field, &token)?,
            Some(Keyword::Not) => Node::Not(self.expression(Binding::And)?.into()),
            Some(Keyword::Grow(growth)) => Node::Grow(growth, self.expression(Binding::Loosest)?.into()),
            Some(Keyword::Within { exclusive, periodic }) => self.within(exclusive, periodic, Binding::Loosest)?,
            Some(Keyword::Same) => {
                let (unit, known) = (self.next(), UNITS.map(|(name, _)| name));
                let wrong =
                    || unit.unexpected("residue, chain, segment, chunk or molecule").suggesting(unit.text, known);
                let (_, growth) = UNITS.into_iter().find(|(name, _)| unit.is(name)).ok_or_else(wrong)?;
                self.expect("as")?;
                Node::Grow(growth, self.expression(Binding::Loosest)?.into())
            }
            Some(Keyword::Column) => {
                let name = self.name()?;
                self.test(Field::Column(name.text.to_owned()), &name)?
            }
            Some(Keyword::Model) => named(&self.name()?),
            None if matches!(token.kind, Kind::Word | Kind::Quoted) => match self.peek() {
                next if next.kind == Kind::Comparison || is_value(next) => {
                    self.test(Field::Column(token.text.to_owned()), &token)?
                }
                _ if token.kind == Kind::Word && token.text.contains('/') => path(&token)?,
                _ => named(&token),
            },
            _ => return Err(token.unexpected("a selection")),
        })
    }

    fn name(&mut self) -> Result<Token<'a>, Error> {
        let token = self.next();
        let is_name = token.kind == Kind::Quoted || token.kind == Kind::Word && !["and", "or"].contains(&token.text);
        if is_name { Ok(token) } else { Err(token.unexpected("a name or a number")) }
    }

    /// The comparison or the list of values after a field.
    fn test(&mut self, field: Field, name: &Token) -> Result<Node, Error> {
        let sign = if self.peek().kind == Kind::Comparison { self.next().text } else { "" };
        let first = self.name()?;
        let bound = |token: &Token| Bound::parse(token.text).ok_or_else(|| token.unexpected("a number"));
        let open = !sign.ends_with('=');
        let mut values = match sign {
            "<" | "<=" => vec![Value::between(Bound::LOWEST, Bound { open, ..bound(&first)? }, &first)],
            ">" | ">=" => vec![Value::between(Bound { open, ..bound(&first)? }, Bound::HIGHEST, &first)],
            _ => Value::list(&first)?,
        };
        while sign.is_empty() && is_value(self.peek()) {
            let token = self.next();
            match values.last_mut().and_then(|value| value.range.as_mut()) {
                Some([_, high]) if token.is("to") => *high = bound(&self.next())?,
                _ if is_misspelt_operator(&token)
                    && keyword(self.peek().text).is_some()
                    && infix(self.peek()).is_none() =>
                {
                    return Err(token.unexpected("\"and\" or \"or\"").suggesting(token.text, keywords()));
                }
                _ => values.extend(Value::list(&token)?),
            }
        }
        let test = Node::Test(field, values, name.span.clone());
        Ok(if sign == "!=" { Node::Not(test.into()) } else { test })
    }
}

fn infix(token: &Token) -> Option<(Keyword, Binding)> {
    let keyword = keyword(token.text).filter(|_| token.kind != Kind::Quoted)?;
    let binding = match keyword {
        Keyword::And => Binding::And,
        Keyword::Or => Binding::Or,
        Keyword::Within { .. } | Keyword::Beyond | Keyword::Around { .. } | Keyword::Extend => Binding::Distance,
        _ => return None,
    };
    Some((keyword, binding))
}

/// Whether a token carries on a list. A keyword ends one, unless it is written like a name: `chain a b`, `resn ION`.
fn is_value(token: &Token) -> bool {
    let is_keyword =
        || token.text.len() > 1 && token.text.starts_with(char::is_lowercase) && keyword(token.text).is_some();
    token.kind == Kind::Quoted || token.kind == Kind::Word && infix(token).is_none() && !is_keyword()
}

fn is_misspelt_operator(token: &Token) -> bool {
    token.kind == Kind::Word && token.text.starts_with(char::is_lowercase)
}

fn named(token: &Token) -> Node {
    Node::Named(token.text.to_owned(), token.span.clone())
}

/// PyMOL's ``/file/segment/chain/resn`resi/name`alt``. Without the first slash, it is the end of that.
fn path(token: &Token) -> Result<Node, Error> {
    let (slashes, rooted) = (token.text.matches('/').count(), token.text.starts_with('/'));
    if slashes > 4 + usize::from(rooted) {
        return Err(token.unexpected("/file/segment/chain/residue/name"));
    }
    let (mut nodes, mut start) = (vec![Node::Class(Class::All)], token.span.start);
    for (level, step) in (if rooted { 0 } else { 5 - slashes }..).zip(token.text.split('/')) {
        for (half, text) in step.splitn(2, '`').enumerate() {
            let part = Token { kind: Kind::Word, text, span: start..start + text.len() };
            start = part.span.end + 1;
            let is_number = text.trim_start_matches(['\\', '-']).starts_with(char::is_numeric) && !step.contains('`');
            let field = match (level, half) {
                _ if text.is_empty() => continue,
                (1, _) => {
                    nodes.push(named(&part));
                    continue;
                }
                (2, _) => Field::Segment,
                (3, _) => Field::Chain,
                (4, 0) if !is_number => Field::ResidueName,
                (4, _) => Field::ResidueNumber { exact: true },
                (_, 0) => Field::Name,
                _ => Field::Altloc,
            };
            nodes.push(Node::Test(field, Value::list(&part)?, part.span));
        }
    }
    Ok(Node::And(nodes))
}
