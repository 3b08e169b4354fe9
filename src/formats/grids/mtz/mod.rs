//! CCP4's MTZ files of reflections, which open as the maps of their amplitudes and phases.

mod header;
mod sections;
mod synthesis;

use glam::Vec3;

use self::header::{MtzColumn, MtzHeader};
use self::synthesis::Reflection;
use crate::formats::format::{Descriptor, Format};
use crate::formats::reading::{MapRecord, Result, Scanner, fail};
use crate::model::MapKind;
use crate::progress::memory::TryGrow;

impl Format {
    /// Reflections with phases.
    pub const MTZ: Self = Self(&Descriptor {
        name: "mtz",
        description: "MTZ map coefficients",
        extensions: &["mtz"],
        detect: |start| start.bytes.starts_with(MAGIC),
        is_text: false,
        map: Some(read),
        ..Descriptor::DEFAULT
    });
}

const MAGIC: &[u8] = b"MTZ ";
/// The words of four bytes before the reflections.
const PREAMBLE_WORDS: usize = 20;
/// The byte of the machine stamp whose upper half tells the format of reals, and its value for big-endian ones.
const STAMP_BYTE: usize = 8;
const BIG_ENDIAN: u8 = 1;
/// A greater amplitude is damage, and sums of it would not stay finite.
const MAX_AMPLITUDE: f32 = 1e15;

/// The labels of amplitudes and phases, best first: Refmac's and Servalcat's, Phenix's and BUSTER's, and those of
/// density modification.
const DENSITY_LABELS: [[&str; 2]; 6] = [
    ["FWT", "PHWT"],
    ["2FOFCWT", "PH2FOFCWT"],
    ["2FOFCWT_no_fill", "PH2FOFCWT_no_fill"],
    ["2FOFCWT_iso-fill", "PH2FOFCWT_iso-fill"],
    ["FDM", "PHIDM"],
    ["parrot.F_phi.F", "parrot.F_phi.phi"],
];
const DIFFERENCE_LABELS: [[&str; 2]; 3] = [["DELFWT", "PHDELWT"], ["DELFWT", "DELPHWT"], ["FOFCWT", "PHFOFCWT"]];

/// The columns of one map.
#[derive(Clone, Copy)]
struct Coefficients {
    amplitude: usize,
    phase: usize,
    /// A figure of merit.
    weight: Option<usize>,
    /// None if the labels are of no known pair.
    kind: Option<MapKind>,
}

impl Coefficients {
    /// Those of the best map and of the difference map, as far as there are any.
    fn all(columns: &[MtzColumn]) -> Vec<Self> {
        let find = |label: &str| columns.iter().position(|column| column.label.eq_ignore_ascii_case(label));
        let labelled = |pairs: &[[&str; 2]], kind| {
            pairs.iter().find_map(|[amplitude, phase]| {
                Some(Self { amplitude: find(amplitude)?, phase: find(phase)?, weight: None, kind: Some(kind) })
            })
        };
        let difference = labelled(&DIFFERENCE_LABELS, MapKind::Difference);
        let first_phases = || {
            let is_free = |column: usize| difference.is_none_or(|taken| taken.phase != column);
            let phase = (0..columns.len()).find(|&column| columns[column].kind == b'P' && is_free(column))?;
            let amplitude = columns[..phase].iter().rposition(|column| column.kind == b'F')?;
            let weight = Some(phase + 1).filter(|&next| columns.get(next).is_some_and(|column| column.kind == b'W'));
            Some(Self { amplitude, phase, weight, kind: None })
        };
        labelled(&DENSITY_LABELS, MapKind::Density).or_else(first_phases).into_iter().chain(difference).collect()
    }

    fn name_suffix(self) -> &'static str {
        if self.kind == Some(MapKind::Difference) { "_diff" } else { "" }
    }

    /// The rows of the table that have all of them.
    fn reflections(self, table: &[f32], header: &MtzHeader) -> Result<Vec<Reflection>> {
        let mut reflections = Vec::new();
        for row in table.chunks_exact(header.columns.len()) {
            let value =
                |column: usize| Some(row[column]).filter(|&value| !value.is_nan() && Some(value) != header.missing);
            let weight = self.weight.map_or(Some(1.0), value);
            let (Some(amplitude), Some(phase), Some(weight)) = (value(self.amplitude), value(self.phase), weight)
            else {
                continue;
            };
            let index = Vec3::from_slice(row);
            let amplitude = amplitude * weight;
            if !(index.fract() == Vec3::ZERO && amplitude.abs() < MAX_AMPLITUDE && phase.is_finite()) {
                fail!("the reflection {index} is damaged");
            }
            if index != Vec3::ZERO {
                reflections.try_push(Reflection { index, amplitude, phase: phase.to_radians() })?;
            }
        }
        Ok(reflections)
    }
}

/// Reads all that lies before the header.
fn read_table(input: &mut Scanner) -> Result<Vec<f32>> {
    let preamble: [u8; 4 * PREAMBLE_WORDS] = input.array()?;
    if !preamble.starts_with(MAGIC) {
        fail!("this is no MTZ file: it does not begin with \"MTZ \"");
    }
    let is_big_endian = preamble[STAMP_BYTE] >> 4 == BIG_ENDIAN;
    let word = |bytes: [u8; 4]| if is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
    // Words are counted from 1. A file of over 8 GB has -1 here.
    let header_word = word(preamble.as_chunks().0[1]) as i32;
    let Ok(words) = usize::try_from(header_word.saturating_sub(1 + PREAMBLE_WORDS as i32)) else {
        fail!("the header's position is damaged, or the file is over 8 GB");
    };
    input.values(words, |bytes| f32::from_bits(word(bytes))).map_err(|error| error.and("its header is missing"))
}

fn read(input: &mut Scanner, index: usize) -> Result<MapRecord> {
    let table = read_table(input)?;
    let header = MtzHeader::read(input)?;
    let Some(table) = table.get(..header.reflections.saturating_mul(header.columns.len())) else {
        fail!("the header promises {} reflections, and the file holds fewer", header.reflections);
    };
    let labels = |columns: &mut dyn Iterator<Item = usize>| {
        columns.map(|column| &*header.columns[column].label).collect::<Vec<_>>().join(", ")
    };
    let all = Coefficients::all(&header.columns);
    if all.is_empty() {
        let lacking = if header.columns.iter().any(|column| column.kind == b'P') { "amplitudes" } else { "phases" };
        let columns = labels(&mut (0..header.columns.len()));
        fail!("it has no {lacking}, only {columns:.200}; a map needs the file that a refinement has written");
    }
    let Some(&chosen) = all.get(index) else { fail!("it no longer has the coefficients of this map") };
    let used = labels(&mut [chosen.amplitude, chosen.phase].into_iter().chain(chosen.weight));
    if chosen.kind.is_none() {
        input.warnings.push(format!("it has no 2Fo−Fc coefficients, so the map is that of {used}"));
    }
    let cell = header.cell_of(chosen.amplitude)?;
    let reflections = chosen.reflections(table, &header)?;
    if reflections.is_empty() {
        fail!("no reflection has a value for each of {used}");
    }
    let map = synthesis::map(&reflections, cell, &header.operators(cell)?, input.progress)?;
    let map = if let Some(kind) = chosen.kind { map.with_kind(kind) } else { map };
    let name_suffixes = all.into_iter().map(|coefficients| coefficients.name_suffix().into()).collect();
    Ok(MapRecord { name_suffixes, ..map.into() })
}
