//! The CIF family. `text` and `binary` know the two syntaxes; the other modules give a data block its meaning.
//!
//! Each data block that has atoms is a record, and each of its models a frame.

mod assemblies;
mod binary;
mod block;
mod codecs;
mod crystal;
mod mmcif;
mod plain_rows;
mod secondary;
mod sites;
mod symmetry;
mod text;

use std::sync::Arc;

use parking_lot::Mutex;

use super::format::{AtomReader, Descriptor, Format, RecordReader};
use super::reading::{Result, Scanner, StreamPosition, starts_with_word};
use crate::model::Structure;
use crate::progress::memory;
use block::DataBlock;
use sites::ModelRange;

impl Format {
    /// mmCIF, chemical components, and small-molecule CIF.
    pub const CIF: Self = Self(&Descriptor {
        name: "cif",
        description: "mmCIF and CIF",
        extensions: &["cif", "mmcif", "mcif", "pdbx"],
        detect: |start| starts_with_word(start.first_content(), "data_") && start.has_line("_"),
        atoms: Some(AtomReader::Stateful(|| CifReader::boxed(CifSyntax::Text))),
        ..Descriptor::DEFAULT
    });

    /// BinaryCIF.
    pub const BINARY_CIF: Self = Self(&Descriptor {
        name: "bcif",
        description: "BinaryCIF",
        extensions: &["bcif"],
        detect: binary::detect,
        is_text: false,
        atoms: Some(AtomReader::Stateful(|| CifReader::boxed(CifSyntax::Binary))),
        ..Descriptor::DEFAULT
    });
}

/// A block must be parsed whole for any of its models, so those around a later one are kept, up to so many atoms.
const MAX_CACHED_ATOMS: usize = 1 << 22;
/// A smaller model counts as so many atoms.
const MIN_ATOMS_PER_MODEL: usize = 1 << 10;

#[derive(Clone, Copy)]
enum CifSyntax {
    Text,
    /// Only the first block with atoms is read.
    Binary,
}

/// What the readings of one file share.
#[derive(Clone, Default)]
struct ModelCache {
    /// The atoms of the largest model so far.
    atoms: usize,
    /// There was no room to keep several models, so each is now parsed alone.
    is_memory_short: bool,
    cached: Option<CachedBlock>,
}

#[derive(Clone)]
struct CachedBlock {
    /// The start of its record.
    start: StreamPosition,
    /// The size of the file when it was read.
    file_size: u64,
    block: Arc<DataBlock>,
}

struct CifReader {
    syntax: CifSyntax,
    cache: Mutex<ModelCache>,
}

impl CifReader {
    fn boxed(syntax: CifSyntax) -> Box<dyn RecordReader> {
        Box::new(Self { syntax, cache: Mutex::default() })
    }
}

impl RecordReader for CifReader {
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        let structure = match input.wanted_model.filter(|_| !input.skimming) {
            Some(model) => self.syntax.later_model(model, input, &self.cache)?,
            None => self.syntax.first_model(input)?,
        };
        let atoms = &mut self.cache.lock().atoms;
        *atoms = structure.as_ref().map_or(0, Structure::len).max(*atoms);
        Ok(structure)
    }

    fn bytes(&self) -> usize {
        self.cache.lock().cached.as_ref().map_or(0, |cached| cached.block.bytes())
    }
}

impl CifSyntax {
    fn block(self, input: &mut Scanner, wanted: ModelRange) -> Result<Option<DataBlock>> {
        match self {
            Self::Text => text::read_block(input, wanted),
            Self::Binary if input.is_at_end()? => Ok(None),
            Self::Binary => binary::read_block(input, wanted),
        }
    }

    fn first_model(self, input: &mut Scanner) -> Result<Option<Structure>> {
        while let Some(block) = self.block(input, None)? {
            if let Some(structure) = mmcif::first_model(block, input)? {
                return Ok(Some(structure));
            }
        }
        Ok(None)
    }

    fn later_model(self, model: i32, input: &mut Scanner, cache: &Mutex<ModelCache>) -> Result<Option<Structure>> {
        let ModelCache { atoms, is_memory_short, cached } = cache.lock().clone();
        let start = input.position();
        let file_size = input.file_size();
        if let Some(CachedBlock { block, .. }) =
            cached.filter(|cached| cached.start == start && cached.file_size == file_size)
            && let Some(structure) = mmcif::numbered_model(&block, model, input)?
        {
            return Ok(Some(structure));
        }
        cache.lock().cached = None;

        let window =
            if is_memory_short { 1 } else { (MAX_CACHED_ATOMS / atoms.max(MIN_ATOMS_PER_MODEL)).max(1) as i32 };
        let place = model.rem_euclid(window);
        let around = model.saturating_sub(place)..=model.saturating_add(window - 1 - place);
        // A damaged model must not take its neighbours with it.
        let block = self.block_of_sites(input, Some(around)).or_else(|error| {
            cache.lock().is_memory_short |= error.is_stopped() && input.progress.check().is_ok();
            input.seek(start)?;
            self.block_of_sites(input, Some(model..=model))
        });
        let Some(block) = block?.map(Arc::new) else { return Ok(None) };
        if window > 1 {
            // The models are only worth keeping if they leave as much again for other work.
            let has_room = memory::claim(block.bytes()).is_ok();
            let mut cache = cache.lock();
            cache.is_memory_short |= !has_room;
            cache.cached = has_room.then(|| CachedBlock { start, file_size, block: Arc::clone(&block) });
        }
        mmcif::numbered_model(&block, model, input)
    }

    fn block_of_sites(self, input: &mut Scanner, wanted: ModelRange) -> Result<Option<DataBlock>> {
        loop {
            match self.block(input, wanted.clone())? {
                Some(DataBlock { sites: None, .. }) => {}
                block => return Ok(block),
            }
        }
    }
}
