//! SDF: one molecule with all its bonds and its data items, as V2000 where that can hold it and else as V3000.

use std::io::{self, Write};

use super::losses::Feature;
use super::{Excerpt, Losses, fixed};
use crate::formats::DataItem;
use crate::model::{BondKind, Element};

/// The most atoms or bonds of V2000, and its largest charge.
const MAX_COUNT: usize = 999;
const MAX_CHARGE: i32 = 15;
const CHARGES_PER_LINE: usize = 8;
const TITLE_WIDTH: usize = 80;

pub(super) fn write(excerpt: &Excerpt, output: &mut dyn Write, losses: &mut Losses) -> io::Result<()> {
    // The fields of one file would not be true of several as one molecule.
    let data_items = if let [only] = excerpt.files { Some(&only.data_items) } else { None };
    let mut held = vec![Feature::Elements, Feature::Bonds, Feature::AromaticBonds, Feature::WrappingBonds];
    held.extend(data_items.map(|_| Feature::DataItems));
    losses.omit_all_but(excerpt, &held, |column| column == "formal_charge");
    if excerpt.has_wrapping_bonds {
        losses.omit("bonds across the faces of the box");
    }
    // A line of dollar signs would end the record.
    let title = losses.fit(excerpt.title().trim_start_matches('$'), TITLE_WIDTH, "titles");
    writeln!(output, "{title}\n  Lozenge           3D\n")?;
    let is_simple = excerpt.atoms.len().max(excerpt.bonds.len()) <= MAX_COUNT
        && excerpt.bonds.iter().all(|bond| bond.kind != BondKind::Coordination)
        && (0..excerpt.atoms.len()).all(|atom| (-MAX_CHARGE..=MAX_CHARGE).contains(&excerpt.formal_charge(atom)));
    if is_simple { write_v2000(excerpt, output) } else { write_v3000(excerpt, output) }?;
    writeln!(output, "M  END")?;
    data_items.into_iter().flatten().try_for_each(|item| write_data_item(item, output))?;
    writeln!(output, "$$$$")
}

fn write_data_item(DataItem { name, lines }: &DataItem, output: &mut dyn Write) -> io::Result<()> {
    writeln!(output, ">  <{}>", name.replace(['<', '>'], "_"))?;
    for line in lines.iter().filter(|line| !line.is_empty()) {
        // These would end the record, or begin another item.
        let indent = if line.starts_with("$$$$") || line.starts_with('>') { " " } else { "" };
        writeln!(output, "{indent}{line}")?;
    }
    writeln!(output)
}

fn write_v2000(excerpt: &Excerpt, output: &mut dyn Write) -> io::Result<()> {
    writeln!(output, "{:3}{:3}  0  0  0  0  0  0  0  0999 V2000", excerpt.atoms.len(), excerpt.bonds.len())?;
    for (place, atom) in excerpt.atoms.iter().enumerate() {
        let position = atom.position.to_array().map(|coordinate| fixed(coordinate, 10, 4));
        let position = position.into_iter().collect::<io::Result<String>>()?;
        writeln!(output, "{position} {:<3} 0{}", symbol(excerpt.element(place)), "  0".repeat(11))?;
    }
    for bond in &excerpt.bonds {
        writeln!(output, "{:3}{:3}{:3}  0", bond.atoms[0] + 1, bond.atoms[1] + 1, bond_type(bond.kind))?;
    }
    let charged = (0..excerpt.atoms.len()).filter(|&atom| excerpt.formal_charge(atom) != 0);
    let charges: Vec<_> = charged.map(|atom| format!("{:4}{:4}", atom + 1, excerpt.formal_charge(atom))).collect();
    charges.chunks(CHARGES_PER_LINE).try_for_each(|line| writeln!(output, "M  CHG{:3}{}", line.len(), line.concat()))
}

fn write_v3000(excerpt: &Excerpt, output: &mut dyn Write) -> io::Result<()> {
    writeln!(output, "  0  0  0  0  0  0  0  0  0  0999 V3000\nM  V30 BEGIN CTAB")?;
    writeln!(output, "M  V30 COUNTS {} {} 0 0 0\nM  V30 BEGIN ATOM", excerpt.atoms.len(), excerpt.bonds.len())?;
    for atom in excerpt.places() {
        let atom = atom?;
        let [x, y, z] = excerpt.atoms[atom].position.to_array();
        write!(output, "M  V30 {} {} {x:.4} {y:.4} {z:.4} 0", atom + 1, symbol(excerpt.element(atom)))?;
        match excerpt.formal_charge(atom) {
            0 => writeln!(output),
            charge => writeln!(output, " CHG={charge}"),
        }?;
    }
    writeln!(output, "M  V30 END ATOM")?;
    if !excerpt.bonds.is_empty() {
        writeln!(output, "M  V30 BEGIN BOND")?;
        for (number, bond) in (1..).zip(&excerpt.bonds) {
            let mut atoms = bond.atoms;
            // Coordination runs from the donor to the metal.
            atoms.sort_by_key(|&atom| excerpt.element(atom).is_metal());
            writeln!(output, "M  V30 {number} {} {} {}", bond_type(bond.kind), atoms[0] + 1, atoms[1] + 1)?;
        }
        writeln!(output, "M  V30 END BOND")?;
    }
    writeln!(output, "M  V30 END CTAB")
}

fn symbol(element: Element) -> &'static str {
    if element == Element::X { "*" } else { element.symbol() }
}

fn bond_type(kind: BondKind) -> u8 {
    match kind {
        BondKind::Single => 1,
        BondKind::Double => 2,
        BondKind::Triple => 3,
        BondKind::Aromatic => 4,
        BondKind::Coordination => 9,
    }
}
