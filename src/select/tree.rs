//! A selection once it is parsed.

use std::ops::Range;

use super::values::Literal;
use crate::analysis::ResidueClass;

/// Bytes of the text.
pub type Span = Range<usize>;

pub enum Node {
    Class(Class),
    /// Atoms whose field has one of the values.
    Test(Field, Vec<Literal>, Span),
    Named(String, Span),
    Not(Box<Node>),
    And(Vec<Node>),
    Or(Vec<Node>),
    /// `exclusive` leaves out the atoms of `of`.
    Near {
        radius: f32,
        of: Box<Node>,
        exclusive: bool,
        periodic: bool,
    },
    Grow(Growth, Box<Node>),
}

/// What a single word selects.
#[derive(Clone, Copy)]
pub enum Class {
    All,
    None,
    Residues(&'static [ResidueClass]),
    Backbone,
    SideChain,
    Metal,
    Hetero,
    Hydrogen,
    Heavy,
    Bonded,
}

/// Something that each atom has.
#[derive(Clone, PartialEq)]
pub enum Field {
    Name,
    Element,
    Altloc,
    ResidueName,
    /// With `exact`, a number without an insertion code leaves out the residues that have one.
    ResidueNumber {
        exact: bool,
    },
    Insertion,
    Chain,
    Segment,
    Chunk,
    Group,
    Secondary,
    Type,
    /// The atom's place, counted from this number.
    Index(u8),
    ResidueIndex,
    /// The number of its covalent molecule.
    Fragment,
    Position(usize),
    Mass,
    Column(String),
}

/// A way to get from some atoms to others.
#[derive(Clone, Copy)]
pub enum Growth {
    Residue,
    Chain,
    Segment,
    Chunk,
    Molecule,
    /// The atoms, and those up to so many bonds away.
    Bonds(u32),
    /// The other atoms that are one bond away.
    Neighbours,
    /// The same, and those of the atoms that are bonded to each other.
    Partners,
    First,
    Last,
}

impl Node {
    /// This node and all below it.
    pub fn nodes(&self) -> Vec<&Self> {
        let children = match self {
            Self::Not(node) | Self::Near { of: node, .. } | Self::Grow(_, node) => std::slice::from_ref(&**node),
            Self::And(nodes) | Self::Or(nodes) => nodes,
            _ => &[],
        };
        children.iter().flat_map(Self::nodes).chain([self]).collect()
    }
}
