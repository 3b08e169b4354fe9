//! PDB, version 3.3, with hybrid-36 for large numbers and repeated partners in `CONECT` for bond orders.

use std::io::{self, Write};

use super::excerpt::ExcerptResidue;
use super::fields::{UprightCell, helix_class};
use super::losses::Feature::{self, Altlocs, AtomNames, Bonds, Chains, Elements, Entities, Insertions, Residues};
use super::{Excerpt, Losses, fixed, names};
use crate::model::BondKind;
use crate::progress::memory::TryCollect;

const COLUMNS: [&str; 3] = ["occupancy", "b_factor", "formal_charge"];
/// The characters of text in a line of `TITLE` or `COMPND`, and the most lines of each.
const TEXT_WIDTH: usize = 69;
const MAX_TITLE_LINES: usize = 99;
const PARTNERS_PER_LINE: usize = 4;
/// Helices and sheets have three columns for their numbers.
const RECORD_NUMBERS: usize = 1000;

pub(super) fn write(excerpt: &Excerpt, output: &mut dyn Write, losses: &mut Losses) -> io::Result<()> {
    let cell = excerpt.upright_cell();
    let mut held =
        vec![AtomNames, Elements, Residues, Insertions, Altlocs, Chains, Entities, Bonds, Feature::Secondary];
    held.extend(cell.as_ref().map(|_| Feature::Cell));
    losses.omit_all_but(excerpt, &held, |column| COLUMNS.contains(&column));

    let own: Vec<&str> = excerpt.chains.iter().map(|chain| chain.name).collect();
    let chains = names::distinct(&own, |name| name.len() <= 1, |_, attempt| names::letter(attempt))
        .ok_or_else(|| io::Error::other(format!("PDB has no names for {} chains; use mmCIF", own.len())))?;
    losses.rename_chains(&own, &chains);
    let serials = excerpt.serials()?;
    let mut writer = PdbWriter { excerpt, output, losses, chains, serials };
    writer.title()?;
    writer.compounds()?;
    writer.secondary()?;
    cell.map_or(Ok(()), |cell| writer.cell(&cell))?;
    writer.atoms()?;
    writer.connections()?;
    writeln!(writer.output, "END")
}

struct PdbWriter<'a> {
    excerpt: &'a Excerpt<'a>,
    output: &'a mut dyn Write,
    losses: &'a mut Losses,
    chains: Vec<String>,
    serials: Vec<i32>,
}

impl PdbWriter<'_> {
    fn title(&mut self) -> io::Result<()> {
        let title = self.losses.fit(&self.excerpt.title(), MAX_TITLE_LINES * TEXT_WIDTH / 2, "titles");
        self.continued("TITLE", wrapped(&title))
    }

    fn compounds(&mut self) -> io::Result<()> {
        let mut lines = Vec::new();
        let chains = self.excerpt.chains.iter().zip(&self.chains).filter(|(chain, _)| !chain.entity.is_empty());
        for (number, (chain, name)) in (1..).zip(chains) {
            // A semicolon would end the value.
            let entity = self.losses.fit(&chain.entity.replace(';', ","), 4 * TEXT_WIDTH, "names of entities");
            lines.push(format!("MOL_ID: {number};"));
            lines.extend(wrapped(&format!("MOLECULE: {entity};")));
            lines.push(format!("CHAIN: {name};"));
        }
        self.continued("COMPND", lines)
    }

    /// Writes a record whose lines after the first are numbered.
    fn continued(&mut self, record: &str, lines: Vec<String>) -> io::Result<()> {
        (1..).zip(lines).try_for_each(|(number, line)| match number {
            1 => writeln!(self.output, "{record:<10}{line}"),
            _ => writeln!(self.output, "{record:<7}{number:>3} {line}"),
        })
    }

    fn secondary(&mut self) -> io::Result<()> {
        let residues = &self.excerpt.residues;
        let (helices, strands): (Vec<_>, Vec<_>) =
            self.excerpt.secondary_runs().partition(|run| helix_class(residues[run.start].secondary).is_some());
        for (number, run) in (1..).zip(helices).chain((1..).zip(strands)) {
            let number = number % RECORD_NUMBERS;
            let ends = [&residues[run.start], &residues[run.end - 1]];
            let [from, to] = ends.map(|end| format!("{:>3.3} {:1}", self.residue_name(end), self.chains[end.chain]));
            let first = residue_number(ends[0])?;
            let last = residue_number(ends[1])?;
            let length = run.len();
            match helix_class(ends[0].secondary) {
                Some(class) => {
                    writeln!(self.output, "HELIX  {number:3} {number:3} {from} {first} {to} {last}{class:2}{length:36}")
                }
                None => writeln!(self.output, "SHEET    1 {number:3} 1 {from}{first} {to}{last} 0"),
            }?;
        }
        Ok(())
    }

    fn cell(&mut self, UprightCell { cell, lengths, angles }: &UprightCell) -> io::Result<()> {
        let lengths = lengths.to_array().map(|length| fixed(length, 9, 3));
        let lengths = lengths.into_iter().collect::<io::Result<String>>()?;
        let group = if cell.periodic.any() { "P 1" } else { self.excerpt.space_group(self.losses) };
        let group = self.losses.fit(group, 11, "names of space groups");
        writeln!(self.output, "CRYST1{lengths}{:7.2}{:7.2}{:7.2} {group:<11}", angles.x, angles.y, angles.z)?;
        // A simulation's box has no such lines.
        for row in (0..3).filter(|_| !cell.periodic.any()) {
            let [x, y, z] = (cell.vectors.inverse().row(row) + 0.0).to_array();
            writeln!(self.output, "SCALE{}    {x:10.6}{y:10.6}{z:10.6}{:15.5}", row + 1, 0.0)?;
        }
        Ok(())
    }

    fn residue_name(&mut self, residue: &ExcerptResidue) -> String {
        let name = self.losses.fit(residue.name, 4, "residue names");
        if name.len() == 4 {
            self.losses.change("residue names of 4 characters reach into column 21, which not all programs read");
        }
        name
    }

    fn atoms(&mut self) -> io::Result<()> {
        let excerpt = self.excerpt;
        let mut identity = String::new();
        let mut segment = String::new();
        for atom in excerpt.places() {
            let atom = atom?;
            let residue = excerpt.residue(atom);
            if atom == residue.atoms.start {
                let name = format!("{:>3}", self.residue_name(residue));
                identity = format!("{name:<4}{:1}{}", self.chains[residue.chain], residue_number(residue)?);
                segment = self.losses.fit(residue.segment, 4, "segment names");
            }
            let record = if residue.is_hetero { "HETATM" } else { "ATOM  " };
            let serial = hybrid_36(self.serials[atom], 5)?;
            let symbol = excerpt.element(atom).symbol().to_ascii_uppercase();
            let mut name = self.losses.fit(&excerpt.name(atom), 4, "atom names");
            // The symbol in a name ends in column 14.
            if name.len() < 4 && symbol.len() == 1 {
                name.insert(0, ' ');
            }
            let altloc = letter(excerpt.altloc(atom));
            let position = excerpt.atoms[atom].position.to_array().map(|coordinate| fixed(coordinate, 8, 3));
            let position = position.into_iter().collect::<io::Result<String>>()?;
            let occupancy = self.factor(excerpt.number(atom, "occupancy").unwrap_or(1.0))?;
            let b_factor = self.factor(excerpt.number(atom, "b_factor").unwrap_or(0.0))?;
            let charge = self.charge(excerpt.formal_charge(atom));
            write!(self.output, "{record}{serial} {name:<4}{altloc}{identity}   {position}{occupancy}{b_factor}")?;
            writeln!(self.output, "      {segment:<4}{symbol:>2.2}{charge:2}")?;

            let next = excerpt.residues.get(excerpt.atoms[atom].residue as usize + 1);
            let goes_on = next.is_some_and(|next| next.is_polymer() && next.chain == residue.chain);
            if atom + 1 == residue.atoms.end && residue.is_polymer() && !goes_on {
                writeln!(self.output, "TER")?;
            }
        }
        Ok(())
    }

    fn factor(&mut self, value: f64) -> io::Result<String> {
        fixed(value, 6, 2).or_else(|_| {
            self.losses.change("B-factors that are too long for their columns are rounded to whole numbers");
            fixed(value, 6, 0)
        })
    }

    fn charge(&mut self, charge: i32) -> String {
        match charge {
            0 => String::new(),
            1..=9 => format!("{charge}+"),
            -9..0 => format!("{}-", -charge),
            _ => {
                self.losses.omit("formal charges beyond 9");
                String::new()
            }
        }
    }

    fn connections(&mut self) -> io::Result<()> {
        let listed = self.excerpt.bonds.iter().filter(|bond| bond.is_listed);
        let ends = listed.flat_map(|bond| [(bond.atoms, bond.kind), ([bond.atoms[1], bond.atoms[0]], bond.kind)]);
        let mut ends = ends.try_collect_vec().map_err(io::Error::other)?;
        ends.sort_unstable();
        for of_atom in ends.chunk_by(|(a, _), (b, _)| a[0] == b[0]) {
            let mut lines: Vec<Vec<String>> = Vec::new();
            for &([_, partner], kind) in of_atom {
                let order = match kind {
                    BondKind::Double => 2,
                    BondKind::Triple => 3,
                    _ => 1,
                };
                let partners = vec![hybrid_36(self.serials[partner], 5)?; order];
                match lines.last_mut().filter(|line| line.len() + order <= PARTNERS_PER_LINE) {
                    Some(line) => line.extend(partners),
                    None => lines.push(partners),
                }
            }
            let ([atom, _], _) = of_atom[0];
            let serial = hybrid_36(self.serials[atom], 5)?;
            lines.iter().try_for_each(|line| writeln!(self.output, "CONECT{serial}{}", line.concat()))?;
        }
        Ok(())
    }
}

/// A residue's number and insertion code, in five columns.
fn residue_number(residue: &ExcerptResidue) -> io::Result<String> {
    Ok(format!("{}{}", hybrid_36(residue.number, 4)?, letter(residue.insertion)))
}

fn letter(byte: u8) -> char {
    if byte == 0 { ' ' } else { byte.into() }
}

/// A number in so many columns: in decimal while that fits, then in base 36 from `A000`, and then from `a000`.
fn hybrid_36(number: i32, width: u32) -> io::Result<String> {
    let lead = 36i32.pow(width - 1);
    let beyond = number.saturating_sub(10i32.pow(width));
    if beyond < 0 || beyond >= 52 * lead {
        return fixed(number.into(), width as usize, 0);
    }
    let value = beyond % (26 * lead) + 10 * lead;
    let digit = |place: u32| char::from_digit((value / 36i32.pow(place) % 36) as u32, 36);
    let text: String = (0..width).rev().filter_map(digit).collect();
    Ok(if beyond < 26 * lead { text.to_ascii_uppercase() } else { text })
}

/// A text in ASCII as lines, broken between words where it can be.
fn wrapped(mut text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    while text.len() > TEXT_WIDTH {
        let end = text[..=TEXT_WIDTH].rfind(' ').filter(|&end| end > 0).unwrap_or(TEXT_WIDTH);
        lines.push(text[..end].to_owned());
        text = text[end..].trim_start();
    }
    lines.push(text.to_owned());
    lines
}
