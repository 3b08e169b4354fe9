//! GROMACS's TPR files and HOOMD-blue's GSD files, from their sources and specifications.

use glam::Vec3;

use super::{EDGE, GROMACS_BOX, TITLE, nanometres};

/// The versions of TPR that GROMACS 2016 and 2026 write.
pub const TPR_2016: i32 = 110;
pub const TPR_2026: i32 = 138;
/// The place of rigid water among the interaction functions.
const SETTLE: i32 = 64;

struct TprWriter {
    bytes: Vec<u8>,
    is_double: bool,
    is_packed: bool,
}

impl TprWriter {
    fn integers(&mut self, values: &[i32]) {
        self.bytes.extend(values.iter().flat_map(|value| value.to_be_bytes()));
    }

    fn reals(&mut self, values: &[f32]) {
        match self.is_double {
            true => self.bytes.extend(values.iter().flat_map(|&value| f64::from(value).to_be_bytes())),
            false => self.bytes.extend(values.iter().flat_map(|value| value.to_be_bytes())),
        }
    }

    /// A value that has so many bytes in memory.
    fn small(&mut self, value: u8, bytes: usize) {
        self.bytes.extend(&u32::from(value).to_be_bytes()[if self.is_packed { 4 - bytes } else { 0 }..]);
    }

    fn string(&mut self, text: &str) {
        let length = text.len() as i32;
        self.integers(&[if self.is_packed { 0 } else { length + 1 }, length]);
        self.bytes.extend(text.bytes());
        self.bytes.extend(vec![0; if self.is_packed { 0 } else { text.len().wrapping_neg() % 4 }]);
    }

    /// One type of molecule, and one block of it.
    fn waters(&mut self, molecules: i32, is_old: bool) {
        let names = [TITLE, "SOL", "OW", "HW1", "HW2"];
        self.integers(&[names.len() as i32]);
        names.iter().for_each(|name| self.string(name));
        // The title, two types of atom, and one set of parameters.
        self.integers(&[0, 2, 1, SETTLE]);
        self.bytes.extend(12f64.to_be_bytes());
        self.reals(&[0.5, 0.096, 0.152]);

        // One type of molecule, with its name, three atoms and a residue.
        self.integers(&[1, 1, 3, 1]);
        for (mass, charge, number) in [(15.999, -0.8, 8), (1.008, 0.4, 1), (1.008, 0.4, 1)] {
            self.reals(&[mass, charge, mass, charge]);
            self.small(0, 2);
            self.small(0, 2);
            self.integers(&[0, 0, number]);
        }
        // The names of the atoms and of their types in two states, and the residue's name and number.
        self.integers(&[2, 3, 4, 2, 3, 3, 2, 3, 3, 1, 1]);
        self.small(b' ', 1);
        for function in 0..if is_old { 91 } else { 95 } {
            self.integers(if function == SETTLE { &[4, 0, 0, 1, 2] } else { &[0] });
        }
        let charge_groups = [1, 0, 3];
        let exclusions = [3, 0, 0, 0, 0, 0];
        let blocks = [1, 0, molecules, 3, 0, 0];
        self.integers(&[&charge_groups[..], &exclusions, &blocks, &[3 * molecules]].concat());
        self.small(0, 1);
        // There are no atom types, correction maps or groups.
        self.integers(&vec![0; if is_old { 24 } else { 25 }]);
    }
}

/// Rigid waters, laid out as GROMACS 2016 does it or else as GROMACS 2026 does.
pub fn tpr(frame: &[Vec3], version: i32, is_double: bool) -> Vec<u8> {
    let is_old = version <= TPR_2016;
    let mut file = TprWriter { bytes: Vec::new(), is_double, is_packed: false };
    file.string("VERSION test");
    file.integers(&[if is_double { 8 } else { 4 }, version, if is_old { 26 } else { 29 }]);
    file.string("release");
    file.integers(&[frame.len() as i32, 0, 0]);
    file.reals(&[0.0]);
    // It has parameters, a topology, positions and a box, but no velocities or forces.
    file.integers(&[1, 1, 1, 0, 0, 1]);

    let mut body = TprWriter { bytes: Vec::new(), is_double, is_packed: !is_old };
    body.reals(&GROMACS_BOX.repeat(3));
    body.waters(frame.len() as i32 / 3, is_old);
    body.reals(&nanometres(frame));
    body.integers(&[0; 8]);
    file.bytes.extend((body.bytes.len() as u64).to_be_bytes().iter().filter(|_| !is_old));
    [file.bytes, body.bytes].concat()
}

/// A matrix of numbers in a frame of a GSD file.
#[derive(Clone)]
pub struct Chunk {
    name: &'static str,
    type_code: u8,
    rows: usize,
    columns: usize,
    bytes: Vec<u8>,
}

impl Chunk {
    pub fn integers(name: &'static str, columns: usize, values: &[u32]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { name, type_code: 3, rows: values.len() / columns, columns, bytes }
    }

    pub fn reals(name: &'static str, columns: usize, values: &[f32]) -> Self {
        Self { type_code: 9, ..Self::integers(name, columns, bytemuck::cast_slice(values)) }
    }

    pub fn doubles(name: &'static str, columns: usize, values: &[f64]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { name, type_code: 10, rows: values.len() / columns, columns, bytes }
    }

    pub fn texts(name: &'static str, texts: &[&str]) -> Self {
        let columns = texts.iter().map(|text| text.len() + 1).max().unwrap();
        let bytes = texts.iter().flat_map(|text| format!("{text:\0<columns$}").into_bytes()).collect();
        Self { name, type_code: 5, rows: texts.len(), columns, bytes }
    }
}

/// Version 2, with the room for names and for an index that a new file has, so that more frames only add to its end.
pub fn gsd(frames: &[Vec<Chunk>]) -> Vec<u8> {
    const HEADER_BYTES: usize = 256;
    const INDEX_SLOTS: usize = 32;
    const NAME_SLOTS: usize = 5;
    const NAMES_OFFSET: usize = HEADER_BYTES + 32 * INDEX_SLOTS;
    const DATA_OFFSET: usize = NAMES_OFFSET + 64 * NAME_SLOTS;
    let longs = |values: &[usize]| values.iter().flat_map(|&value| (value as u64).to_le_bytes()).collect::<Vec<_>>();
    let mut names: Vec<&str> = Vec::new();
    let mut index = Vec::new();
    let mut data: Vec<u8> = Vec::new();
    for (frame, chunks) in frames.iter().enumerate() {
        for chunk in chunks {
            names.extend((!names.contains(&chunk.name)).then_some(chunk.name));
            let name = names.iter().position(|&name| name == chunk.name).unwrap();
            index.extend(longs(&[frame, chunk.rows, DATA_OFFSET + data.len()]));
            index.extend((chunk.columns as u32).to_le_bytes());
            index.extend([name as u8, 0, chunk.type_code, 0]);
            data.extend(&chunk.bytes);
        }
    }
    let mut bytes = longs(&[0x65DF_65DF_65DF_65DF, HEADER_BYTES, INDEX_SLOTS, NAMES_OFFSET, NAME_SLOTS]);
    bytes.extend([1u32 << 16 | 4, 2 << 16].map(u32::to_le_bytes).concat());
    bytes.extend(format!("{:\0<64}hoomd", "test").bytes());
    for (offset, part) in [(HEADER_BYTES, index), (NAMES_OFFSET, names.join("\0").into_bytes()), (DATA_OFFSET, data)] {
        assert!(bytes.len() <= offset);
        bytes.resize(offset, 0);
        bytes.extend(part);
    }
    bytes
}

/// Waters, of which later frames have only the positions.
pub fn gsd_of_waters(frames: &[Vec<Vec3>]) -> Vec<u8> {
    let atoms = frames[0].len() as u32;
    let types: Vec<u32> = (0..atoms).map(|atom| (atom % 3).min(1)).collect();
    let bonds: Vec<u32> = (0..atoms).filter(|atom| atom % 3 > 0).flat_map(|atom| [atom - atom % 3, atom]).collect();
    let positions = |frame: &Vec<Vec3>| vec![Chunk::reals("particles/position", 3, bytemuck::cast_slice(frame))];
    let mut chunks: Vec<_> = frames.iter().map(positions).collect();
    chunks[0].extend([
        Chunk::doubles("configuration/box", 1, &[EDGE, EDGE, EDGE, 0.0, 0.0, 0.0].map(f64::from)),
        Chunk::integers("particles/N", 1, &[atoms]),
        Chunk::texts("particles/types", &["O", "H"]),
        Chunk::integers("particles/typeid", 1, &types),
        Chunk::integers("bonds/N", 1, &[atoms / 3 * 2]),
        Chunk::integers("bonds/group", 2, &bonds),
    ]);
    gsd(&chunks)
}
