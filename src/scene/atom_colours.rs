//! Colourings to a colour for each atom, and to legends.

use std::collections::BTreeMap;
use std::ops::Range;

use super::palette::{self, CATEGORIES, category};
use super::{ColourMap, Colouring, Field, LATTICE, Legend, LegendKey, ListedColours, Scheme, Tint};
use crate::analysis::{self, AminoAcid, LocalStructure, ResidueClass};
use crate::model::{AtomSet, Element, Labels, Secondary, Structure, Values};
use crate::parameter::Colour;
use crate::progress::{Stopped, memory};
use crate::shapes::ColourSource;

/// The colour of each atom.
type AtomColours<'a> = Box<dyn Fn(usize) -> ColourSource + Sync + 'a>;
/// The colours of numeric types.
type TypeColours = BTreeMap<u16, Colour>;

/// For what a colouring has nothing to say about.
const NEUTRAL: Colour = Colour::hex(0xb4b9c0);
/// A legend names no more colours than there are for categories.
const MAX_SWATCHES: usize = CATEGORIES as usize;
/// The colours of [`Scheme::Distance`].
pub(super) const DISTANCE_MAP: ColourMap = ColourMap::BlueWhiteRed;
/// The colour of a protein's loops, by secondary structure.
const LOOP: Colour = Colour::hex(0xd4d8de);

/// One of AlphaFold's bands of pLDDT.
struct ConfidenceBand {
    lowest: f64,
    name: &'static str,
    colour: Colour,
}

const CONFIDENCE: [ConfidenceBand; 4] = [
    ConfidenceBand { lowest: 90.0, name: "Very high (> 90)", colour: Colour::hex(0x0053d6) },
    ConfidenceBand { lowest: 70.0, name: "High (70 to 90)", colour: Colour::hex(0x65cbf3) },
    ConfidenceBand { lowest: 50.0, name: "Low (50 to 70)", colour: Colour::hex(0xffdb13) },
    ConfidenceBand { lowest: f64::MIN, name: "Very low (< 50)", colour: Colour::hex(0xff7d45) },
];

/// A kind of amino acid, or a base.
struct ResidueKind {
    name: &'static str,
    colour: Colour,
    /// The names of its residues, with spaces between.
    residues: &'static str,
}

const RESIDUES: [ResidueKind; 9] = [
    ResidueKind { name: "Apolar", colour: Colour::hex(0xe8dcb8), residues: "ALA VAL LEU ILE MET PHE TRP PRO GLY" },
    ResidueKind { name: "Polar", colour: Colour::hex(0x009e73), residues: "SER THR ASN GLN TYR CYS HIS" },
    ResidueKind { name: "Acidic", colour: Colour::hex(0xd55e00), residues: "ASP GLU" },
    ResidueKind { name: "Basic", colour: Colour::hex(0x2f80c0), residues: "LYS ARG HIP HSP HISH" },
    ResidueKind { name: "Adenine", colour: Colour::hex(0xe69f00), residues: "A DA RA ADE DA3 DA5" },
    ResidueKind { name: "Cytosine", colour: Colour::hex(0xf0e442), residues: "C DC RC CYT DC3 DC5" },
    ResidueKind { name: "Guanine", colour: Colour::hex(0xcc79a7), residues: "G DG RG GUA DG3 DG5" },
    ResidueKind { name: "Thymine", colour: Colour::hex(0x56b4e9), residues: "T DT THY DT3 DT5" },
    ResidueKind { name: "Uracil", colour: Colour::hex(0x7f7fe0), residues: "U RU URA" },
];

/// The values of a numeric column; or `x`, `y` or `z` in the shown unit, `count` or `resi`.
pub(super) fn numbers<'a>(structure: &'a Structure, name: &str) -> Option<Box<dyn Fn(usize) -> f32 + Sync + 'a>> {
    match (structure.column(name).map(|column| &column.values), ["x", "y", "z"].iter().position(|&axis| axis == name)) {
        (Some(Values::Real(values)), _) => Some(Box::new(|atom| values[atom])),
        (Some(Values::Integer(values)), _) => Some(Box::new(|atom| values[atom] as f32)),
        (None, Some(axis)) => {
            Some(Box::new(move |atom| structure.unit.shown(structure.positions[atom][axis].into()) as f32))
        }
        (None, None) if name == "count" => Some(Box::new(|atom| atom as f32)),
        (None, None) if name == "resi" => Some(Box::new(|atom| {
            structure.residue_of(atom as u32).map_or(f32::NAN, |residue| structure.residues.numbers[residue] as f32)
        })),
        _ => None,
    }
}

/// The colour of each atom of a structure.
pub(super) fn of<'a>(
    colouring: &Colouring,
    structure: &'a Structure,
    types: &TypeColours,
) -> Result<AtomColours<'a>, Stopped> {
    Ok(match *colouring {
        Colouring::Uniform(colour) => Box::new(move |_| ColourSource::Rgb(colour.0)),
        Colouring::Carbons(colour) => by_element(structure, types, colour),
        Colouring::Listed(ref listed) => as_listed(structure, listed, types),
        Colouring::Scheme(scheme) => by_scheme(scheme, structure, types)?,
        Colouring::Column { ref name, map, range } => by_column(structure, name, map, range.unwrap_or([0.0, 1.0])),
        Colouring::Field(ref colouring) if colouring.field == Field::Hydrophobicity => {
            let (map, range) = colouring.ramp();
            by_hydrophobicity(structure, ramp_colours(map, range))
        }
        // The values of the others do not follow from the structure alone.
        Colouring::Field(_) => Box::new(|_| ColourSource::Rgb(NEUTRAL.0)),
    })
}

fn as_listed<'a>(structure: &'a Structure, listed: &ListedColours, types: &TypeColours) -> AtomColours<'a> {
    let usual = by_element(structure, types, palette::element(Element::C));
    let elements: Vec<_> = Element::all().map(|element| listed.elements.get(element.symbol()).copied()).collect();
    let tints = listed.tints.clone();
    Box::new(move |atom| {
        let element = structure.elements[atom];
        let colour = match tints.get(structure.place(atom as u32)) {
            Some(&Tint::All(colour)) => Some(colour),
            Some(&Tint::Carbons(colour)) if element == Element::C => Some(colour),
            _ => elements[element.index()],
        };
        colour.map_or_else(|| usual(atom), |colour| ColourSource::Rgb(colour.0))
    })
}

fn by_column<'a>(structure: &'a Structure, name: &str, map: ColourMap, range: [f32; 2]) -> AtomColours<'a> {
    if let Some(Values::Text(labels)) = structure.column(name).map(|column| &column.values) {
        let colours = word_colours(name, labels);
        return Box::new(move |atom| ColourSource::Rgb(colours[labels.codes()[atom] as usize].0));
    }
    let Some(value) = numbers(structure, name) else { return Box::new(|_| ColourSource::Rgb(NEUTRAL.0)) };
    let colour = ramp_colours(map, range);
    Box::new(move |atom| colour(value(atom)))
}

/// The colour of each word of a column's table. Lattices have the hues that the field is used to.
fn word_colours(column: &str, labels: &Labels) -> Vec<Colour> {
    let lattice = |word: &str| LocalStructure::ALL.into_iter().find(|known| column == LATTICE && known.name() == word);
    let colour = |(word, code): (&String, u32)| match lattice(word) {
        Some(LocalStructure::Other) => Colour::hex(0xd4d8de),
        Some(LocalStructure::Fcc) => Colour::hex(0x3db88a),
        Some(LocalStructure::Hcp) => Colour::hex(0xe8603c),
        Some(LocalStructure::Bcc) => Colour::hex(0x4f8fe0),
        Some(LocalStructure::Ico) => Colour::hex(0xf0d442),
        None => category(code),
    };
    labels.table().iter().zip(0..).map(colour).collect()
}

/// The colour of each value, where NaN stands for none.
pub(super) fn ramp_colours(map: ColourMap, [low, high]: [f32; 2]) -> impl Fn(f32) -> ColourSource + Sync {
    let colours = map.colours();
    move |value| {
        let step = usize::from(((value - low) / (high - low) * 255.0 + 0.5) as u8);
        ColourSource::Rgb(if value.is_nan() { NEUTRAL } else { colours[step] }.0)
    }
}

fn by_hydrophobicity<'a>(
    structure: &'a Structure,
    colour: impl Fn(f32) -> ColourSource + Sync + 'a,
) -> AtomColours<'a> {
    let names = &structure.residues.names;
    let hydropathy = |name| AminoAcid::named(name).map_or(f32::NAN, |acid| acid.hydropathy);
    let values: Vec<_> = names.table().iter().map(|name| hydropathy(name)).collect();
    Box::new(move |atom| {
        colour(structure.residue_of(atom as u32).map_or(f32::NAN, |residue| values[names.codes()[residue] as usize]))
    })
}

fn by_element<'a>(structure: &'a Structure, type_colours: &TypeColours, carbon: Colour) -> AtomColours<'a> {
    let own = |element| if element == Element::C { carbon } else { palette::element(element) };
    let elements: Vec<_> = Element::all().map(own).collect();
    let mut types = vec![None; type_colours.keys().next_back().map_or(0, |&last| usize::from(last) + 1)];
    type_colours.iter().for_each(|(&number, &colour)| types[usize::from(number)] = Some(colour));
    Box::new(move |atom| {
        let element = structure.elements[atom];
        // Where the type has no say, it is not worth a cache miss.
        let number = if element == Element::X || !types.is_empty() { structure.numeric_type(atom) } else { None };
        let stated = number.and_then(|number| *types.get(number as usize)?);
        let unknown = number.filter(|_| element == Element::X).map(palette::numeric_type);
        ColourSource::Rgb(stated.or(unknown).unwrap_or(elements[element.index()]).0)
    })
}

fn by_scheme<'a>(scheme: Scheme, structure: &'a Structure, types: &TypeColours) -> Result<AtomColours<'a>, Stopped> {
    let elements = by_element(structure, types, palette::element(Element::C));
    let residues = |colour: &dyn Fn(usize) -> Option<Colour>| {
        let runs =
            (0..structure.residue_count()).map(|residue| Some((structure.residue_atoms(residue), colour(residue)?)));
        runs.flatten().collect::<Vec<_>>()
    };
    let chunks = structure.chunks.iter();
    let runs: Vec<(Range<u32>, Colour)> = match scheme {
        Scheme::Element => return Ok(elements),
        Scheme::Species => {
            let colours = palette::species(&structure.elements);
            return Ok(Box::new(move |atom| match structure.elements[atom] {
                Element::X => elements(atom),
                element => ColourSource::Rgb(colours[element.index()].0),
            }));
        }
        Scheme::Copy => return Ok(Box::new(|_| ColourSource::ByCopy)),
        Scheme::Distance => return Ok(Box::new(|_| ColourSource::ByDistance)),
        Scheme::Confidence => {
            let Some(band) = confidence_bands(structure) else { return Ok(elements) };
            return Ok(Box::new(move |atom| {
                ColourSource::Rgb(band(atom).map_or(NEUTRAL, |band| CONFIDENCE[band].colour).0)
            }));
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
            let secondary = analysis::secondary_structure(structure)?;
            let polymer = is_polymer(structure);
            residues(&|residue| {
                polymer[residue].then(|| match secondary[residue].three_state() {
                    Secondary::Helix => category(0),
                    Secondary::Strand => category(1),
                    _ => LOOP,
                })
            })
        }
        Scheme::Position => along_chains(structure),
    };
    let mut colours = memory::filled(None, structure.len())?;
    runs.into_iter().for_each(|(run, colour)| colours[run.start as usize..run.end as usize].fill(Some(colour)));
    Ok(Box::new(move |atom| colours[atom].map_or_else(|| elements(atom), |colour| ColourSource::Rgb(colour.0))))
}

/// The index of each atom's band of pLDDT, if the structure has B-factors.
fn confidence_bands(structure: &Structure) -> Option<impl Fn(usize) -> Option<usize> + Sync> {
    let value = numbers(structure, "b_factor")?;
    // ESMFold gives it from 0 to 1.
    let scale = if (0..structure.len()).all(|atom| value(atom) <= 1.0) { 100.0 } else { 1.0 };
    Some(move |atom| CONFIDENCE.iter().position(|band| f64::from(value(atom)) * scale > band.lowest))
}

/// The kind of a residue and its colour. One that is no amino acid or nucleotide is a kind of its own.
fn residue_swatch(name: &str, code: u32) -> (String, Colour) {
    let find = |name: &str| RESIDUES.iter().find(|kind| kind.residues.split(' ').any(|known| known == name));
    let kind = find(name).or_else(|| find(AminoAcid::named(name)?.name()));
    kind.map_or((name.into(), category(code)), |kind| (kind.name.into(), kind.colour))
}

fn is_polymer(structure: &Structure) -> Vec<bool> {
    analysis::residue_classes(structure).into_iter().map(|class| ResidueClass::POLYMERS.contains(&class)).collect()
}

/// Each chain's polymer from one end of a rainbow to the other. Without a polymer, the atoms in their order.
fn along_chains(structure: &Structure) -> Vec<(Range<u32>, Colour)> {
    let polymer = is_polymer(structure);
    let colours = ColourMap::Turbo.colours();
    let mut runs = Vec::new();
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

/// The key to a colouring, if it needs one. `coloured` gives the atoms that are seen in it, and is called only for
/// swatches. `distances` is the range of [`Scheme::Distance`], in the scene.
pub(super) fn legend(
    colouring: &Colouring,
    structure: &Structure,
    coloured: impl FnOnce() -> AtomSet,
    distances: [f32; 2],
) -> Option<Legend> {
    let ramp = |title: &str, map, range| {
        Some(Legend { title: title.into(), key: LegendKey::Ramp(map, range), is_open_ended: false })
    };
    match colouring {
        Colouring::Column { name, map, range } => match structure.column(name).map(|column| &column.values) {
            Some(Values::Text(labels)) => {
                let codes = used(labels.table().len(), coloured().iter().map(|atom| labels.codes()[atom] as usize));
                let colours = word_colours(name, labels);
                swatches(name, codes.iter().map(|code| (labels.table()[code].clone(), colours[code])))
            }
            _ => ramp(name, *map, (*range)?),
        },
        Colouring::Field(colouring) => Some(colouring.legend()),
        Colouring::Scheme(Scheme::Distance) => {
            let title = match structure.unit.symbol() {
                "" => "Distance".into(),
                symbol => format!("Distance ({symbol})"),
            };
            ramp(&title, DISTANCE_MAP, distances.map(|distance| structure.unit.shown(distance.into()) as f32))
        }
        Colouring::Scheme(Scheme::Confidence) => {
            let bands = used(CONFIDENCE.len(), coloured().iter().filter_map(confidence_bands(structure)?));
            swatches("pLDDT", bands.iter().map(|band| (CONFIDENCE[band].name.into(), CONFIDENCE[band].colour)))
        }
        Colouring::Scheme(Scheme::Species) => {
            let colours = palette::species(&structure.elements);
            let mut seen = Element::distinct(coloured().iter().map(|atom| structure.elements[atom]));
            seen.retain(|&element| element != Element::X);
            seen.sort_by_key(|element| element.anion_rank());
            swatches("Elements", seen.iter().map(|element| (element.symbol().into(), colours[element.index()])))
        }
        Colouring::Scheme(Scheme::Residue) => {
            let atoms = coloured();
            let names = &structure.residues.names;
            let residues =
                (0..structure.residue_count()).filter(|&residue| atoms.meets(structure.residue_atoms(residue)));
            let codes = used(names.table().len(), residues.map(|residue| names.codes()[residue] as usize));
            swatches("Residues", codes.iter().map(|code| residue_swatch(&names.table()[code], code as u32)))
        }
        _ => None,
    }
}

/// Which of so many codes occur, each once and in order.
fn used(count: usize, codes: impl Iterator<Item = usize>) -> AtomSet {
    AtomSet::from_atoms(count, codes.map(|code| code as u32))
}

/// A legend of the first few different swatches, if there are any.
fn swatches(title: &str, all: impl Iterator<Item = (String, Colour)>) -> Option<Legend> {
    let mut listed = Vec::new();
    for swatch in all {
        listed.extend((listed.len() < MAX_SWATCHES && !listed.contains(&swatch)).then_some(swatch));
    }
    (!listed.is_empty()).then(|| Legend { title: title.into(), key: LegendKey::Swatches(listed), is_open_ended: false })
}
