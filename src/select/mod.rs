//! The selection language: one grammar for PyMOL's and VMD's spellings.
//!
//! An [`Expression`] is parsed once, and evaluated against each frame that it is needed for.

mod error;
mod evaluate;
mod fields;
mod keywords;
mod parse;
mod tokens;
mod tree;
mod values;

use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;

pub use crate::model::AtomSet;
pub use error::Error;
pub use keywords::keywords;

use crate::analysis;
use crate::model::{Bond, Column, Secondary, Structure};
use crate::progress::{Progress, Stopped};
use tree::{Field, Node};

/// One structure, and what the names in an expression mean for it. A bare [`Structure`] knows no names.
pub trait Environment {
    /// The frame to select from.
    fn structure(&self) -> &Structure;

    /// The atoms of a named selection, or of a file: all for this one, and none for another.
    fn named(&self, _name: &str) -> Option<AtomSet> {
        None
    }

    /// The names that [`Self::named`] knows, from which an error suggests one.
    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    /// A column that the structure does not hold, but that can be worked out: here, the length of a vector.
    fn computed_column(&self, name: &str) -> Result<Option<Arc<Column>>, Error> {
        Ok(self.structure().vector(name).map(|vector| vector.lengths(name)).transpose()?.map(Arc::new))
    }

    /// The operators of further places where its atoms lie, as crystal mates do. Distances count from each.
    fn images(&self) -> Vec<DAffine3> {
        Vec::new()
    }

    /// All bonds. They are asked for only by an expression that needs them.
    fn bonds(&self) -> Result<Arc<Vec<Bond>>, Stopped> {
        analysis::bonds(self.structure(), &Progress::default()).map(Arc::new)
    }

    /// What each residue is part of. It too is asked for only when needed.
    fn secondary(&self) -> Result<Vec<Secondary>, Stopped> {
        analysis::secondary_structure(self.structure())
    }
}

impl Environment for Structure {
    fn structure(&self) -> &Structure {
        self
    }
}

/// A parsed selection.
#[derive(Clone)]
pub struct Expression {
    text: Arc<str>,
    root: Arc<Node>,
}

impl Expression {
    /// Parses a selection. Whether its names and columns exist shows only when it is evaluated.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        Ok(Self { text: text.into(), root: parse::parse(text).map_err(|error| error.within(text))?.into() })
    }

    /// The text, without blanks around it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The atoms of one structure.
    pub fn evaluate(&self, environment: &dyn Environment) -> Result<AtomSet, Error> {
        Ok(self.evaluate_all(&[environment])?.swap_remove(0))
    }

    /// The atoms of each of several structures. Distances reach from one to another.
    pub fn evaluate_all(&self, environments: &[&dyn Environment]) -> Result<Vec<AtomSet>, Error> {
        evaluate::evaluate(&self.root, environments).map_err(|error| error.within(self.text()))
    }

    /// Whether the result may change as the same atoms move, or their columns change. Named selections are not seen.
    pub fn follows_frame(&self) -> bool {
        self.root.nodes().into_iter().any(|node| match node {
            Node::Near { .. } => true,
            Node::Test(field, ..) => matches!(field, Field::Position(_) | Field::Column(_) | Field::Secondary),
            _ => false,
        })
    }

    /// Whether its atoms in one structure depend on those of others. Named selections are not seen.
    pub fn reaches_across_files(&self) -> bool {
        self.root.nodes().into_iter().any(|node| matches!(node, Node::Near { .. }))
    }

    /// Names of selections and files outside which it has no atoms.
    pub fn required_names(&self) -> impl Iterator<Item = &str> {
        let factors = if let Node::And(nodes) = &*self.root { nodes } else { std::slice::from_ref(&*self.root) };
        factors.iter().filter_map(|node| if let Node::Named(name, _) = node { Some(&**name) } else { None })
    }

    /// The names of selections and files that it refers to, in order, each with its bytes of [`Self::text`].
    pub fn names(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.root.nodes().into_iter().filter_map(|node| match node {
            Node::Named(name, span) => Some((&**name, span.clone())),
            _ => None,
        })
    }
}
