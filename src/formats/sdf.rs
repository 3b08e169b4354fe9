//! MDL's MOL and SDF, in versions V2000 and V3000, with all bonds stated.

use super::format::{AtomReader, Descriptor, Format};
use super::poses::PoseScan;
use super::reading::{
    AtomIdMap, Fields, LineRun, ReadError, Result, RowAccumulator, Scanner, StructureBuilder, columns, count, fail,
    integer, position,
};
use crate::model::{Bond, BondKind, Element, Shared, Structure, Values, printable};
use crate::progress::memory::TryGrow;

impl Format {
    /// SDF and MOL, V2000 and V3000.
    pub const SDF: Self = Self(&Descriptor {
        name: "sdf",
        description: "SDF and MOL",
        extensions: &["sdf", "sd", "mol"],
        detect: |start| has_version(start.line(3)) || start.has_line("M  END"),
        atoms: Some(AtomReader::Stateless(read)),
        poses: Some(PoseScan::sdf_line),
        ..Descriptor::DEFAULT
    });
}

const V3000: &[u8] = b"M  V30 ";

// The places of the extra columns.
const FORMAL_CHARGE_COLUMN: usize = 0;
const ID_COLUMN: usize = 1;

/// Whether it is a counts line that ends in the version of the format.
fn has_version(line: &[u8]) -> bool {
    [b"V2000", b"V3000"].iter().any(|version| line.trim_ascii_end().ends_with(*version))
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    if input.only_blanks_left()? {
        return Ok(None);
    }
    let title = printable(input.expect_line("the title")?);
    // The counts are on the fourth line, but a blank line is often lost or gained before them.
    let mut counts = Vec::new();
    for line in 2..=4 {
        counts = input.expect_line("the counts line")?.to_vec();
        if line == 4 && input.peek_line()?.is_some_and(has_version) {
            counts = input.expect_line("the counts line")?.to_vec();
        }
        if has_version(&counts) {
            break;
        }
    }
    let mut builder = StructureBuilder::with_columns(&["formal_charge"], &[]);
    if counts.trim_ascii_end().ends_with(b"V3000") {
        read_v3000(input, &mut builder)?;
    } else {
        read_v2000(input, &counts, &mut builder)?;
    }
    input.skip_lines(LineRun::While(&mut |line| !line.starts_with(b"$$$$")))?;
    input.line()?;
    Ok(Some(Structure { title, bonds_complete: true, ..builder.finish(input)? }))
}

fn read_v2000(input: &mut Scanner, counts: &[u8], builder: &mut StructureBuilder) -> Result<()> {
    let atoms = count(columns(counts, 0..3), "atoms")?;
    let bond_count = count(columns(counts, 3..6), "bonds")?;
    input.rows(LineRun::Counted(atoms, "atoms"), builder, |builder, line| {
        let mut fields = Fields(columns(line, 30..line.len()));
        let fixed = position([0..10, 10..20, 20..30].map(|range| columns(line, range)));
        let position = fixed.or_else(|error| {
            fields = Fields(line);
            fields.position().or(Err(error))
        })?;
        add_atom(builder, fields.expect("an element")?, position)?;
        let charge = fields.nth(1).and_then(integer).filter(|code| (1..=7).contains(code));
        builder.push_integer(FORMAL_CHARGE_COLUMN, charge.map_or(0, |code| 4 - code))?;
        Ok(())
    })?;

    let ids = AtomIdMap::of(&builder.structure)?;
    let mut bonds = Vec::new();
    input.rows(LineRun::Counted(bond_count, "bonds"), &mut bonds, |bonds, line| {
        let field = |start: usize, what| Fields(columns(line, start..start + 3)).integer(what);
        let ends = [field(0, "an atom's number")?, field(3, "an atom's number")?];
        Ok(bonds.try_push(ids.bond(ends, bond_kind(field(6, "a bond type")?))?)?)
    })?;
    builder.structure.bonds = bonds.into();

    let skimming = input.skimming;
    let mut superseded = false;
    while input.peek_line()?.is_some_and(|line| !line.starts_with(b"M  END") && !line.starts_with(b"$$$$")) {
        let listed = input.expect_line("M  END")?.strip_prefix(b"M  CHG").filter(|_| !skimming);
        if let (Some(listed), Values::Integer(charges)) =
            (listed, &mut builder.structure.columns[FORMAL_CHARGE_COLUMN].values)
        {
            // Any such line replaces all the charges of the atom block.
            if !std::mem::replace(&mut superseded, true) {
                charges.fill(0);
            }
            let mut fields = Fields(listed);
            for _ in 0..fields.integer("a number of charges")? {
                let atom = ids.atom(fields.integer("an atom's number")?)?;
                charges[atom as usize] = fields.integer("a charge")?;
            }
        }
    }
    // The oldest MOL files end with their bonds.
    if input.frame > 0 && input.is_at_end()? {
        fail!("the file ends before M  END");
    }
    Ok(())
}

fn read_v3000(input: &mut Scanner, builder: &mut StructureBuilder) -> Result<()> {
    builder.add_column("id", Values::Integer(Shared::default()));
    let mut stated = [0; 2];
    let mut bonds = Vec::new();
    loop {
        let line = joined_line(input)?;
        let mut fields = Fields(&line);
        match (fields.word(), fields.word()) {
            (b"COUNTS", atoms) => stated = [count(atoms, "atoms")?, count(fields.word(), "bonds")?],
            (b"BEGIN", b"ATOM") => read_block(input, builder, |builder, mut fields| {
                let id = fields.integer("the atom's number")?;
                let symbol = fields.word();
                // An atom list may be negated, and then takes two words.
                let symbol = if symbol.ends_with(b"NOT") { fields.word() } else { symbol };
                add_atom(builder, symbol, fields.position()?)?;
                builder.push_integer(
                    FORMAL_CHARGE_COLUMN,
                    fields.find_map(|word| integer(word.strip_prefix(b"CHG=")?)).unwrap_or(0),
                )?;
                builder.push_integer(ID_COLUMN, id)?;
                Ok(())
            })?,
            (b"BEGIN", b"BOND") => {
                let ids = AtomIdMap::of(&builder.structure)?;
                read_block(input, &mut bonds, |bonds: &mut Vec<Bond>, mut fields| {
                    fields.word();
                    let kind = bond_kind(fields.integer("a bond type")?);
                    let ends = [fields.integer("an atom's number")?, fields.integer("an atom's number")?];
                    Ok(bonds.try_push(ids.bond(ends, kind)?)?)
                })?;
            }
            (b"END", b"CTAB") => break,
            _ => {}
        }
    }
    let [atoms, bond_count] = stated;
    let found = [builder.structure.len(), bonds.len()];
    if stated != found && !input.skimming {
        fail!("the molecule promises {atoms} atoms and {bond_count} bonds, but has {} and {}", found[0], found[1]);
    }
    builder.structure.bonds = bonds.into();
    Ok(())
}

/// Reads the rows of a V3000 block, through its `END`.
fn read_block<P: RowAccumulator>(
    input: &mut Scanner,
    whole: &mut P,
    row: impl Fn(&mut P, Fields) -> Result<()> + Sync,
) -> Result<()> {
    let mut is_plain_row =
        |line: &[u8]| line.strip_prefix(V3000).is_some_and(|rest| !rest.starts_with(b"END") && !rest.ends_with(b"-"));
    loop {
        input.rows(LineRun::While(&mut is_plain_row), whole, |part, line| row(part, Fields(&line[V3000.len()..])))?;
        match joined_line(input)? {
            line if line.starts_with(b"END") => return Ok(()),
            _ if input.skimming => {}
            line => row(whole, Fields(&line))?,
        }
    }
}

/// The next V3000 line without its prefix, with the lines that a closing `-` joins to it.
fn joined_line(input: &mut Scanner) -> Result<Vec<u8>> {
    let mut joined = Vec::new();
    loop {
        let line = input.expect_line("END CTAB")?;
        let rest =
            line.strip_prefix(V3000).ok_or_else(|| ReadError::expected("a line that starts with M  V30", line))?;
        joined.try_extend_from_slice(rest)?;
        if joined.pop_if(|last| *last == b'-').is_none() {
            return Ok(joined);
        }
    }
}

/// Queries and R-groups have no element.
#[inline]
fn add_atom(builder: &mut StructureBuilder, symbol: &[u8], position: glam::Vec3) -> Result<()> {
    builder.push_atom(symbol, Some(Element::from_symbol(symbol).unwrap_or(Element::X)), position)
}

fn bond_kind(code: i32) -> BondKind {
    match code {
        2 => BondKind::Double,
        3 => BondKind::Triple,
        4 => BondKind::Aromatic,
        9 => BondKind::Coordination,
        _ => BondKind::Single,
    }
}
