//! Runs of consecutive atoms: residues, chains, and the chunks and groups of a NanoEngineer-1 part.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Labels, Shared};
use crate::progress::Stopped;
use crate::progress::memory::{self, TryGrow, bytes_of};

/// The name of an entity is cut to so many bytes.
pub const MAX_ENTITY_NAME: usize = 256;

/// The residues, as columns. Each reaches to the start of the next.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Residues {
    /// The first atom of each.
    pub starts: Shared<Vec<u32>>,
    /// Names, such as `ALA`.
    pub names: Labels,
    /// The author's numbers.
    pub numbers: Shared<Vec<i32>>,
    /// Insertion codes, or 0.
    pub insertions: Vec<u8>,
}

impl Residues {
    /// Begins a residue at an atom.
    #[inline]
    pub fn push(&mut self, start: u32, name: &[u8], number: i32, insertion: u8) -> Result<(), Stopped> {
        self.starts.try_push(start)?;
        self.names.push(name)?;
        self.numbers.try_push(number)?;
        self.insertions.try_push(insertion)
    }

    /// A clone, if there is memory for it.
    pub fn try_clone(&self) -> Result<Self, Stopped> {
        Ok(Self {
            starts: self.starts.try_clone()?,
            names: self.names.try_clone()?,
            numbers: self.numbers.try_clone()?,
            insertions: memory::cloned(&self.insertions)?,
        })
    }

    /// The bytes that they have allocated.
    pub fn bytes(&self) -> usize {
        let Self { starts, names, numbers, insertions } = self;
        bytes_of(starts) + names.bytes() + bytes_of(numbers) + bytes_of(insertions)
    }
}

/// Runs of residues with one chain name and one segment name, as columns. A name may come back in a later run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chains {
    /// The first atom of each.
    pub starts: Vec<u32>,
    /// The author's chain names.
    pub names: Labels,
    /// Segment names; in mmCIF, `label_asym_id`.
    pub segments: Labels,
    /// What the polymer of each chain name is called, as far as the file says.
    pub entities: BTreeMap<String, String>,
}

impl Chains {
    /// A chain's name, and after it that of its polymer if there is one.
    pub fn title(&self, chain: &str) -> String {
        self.entities.get(chain).map_or(chain.to_owned(), |entity| format!("{chain} · {entity}"))
    }

    /// What the polymer of a chain is called, or nothing.
    pub fn entity(&self, chain: &str) -> &str {
        self.entities.get(chain).map_or("", |name| name)
    }

    /// A clone, if there is memory for it.
    pub fn try_clone(&self) -> Result<Self, Stopped> {
        Ok(Self {
            starts: memory::cloned(&self.starts)?,
            names: self.names.try_clone()?,
            segments: self.segments.try_clone()?,
            entities: self.entities.clone(),
        })
    }

    /// The bytes that they have allocated.
    pub fn bytes(&self) -> usize {
        let Self { starts, names, segments, entities } = self;
        let entities: usize = entities.iter().map(|(chain, name)| chain.capacity() + name.capacity()).sum();
        bytes_of(starts) + names.bytes() + segments.bytes() + entities
    }
}

/// How a NanoEngineer-1 part asks for a chunk to be drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ChunkStyle {
    /// As the viewer chooses.
    #[default]
    Inherit,
    /// Not at all.
    Invisible,
    /// As van der Waals spheres.
    Spacefill,
    /// As balls and sticks.
    BallAndStick,
    /// As tubes or lines.
    Sticks,
}

/// A rigid set of atoms in a NanoEngineer-1 part.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MmpChunk {
    /// Its name, which need not be unique.
    pub name: String,
    /// Its atoms.
    pub atoms: Range<u32>,
    /// The group that holds it.
    pub group: Option<u32>,
    /// How it asks to be drawn.
    pub style: ChunkStyle,
    /// A colour that replaces those of its elements.
    pub color: Option<[u8; 3]>,
    /// Whether it was hidden when the part was saved.
    pub hidden: bool,
}

/// A folder of chunks and other groups in a NanoEngineer-1 part.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// Its name, which need not be unique.
    pub name: String,
    /// The group that holds it, which comes before it.
    pub parent: Option<u32>,
}
