//! The chunks of HOOMD's schema that are read, and their values in one frame.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;

use super::index::{Chunk, ChunkIndex, until_zero};
use crate::formats::reading::{Result, Scanner, fail};
use crate::model::printable;
use crate::progress::memory::{self, TryCollect, bytes_of};

/// The most types of particle.
const MAX_TYPES: usize = u16::MAX as usize;

#[derive(Clone, Copy)]
enum Shape {
    /// Integers or reals in so many columns.
    Integers(usize),
    Reals(usize),
    Vectors,
    /// Numbers that need double precision, such as a step or a count.
    Exact,
    /// A text in each row.
    Texts,
}

/// That of the chunk of some name, if it is read.
fn shape(name: &str, chunk: &Chunk) -> Option<Shape> {
    Some(match name {
        "configuration/step" | "configuration/dimensions" | "configuration/box" => Shape::Exact,
        "particles/N" | "bonds/N" | "constraints/N" => Shape::Exact,
        "particles/types" | "particles/type_shapes" => Shape::Texts,
        "particles/typeid" | "particles/body" => Shape::Integers(1),
        "particles/mass" | "particles/charge" | "particles/diameter" => Shape::Reals(1),
        "particles/position" => Shape::Vectors,
        "particles/velocity" => Shape::Reals(3),
        "particles/image" => Shape::Integers(3),
        "bonds/group" | "constraints/group" => Shape::Integers(2),
        _ if name.starts_with("log/") && chunk.rows == 1 && chunk.columns == 1 => Shape::Exact,
        _ => return None,
    })
}

enum Field {
    Integers(Vec<i32>),
    Reals(Vec<f32>),
    Vectors(Vec<Vec3>),
    Exact(Vec<f64>),
    Texts(Vec<String>),
}

/// Chunks that have been read, by their names.
#[derive(Clone, Default)]
pub struct Fields(HashMap<String, Arc<Field>>);

impl Fields {
    /// Reads those chunks that are wanted, in the order of the file.
    pub fn read(
        &mut self,
        input: &mut Scanner,
        index: &ChunkIndex,
        chunks: &[Chunk],
        is_wanted: impl Fn(&Chunk) -> bool,
    ) -> Result<()> {
        let mut chunks = chunks.iter().filter(|chunk| is_wanted(chunk)).try_collect_vec()?;
        chunks.sort_by_key(|chunk| chunk.offset);
        for chunk in chunks {
            let name = &index.names[chunk.name];
            if let Some(shape) = shape(name, chunk).filter(|_| !self.0.contains_key(name)) {
                self.0.insert(name.clone(), Arc::new(field(input, name, chunk, shape)?));
            }
        }
        Ok(())
    }

    /// Takes what it lacks from frame 0. A value for each particle or bond is taken only if there are as many of those.
    pub fn inherit(&mut self, first: &Self) {
        let is_shared = |field: &Field| matches!(field, Field::Exact(_) | Field::Texts(_));
        for (name, field) in first.0.iter().filter(|(_, field)| is_shared(field)) {
            self.0.entry(name.clone()).or_insert_with(|| Arc::clone(field));
        }
        for (name, field) in &first.0 {
            let group = name.split('/').next().unwrap_or_default();
            if self.count(group) == first.count(group) {
                self.0.entry(name.clone()).or_insert_with(|| Arc::clone(field));
            }
        }
    }

    /// Those of some names.
    pub fn only(&self, names: &[&str]) -> Self {
        Self(names.iter().filter_map(|&name| Some((name.to_owned(), Arc::clone(self.0.get(name)?)))).collect())
    }

    /// Whether both have the very same chunks, as frames do that take them from frame 0.
    pub fn is(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().all(|(name, own)| other.0.get(name).is_some_and(|field| Arc::ptr_eq(own, field)))
    }

    /// How many `particles`, `bonds` or `constraints` there are.
    pub fn count(&self, group: &str) -> usize {
        self.exact(&format!("{group}/N")).first().map_or(0, |&count| count as usize)
    }

    /// These four are empty where the frame has no such chunk.
    pub fn exact(&self, name: &str) -> &[f64] {
        if let Some(Field::Exact(values)) = self.get(name) { values } else { &[] }
    }

    pub fn texts(&self, name: &str) -> &[String] {
        if let Some(Field::Texts(values)) = self.get(name) { values } else { &[] }
    }

    pub fn integers(&self, name: &str) -> &[i32] {
        if let Some(Field::Integers(values)) = self.get(name) { values } else { &[] }
    }

    pub fn reals(&self, name: &str) -> &[f32] {
        if let Some(Field::Reals(values)) = self.get(name) { values } else { &[] }
    }

    /// Those of a chunk, without a copy unless later frames share them.
    pub fn take_vectors(&mut self, name: &str) -> Result<Vec<Vec3>> {
        let Some(mut field) = self.0.remove(name) else { return Ok(Vec::new()) };
        if let Some(Field::Vectors(vectors)) = Arc::get_mut(&mut field) {
            return Ok(std::mem::take(vectors));
        }
        Ok(if let Field::Vectors(vectors) = &*field { memory::cloned(vectors)? } else { Vec::new() })
    }

    /// Fails unless each chunk has a row for each particle or bond.
    pub fn check_rows(&self, index: &ChunkIndex, chunks: &[Chunk]) -> Result<()> {
        for chunk in chunks {
            let name = &index.names[chunk.name];
            if let Some(Shape::Integers(_) | Shape::Reals(_) | Shape::Vectors) = shape(name, chunk) {
                let group = name.split('/').next().unwrap_or_default();
                if chunk.rows != self.count(group) {
                    fail!("{name} has {} rows, but there are {} {group}", chunk.rows, self.count(group));
                }
            }
        }
        Ok(())
    }

    /// The bytes that they have allocated.
    pub fn bytes(&self) -> usize {
        let bytes = |field: &Arc<Field>| match &**field {
            Field::Integers(values) => bytes_of(values),
            Field::Reals(values) => bytes_of(values),
            Field::Vectors(values) => bytes_of(values),
            Field::Exact(values) => bytes_of(values),
            Field::Texts(values) => bytes_of(values),
        };
        self.0.values().map(bytes).sum()
    }

    fn get(&self, name: &str) -> Option<&Field> {
        self.0.get(name).map(|field| &**field)
    }
}

fn field(input: &mut Scanner, name: &str, chunk: &Chunk, shape: Shape) -> Result<Field> {
    let columns = match shape {
        Shape::Integers(columns) | Shape::Reals(columns) => columns,
        Shape::Vectors => 3,
        Shape::Exact | Shape::Texts => chunk.columns,
    };
    if columns != chunk.columns {
        fail!("{name} has {} columns, and should have {columns}", chunk.columns);
    }
    Ok(match shape {
        Shape::Texts if chunk.rows > MAX_TYPES => fail!("there are more than {MAX_TYPES} types"),
        Shape::Integers(_) => Field::Integers(chunk.values(input, |value| value as i32)?),
        Shape::Reals(_) => Field::Reals(chunk.values(input, |value| value as f32)?),
        Shape::Vectors => Field::Vectors(chunk.vectors(input)?),
        Shape::Exact => Field::Exact(chunk.values(input, |value| value)?),
        Shape::Texts => {
            let letters = chunk.values(input, |value| value as i32 as u8)?;
            Field::Texts(letters.chunks(chunk.columns).map(|row| printable(until_zero(row))).try_collect_vec()?)
        }
    })
}
