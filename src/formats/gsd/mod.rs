//! HOOMD-blue's trajectories. A frame holds only the chunks that differ from those of frame 0, or from their defaults.

mod fields;
mod index;
mod particles;
mod topology;

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::format::{AtomReader, Descriptor, Format, RecordReader};
use super::reading::{NativeUnits, Result, Scanner};
use super::rewrites::rewritten;
use crate::model::Structure;
use fields::Fields;
use index::{Chunk, ChunkIndex};
use topology::TopologyCache;

impl Format {
    /// A GSD file in HOOMD-blue's schema.
    pub const GSD: Self = Self(&Descriptor {
        name: "gsd",
        description: "HOOMD-blue trajectory",
        extensions: &["gsd"],
        detect: |start| start.bytes.starts_with(&index::MAGIC),
        atoms: Some(AtomReader::Stateful(|| Box::new(GsdReader::default()))),
        is_text: false,
        reads_on_one_core: true,
        // Its index is updated in place, and may lie anywhere. So the reader tells a rewritten file.
        updated_bytes: u64::MAX,
        ..Descriptor::DEFAULT
    });
}

#[derive(Default)]
struct GsdReader {
    index: Mutex<Option<Arc<ChunkIndex>>>,
    /// Those chunks of frame 0 that later frames have needed, and its counts.
    inherited: Mutex<Fields>,
    topology: TopologyCache,
}

impl GsdReader {
    /// It is read again when the file has grown.
    fn index(&self, input: &mut Scanner) -> Result<Arc<ChunkIndex>> {
        let known = self.index.lock().clone();
        if let Some(index) = known {
            if index.is_stale(input)? {
                return Err(rewritten());
            } else if index.file_size == input.file_size() {
                return Ok(index);
            }
        }
        let index = Arc::new(ChunkIndex::read(input)?);
        *self.index.lock() = Some(Arc::clone(&index));
        Ok(index)
    }

    fn fields(&self, input: &mut Scanner, index: &ChunkIndex, chunks: &[Chunk]) -> Result<Fields> {
        let mut first = Fields::default();
        let first_chunks = index.frame(0).filter(|_| input.frame > 0).unwrap_or_default();
        if !first_chunks.is_empty() {
            let is_count = |chunk: &Chunk| index.names[chunk.name].ends_with("/N");
            let own: HashSet<usize> = chunks.iter().map(|chunk| chunk.name).collect();
            let is_lacking = |chunk: &Chunk| !own.contains(&chunk.name);
            first = self.inherited.lock().clone();
            first.read(input, index, first_chunks, |chunk| is_count(chunk) || is_lacking(chunk))?;
            first.check_rows(index, first_chunks)?;
            self.inherited.lock().clone_from(&first);
        }
        let mut fields = Fields::default();
        fields.read(input, index, chunks, |_| true)?;
        fields.inherit(&first);
        fields.check_rows(index, chunks).map(|()| fields)
    }
}

impl RecordReader for GsdReader {
    fn read(&self, input: &mut Scanner) -> Result<Option<Structure>> {
        input.native_units = Some(NativeUnits::default());
        let index = self.index(input)?;
        let Some(chunks) = index.frame(input.frame) else { return Ok(None) };
        let mut structure = Structure::default();
        if !input.skimming {
            let mut fields = self.fields(input, &index, chunks)?;
            structure = particles::structure(&mut fields, &index.names, &self.topology, input)?;
        }
        // A frame is whole if its last chunk is.
        if let Some(end) = chunks.iter().map(Chunk::end).max() {
            input.jump(end)?;
        }
        Ok(Some(structure))
    }

    fn bytes(&self) -> usize {
        self.index.lock().as_deref().map_or(0, ChunkIndex::bytes)
            + self.inherited.lock().bytes()
            + self.topology.bytes()
    }
}
