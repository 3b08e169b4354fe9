//! Colourings to a colour for each atom, and to legends.

use std::ops::Range;

use super::palette::{self, category};
use super::{Colour, ColourMap, Colouring, File, Key, Legend, Scheme};
use crate::analysis;
use crate::model::{Element, Secondary, Structure, Values};
use crate::shapes::ColourSource;

/// The colour of each atom.
pub(super) type Inks<'a> = Box<dyn Fn(usize) -> ColourSource + Sync + 'a>;

/// For what a colouring has nothing to say about.
const NEUTRAL: Colour = Colour::hex(0xb4b9c0);
/// A legend names no more colours than there are for categories.
const MAX_SWATCHES: usize = 13;
/// The colours of [`Scheme::Distance`].
pub(super) const DISTANCE_MAP: ColourMap = ColourMap::BlueWhiteRed;
/// The lowest pLDDT of each of AlphaFold's bands, with its name and colour.
const CONFIDENCE: [(f64, &str, Colour); 4] = [
    (90.0, "Very high (> 90)", Colour::hex(0x0053d6)),
    (70.0, "High (70 to 90)", Colour::hex(0x65cbf3)),
    (50.0, "Low (50 to 70)", Colour::hex(0xffdb13)),
    (f64::MIN, "Very low (< 50)", Colour::hex(0xff7d45)),
];
const RESIDUES: [(&str, &str, Colour); 9] = [
    ("Apolar", "ALA VAL LEU ILE MET MSE PHE TRP PRO GLY", Colour::hex(0xe8dcb8)),
    ("Polar", "SER THR ASN GLN TYR CYS CYX HIS HID HIE HSD HSE", Colour::hex(0x009e73)),
    ("Acidic", "ASP GLU", Colour::hex(0xd55e00)),
    ("Basic", "LYS ARG HIP HSP", Colour::hex(0x2f80c0)),
    ("Adenine", "A DA RA ADE DA3 DA5", Colour::hex(0xe69f00)),
    ("Cytosine", "C DC RC CYT DC3 DC5", Colour::hex(0xf0e442)),
    ("Guanine", "G DG RG GUA DG3 DG5", Colour::hex(0xcc79a7)),
    ("Thymine", "T DT THY DT3 DT5", Colour::hex(0x56b4e9)),
    ("Uracil", "U RU URA", Colour::hex(0x7f7fe0)),
];

/// The values of a numeric column, or of `x`, `y` or `z`.
pub(super) fn numbers<'a>(structure: &'a Structure, name: &str) -> Option<Box<dyn Fn(usize) -> f32 + Sync + 'a>> {
    match (structure.column(name).map(|column| &column.values), ["x", "y", "z"].iter().position(|&axis| axis == name)) {
        (Some(Values::Real(values)), _) => Some(Box::new(|atom| values[atom])),
        (Some(Values::Integer(values)), _) => Some(Box::new(|atom| values[atom] as f32)),
        (None, Some(axis)) => Some(Box::new(move |atom| structure.positions[atom][axis])),
        _ => None,
    }
}

pub(super) fn inks<'a>(colouring: &Colouring, structure: &'a Structure, file: &File) -> Inks<'a> {
    match *colouring {
        Colouring::Uniform(colour) => Box::new(move |_| ColourSource::Rgb(colour.0)),
        Colouring::Carbons(colour) => by_element(structure, file, colour),
        Colouring::Scheme(scheme) => by_scheme(scheme, structure, file),
        Colouring::Column { ref name, map, range } => {
            if let Some(Values::Text(labels)) = structure.column(name).map(|column| &column.values) {
                return Box::new(|atom| ColourSource::Rgb(category(labels.codes()[atom]).0));
            }
            let Some(value) = numbers(structure, name) else { return Box::new(|_| ColourSource::Rgb(NEUTRAL.0)) };
            let (colours, [low, high]) = (map.colours(), range.unwrap_or([0.0, 1.0]));
            Box::new(move |atom| match value(atom) {
                value if value.is_nan() => ColourSource::Rgb(NEUTRAL.0),
                value => ColourSource::Rgb(colours[usize::from(((value - low) / (high - low) * 255.0 + 0.5) as u8)].0),
            })
        }
    }
}

fn by_element<'a>(structure: &'a Structure, file: &File, carbon: Colour) -> Inks<'a> {
    let own = |element| if element == Element::C { carbon } else { palette::element(element) };
    let elements: Vec<_> = Element::all().map(own).collect();
    let mut types = vec![None; file.types.keys().next_back().map_or(0, |&last| usize::from(last) + 1)];
    file.types.iter().for_each(|(&number, kind)| types[usize::from(number)] = kind.colour);
    Box::new(move |atom| {
        let (element, number) = (structure.elements[atom], structure.numeric_type(atom));
        let stated = number.and_then(|number| *types.get(number as usize)?);
        let unknown = number.filter(|_| element == Element::X).map(palette::numeric_type);
        ColourSource::Rgb(stated.or(unknown).unwrap_or(elements[element.index()]).0)
    })
}

fn by_scheme<'a>(scheme: Scheme, structure: &'a Structure, file: &File) -> Inks<'a> {
    let elements = by_element(structure, file, palette::element(Element::C));
    let residues = |colour: &dyn Fn(usize) -> Option<Colour>| {
        let runs =
            (0..structure.residue_count()).map(|residue| Some((structure.residue_atoms(residue), colour(residue)?)));
        runs.flatten().collect::<Vec<_>>()
    };
    let chunks = structure.chunks.iter();
    let runs: Vec<(Range<u32>, Colour)> = match scheme {
        Scheme::Element => return elements,
        Scheme::Copy => return Box::new(|_| ColourSource::ByCopy),
        Scheme::Distance => return Box::new(|_| ColourSource::ByDistance),
        Scheme::Confidence => {
            let Some(value) = numbers(structure, "b_factor") else { return elements };
            // ESMFold gives it from 0 to 1.
            let scale = if (0..structure.len()).all(|atom| value(atom) <= 1.0) { 100.0 } else { 1.0 };
            let band = move |atom| CONFIDENCE.iter().find(|band| f64::from(value(atom)) * scale > band.0);
            return Box::new(move |atom| ColourSource::Rgb(band(atom).map_or(NEUTRAL, |band| band.2).0));
        }
        Scheme::Chain => structure.chain_runs().map(|(atoms, chain)| (atoms, category(chain))).collect(),
        Scheme::Chunk => chunks.zip(0..).map(|(chunk, place)| (chunk.atoms.clone(), category(place))).collect(),
        Scheme::Part => chunks.filter_map(|chunk| Some((chunk.atoms.clone(), Colour(chunk.color?)))).collect(),
        Scheme::Residue => {
            let names = &structure.residues.names;
            let colours: Vec<_> =
                names.table().iter().zip(0..).map(|(name, code)| residue_swatch(name, code).1).collect();
            residues(&|residue| Some(colours[names.codes()[residue] as usize]))
        }
        Scheme::Structure => {
            let (secondary, polymer) = (analysis::secondary_structure(structure), is_polymer(structure));
            residues(&|residue| {
                polymer[residue].then(|| match secondary[residue] {
                    Secondary::Helix => category(0),
                    Secondary::Strand => category(1),
                    Secondary::Loop => Colour::hex(0xd4d8de),
                })
            })
        }
        Scheme::Position => along_chains(structure),
    };
    let mut colours = vec![None; structure.len()];
    runs.into_iter().for_each(|(run, colour)| colours[run.start as usize..run.end as usize].fill(Some(colour)));
    Box::new(move |atom| colours[atom].map_or_else(|| elements(atom), |colour| ColourSource::Rgb(colour.0)))
}

/// The kind of a residue and its colour. One that is no amino acid or nucleotide is a kind of its own.
fn residue_swatch(name: &str, code: u32) -> (String, Colour) {
    let kind = RESIDUES.iter().find(|kind| kind.1.split(' ').any(|known| known == name));
    kind.map_or((name.into(), category(code)), |kind| (kind.0.into(), kind.2))
}

fn is_polymer(structure: &Structure) -> Vec<bool> {
    use analysis::ResidueClass::{Nucleic, Protein};
    analysis::residue_classes(structure).into_iter().map(|class| matches!(class, Protein | Nucleic)).collect()
}

/// Each chain's polymer from one end of a rainbow to the other. Without a polymer, the atoms in their order.
fn along_chains(structure: &Structure) -> Vec<(Range<u32>, Colour)> {
    let (polymer, colours, mut runs) = (is_polymer(structure), ColourMap::Turbo.colours(), Vec::new());
    for (atoms, _) in structure.chain_runs() {
        let [first, end] =
            [atoms.start, atoms.end].map(|atom| structure.residues.starts.partition_point(|&start| start < atom));
        let steps: Vec<_> = if polymer.contains(&true) {
            (first..end).filter(|&residue| polymer[residue]).map(|residue| structure.residue_atoms(residue)).collect()
        } else {
            let length = atoms.len().div_ceil(256).max(1);
            atoms.clone().step_by(length).map(|start| start..atoms.end.min(start + length as u32)).collect()
        };
        let last = steps.len().max(2) - 1;
        runs.extend(steps.into_iter().enumerate().map(|(step, atoms)| (atoms, colours[step * 255 / last])));
    }
    runs
}

/// The key to a colouring, if it needs one. `distances` is the range of [`Scheme::Distance`].
pub(super) fn legend(colouring: &Colouring, structure: &Structure, distances: [f32; 2]) -> Option<Legend> {
    let (title, key) = match colouring {
        Colouring::Column { name, map, range } => match structure.column(name).map(|column| &column.values) {
            Some(Values::Text(labels)) => (
                &**name,
                Key::Swatches(labels.table().iter().cloned().zip((0..MAX_SWATCHES as u32).map(category)).collect()),
            ),
            _ => (&**name, Key::Ramp(*map, (*range)?)),
        },
        Colouring::Scheme(Scheme::Distance) => ("Distance (Å)", Key::Ramp(DISTANCE_MAP, distances)),
        Colouring::Scheme(Scheme::Confidence) => {
            ("pLDDT", Key::Swatches(CONFIDENCE.iter().map(|band| (band.1.into(), band.2)).collect()))
        }
        Colouring::Scheme(Scheme::Residue) => {
            let mut swatches = Vec::new();
            for swatch in
                structure.residues.names.table().iter().zip(0..).map(|(name, code)| residue_swatch(name, code))
            {
                swatches.extend((!swatches.contains(&swatch) && swatches.len() < MAX_SWATCHES).then_some(swatch));
            }
            ("Residues", Key::Swatches(swatches))
        }
        _ => return None,
    };
    Some(Legend { title: title.into(), key })
}
