//! The atoms whose field has one of some values.

use std::ops::Range;

use super::keywords::FRAGMENT;
use super::tree::Field;
use super::values::{Literal, RangeEnd};
use super::{AtomSet, Environment, Error};
use crate::analysis::{ResidueClass, fragments, residue_classes, secondary_structure_with_turns};
use crate::model::{Element, Labels, Residues, Secondary, Structure, Values};

const ASCII_CODES: u8 = 128;
const HELICES: &[Secondary] = &[Secondary::Helix, Secondary::Helix310, Secondary::HelixPi];
const LOOPS: &[Secondary] = &[Secondary::Loop, Secondary::Turn, Secondary::Bridge];
/// How many insertion codes there is room for between one residue number and the next.
const INSERTION_CODES: f64 = 256.0;

/// The atoms that pass, unless the structure has no such column.
pub fn test(environment: &dyn Environment, field: &Field, values: &[Literal]) -> Result<Option<AtomSet>, Error> {
    let structure = environment.structure();
    let atoms = structure.len();
    let residues = &structure.residues;
    let chains = &structure.chains;
    let matches = |name: &str, any_case| values.iter().any(|value| value.matches(name, any_case));
    let rows = |labels: &Labels, any_case| labels.rows(|name| matches(name, any_case));
    let labelled = |labels| AtomSet::none(atoms) | &rows(labels, true);
    let letters = || {
        (0..ASCII_CODES)
            .map(|letter| {
                values.iter().any(|value| value.matches_code(char::from(letter).to_string().trim_matches('\0')))
            })
            .collect::<Vec<_>>()
    };
    let of_residues = |rows: AtomSet| atoms_of_rows(atoms, &rows, |residue| structure.residue_atoms(residue));
    let of_chains = |rows: AtomSet| atoms_of_rows(atoms, &rows, |chain| structure.chain_atoms(chain));
    let of_chunks = |rows: AtomSet| atoms_of_rows(atoms, &rows, |chunk| structure.chunks[chunk].atoms.clone());
    Ok(Some(match field {
        Field::Name => labelled(&structure.names),
        Field::Element => {
            let is_known = |value: &&Literal| Element::all().any(|element| value.matches(element.symbol(), true));
            if let Some(value) = values.iter().find(|value| !is_known(value)) {
                return Err(Error::new(&value.span, format_args!("\"{:.40}\" is no element's symbol", value.text)));
            }
            let passes: Vec<bool> = Element::all().map(|element| matches(element.symbol(), true)).collect();
            AtomSet::from_fn(atoms, |atom| passes[structure.elements[atom].index()])
        }
        Field::Altloc => {
            let passes = letters();
            AtomSet::from_fn(atoms, |atom| passes.get(usize::from(structure.altloc(atom))) == Some(&true))
        }
        Field::Insertion => {
            let passes = letters();
            let test = |residue: usize| passes.get(usize::from(residues.insertions[residue])) == Some(&true);
            of_residues(AtomSet::from_fn(structure.residue_count(), test))
        }
        Field::ResidueName => of_residues(rows(&residues.names, true)),
        &Field::ResidueNumber { exact } => of_residues(numbered_residues(structure, values, exact)?),
        Field::ResidueIndex => {
            of_residues(IntervalSet::whole(values)?.select(structure.residue_count(), |residue| residue as f64))
        }
        Field::Fragment if structure.column(FRAGMENT).is_some() => return column(structure, FRAGMENT, values),
        Field::Fragment => {
            let fragments = fragments(structure, &environment.bonds()?)?;
            IntervalSet::whole(values)?.select(atoms, |atom| fragments[atom].into())
        }
        Field::Chain => of_chains(rows(&chains.names, false)),
        Field::Segment => of_chains(rows(&chains.segments, false)),
        Field::Chunk => {
            let chunks = &structure.chunks;
            of_chunks(AtomSet::from_fn(chunks.len(), |chunk| matches(&chunks[chunk].name, false)))
        }
        Field::Group => {
            let mut inside = Vec::new();
            for group in &structure.groups {
                inside.push(matches(&group.name, false) || group.parent.is_some_and(|parent| inside[parent as usize]));
            }
            let chunks = &structure.chunks;
            of_chunks(AtomSet::from_fn(chunks.len(), |chunk| {
                chunks[chunk].group.is_some_and(|group| inside[group as usize])
            }))
        }
        Field::Secondary => {
            let wanted = values.iter().map(secondary).collect::<Result<Vec<_>, _>>()?.concat();
            let parts_loops = LOOPS.iter().any(|kind| wanted.contains(kind) != wanted.contains(&Secondary::Loop));
            let states =
                if parts_loops { secondary_structure_with_turns(structure)? } else { environment.secondary()? };
            let classes = residue_classes(structure);
            let test = |row: usize| ResidueClass::PROTEINS.contains(&classes[row]) && wanted.contains(&states[row]);
            of_residues(AtomSet::from_fn(states.len(), test))
        }
        Field::Type if !structure.types.is_empty() && values.iter().all(|value| value.range.is_some()) => {
            IntervalSet::whole(values)?.select(atoms, |atom| structure.types[atom].into())
        }
        Field::Type => return Ok(column(environment, "type", values)?.or_else(|| Some(labelled(&structure.names)))),
        &Field::Index(first) => {
            let run = |&[low, high]: &[f64; 2]| {
                let [start, end] = [low.ceil(), high.floor() + 1.0].map(|place| (place - f64::from(first)) as u32);
                structure.atoms_at(start..end)
            };
            AtomSet::from_runs(atoms, IntervalSet::whole(values)?.ranges.iter().map(run))
        }
        &Field::Position(axis) => {
            let to_scene = |bound: RangeEnd| f64::from(structure.unit.to_scene(bound.number) as f32);
            let ranges = IntervalSet::new(values, false, |low, high| [low, high].map(to_scene))?;
            ranges.select(atoms, |atom| structure.positions[atom][axis].into())
        }
        Field::Mass if structure.column("mass").is_some() => return column(environment, "mass", values),
        Field::Mass => IntervalSet::real(values)?.select(atoms, |atom| structure.elements[atom].mass().into()),
        Field::Column(name) => return column(environment, name, values),
    }))
}

/// The residues in some ranges of numbers.
///
/// Insertion codes come between one number and the next, in the order of the file: 1, 1A, 1B or else 1B, 1A, 1.
fn numbered_residues(structure: &Structure, values: &[Literal], exact: bool) -> Result<AtomSet, Error> {
    let Residues { numbers, insertions, .. } = &structure.residues;
    let place = |number: f64, insertion: u8, descends: bool| {
        number + f64::from(if descends { u8::MAX - insertion } else { insertion }) / INSERTION_CODES
    };
    let ranges = |descends: bool| {
        IntervalSet::new(values, true, |low, high| {
            let own = |end: RangeEnd| place(end.number, end.insertion, descends);
            if low.number == high.number && (exact && low == high || low.insertion != 0 && high.insertion != 0) {
                return [own(low).min(own(high)), own(low).max(own(high))];
            }
            // A bare number at an end of a range is taken in, or left out, with all its codes.
            let end = |end: RangeEnd, is_last_code: bool| match end.insertion {
                0 => place(end.number, if is_last_code { u8::MAX } else { 0 }, false),
                _ => own(end),
            };
            [end(low, low.open), end(high, !high.open)]
        })
    };
    let ascending = ranges(false)?;
    let code = |residue: usize| insertions[residue].to_ascii_uppercase();
    // The order of the codes matters only to a range that names one.
    if values.iter().filter_map(|value| value.range).flatten().all(|end| end.insertion == 0) {
        return Ok(ascending.select(numbers.len(), |residue| place(numbers[residue].into(), code(residue), false)));
    }
    let descending = ranges(true)?;
    let falls_after =
        |residue: usize| numbers.get(residue + 1) == Some(&numbers[residue]) && code(residue + 1) < code(residue);
    Ok(AtomSet::from_fn(structure.residue_count(), |residue| {
        let descends = falls_after(residue) || residue > 0 && falls_after(residue - 1);
        let ranges = if descends { &descending } else { &ascending };
        ranges.contains(place(numbers[residue].into(), code(residue), descends))
    }))
}

/// PyMOL's letters, and those of DSSP and VMD.
fn secondary(value: &Literal) -> Result<&'static [Secondary], Error> {
    Ok(match &*value.text.to_ascii_uppercase() {
        "H" => HELICES,
        "G" => &[Secondary::Helix310],
        "I" => &[Secondary::HelixPi],
        "S" | "E" => &[Secondary::Strand],
        "L" | "" => LOOPS,
        "T" => &[Secondary::Turn],
        "B" => &[Secondary::Bridge],
        "C" => &[Secondary::Loop],
        _ => {
            return Err(Error::new(
                &value.span,
                "expected H for helix, S for strand, L for loop, or G, I, E, B, T or C",
            ));
        }
    })
}

fn column(environment: &dyn Environment, name: &str, values: &[Literal]) -> Result<Option<AtomSet>, Error> {
    let structure = environment.structure();
    let found = match (structure.column(structure.own_column_name(name)), name) {
        // Without a column of its own, an atom has no charge, and its place is its ID.
        (None, "formal_charge") => return Ok(Some(IntervalSet::whole(values)?.select(structure.len(), |_| 0.0))),
        (None, "id") => return test(structure, &Field::Index(1), values),
        (found, _) => found,
    };
    let computed = if found.is_none() { environment.computed_column(name)? } else { None };
    let Some(column) = found.or(computed.as_deref()) else { return Ok(None) };
    Ok(Some(match &column.values {
        Values::Real(reals) => IntervalSet::real(values)?.select(reals.len(), |atom| reals[atom].into()),
        Values::Integer(integers) => IntervalSet::whole(values)?.select(integers.len(), |atom| integers[atom].into()),
        Values::Text(labels) => {
            // The table of a column that is worked out has all its words, so any other is a mistake.
            let is_known = |value: &&Literal| labels.table().iter().any(|word| value.matches(word, true));
            if let Some(value) = values.iter().find(|value| found.is_none() && !is_known(value)) {
                return Err(Error::new(&value.span, format_args!("expected one of {}", labels.table().join(", "))));
            }
            labels.rows(|name| values.iter().any(|value| value.matches(name, true)))
        }
    }))
}

/// The atoms of some residues, chains or chunks.
pub fn atoms_of_rows(atoms: usize, rows: &AtomSet, atoms_of: impl Fn(usize) -> Range<u32>) -> AtomSet {
    AtomSet::from_runs(atoms, rows.iter().map(atoms_of))
}

/// Closed ranges of numbers, sorted and apart, so that a long list costs little more than a short one.
struct IntervalSet {
    ranges: Vec<[f64; 2]>,
}

impl IntervalSet {
    fn whole(values: &[Literal]) -> Result<Self, Error> {
        Self::new(values, false, |low, high| [low.number, high.number])
    }

    /// Ranges rounded as the columns are, so that `q = 0.3` finds what a file wrote as 0.3.
    fn real(values: &[Literal]) -> Result<Self, Error> {
        Self::new(values, false, |low, high| [low, high].map(|bound| (bound.number as f32).into()))
    }

    fn new(values: &[Literal], insertions: bool, ends: impl Fn(RangeEnd, RangeEnd) -> [f64; 2]) -> Result<Self, Error> {
        let range = |value: &Literal| {
            let wrong = || {
                Error::new(&value.span, format_args!("expected a number or a range, but found \"{:.40}\"", value.text))
            };
            let [low, high] =
                value.range.filter(|ends| insertions || ends.iter().all(|end| end.insertion == 0)).ok_or_else(wrong)?;
            let [first, last] = ends(low, high);
            Ok([if low.open { first.next_up() } else { first }, if high.open { last.next_down() } else { last }])
        };
        let mut ranges = values.iter().map(range).collect::<Result<Vec<_>, Error>>()?;
        ranges.retain(|[first, last]| first <= last);
        ranges.sort_by(|a, b| a[0].total_cmp(&b[0]));
        ranges.dedup_by(|next, range| (next[0] <= range[1]).then(|| range[1] = range[1].max(next[1])).is_some());
        Ok(Self { ranges })
    }

    fn select(&self, rows: usize, number: impl Fn(usize) -> f64 + Sync) -> AtomSet {
        if let [[first, last]] = self.ranges[..] {
            return AtomSet::from_fn(rows, |row| (first <= number(row)) & (number(row) <= last));
        }
        AtomSet::from_fn(rows, |row| self.contains(number(row)))
    }

    #[inline]
    fn contains(&self, number: f64) -> bool {
        self.ranges.get(self.ranges.partition_point(|range| range[1] < number)).is_some_and(|range| range[0] <= number)
    }
}
