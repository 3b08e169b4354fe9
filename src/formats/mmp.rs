//! NanoEngineer-1's Molecular Machine Part: one record a line, in thousandths of an angstrom, with all bonds stated.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;

use super::format::{AtomReader, Descriptor, Format};
use super::reading::{Fields, ReadError, Result, Scanner, fail, integer, position};
use crate::model::{Bond, BondKind, ChunkStyle, Element, Group, MmpChunk, Structure, printable};
use crate::progress::memory::{TryCollect, TryGrow};

impl Format {
    /// A NanoEngineer-1 part.
    pub const MMP: Self = Self(&Descriptor {
        name: "mmp",
        description: "NanoEngineer-1 part",
        extensions: &["mmp"],
        detect: |start| start.has_line("mmpformat ") || start.has_line("mol ("),
        atoms: Some(AtomReader::Stateless(read)),
        has_frames: false,
        ..Descriptor::DEFAULT
    });
}

const UNITS_PER_ANGSTROM: f32 = 1000.0;
/// The deepest nesting of groups.
const MAX_DEPTH: usize = 256;
/// How many bonds the compact records may make, for each atom.
const MAX_BONDS_PER_ATOM: usize = 16;

#[derive(Default)]
struct MmpParser {
    structure: Structure,
    /// Numbers rise through a file, so a tree stays in the cache where a hash table does not.
    ids: BTreeMap<i32, u32>,
    open_groups: Vec<u32>,
    /// The groups at the top level, and whether anything else is there.
    top_groups: Vec<u32>,
    has_loose_chunk: bool,
    /// `info leaf` is about the latest chunk, and not about a jig or a comment.
    leaf_is_chunk: bool,
    warnings: Vec<String>,
}

fn read(input: &mut Scanner) -> Result<Option<Structure>> {
    let mut parser = MmpParser::default();
    while let Some(line) = input.line()? {
        let mut fields = Fields(line);
        match fields.word() {
            // The clipboard follows.
            b"end1" => break,
            keyword => parser.record(keyword, fields)?,
        }
    }
    if !parser.open_groups.is_empty() {
        parser.warnings.push("a group is not closed, so the file may be cut short".to_owned());
    }
    input.warnings.append(&mut parser.warnings);
    Ok(Some(parser.finish()))
}

impl MmpParser {
    fn record(&mut self, keyword: &[u8], mut fields: Fields) -> Result<()> {
        match keyword {
            b"atom" => self.atom(fields.rest())?,
            b"bond1" => self.bonds(fields, BondKind::Single)?,
            b"bond2" => self.bonds(fields, BondKind::Double)?,
            b"bond3" => self.bonds(fields, BondKind::Triple)?,
            b"bonda" | b"bondg" | b"bondc" => self.bonds(fields, BondKind::Aromatic)?,
            b"bond_chain" | b"directional_bond_chain" => {
                let atoms = self.range(&mut fields)?;
                self.compact_bonds(atoms.clone().zip(atoms.skip(1)).try_collect_vec()?)?;
            }
            b"dna_rung_bonds" => {
                let on_rung = |&atom: &u32| matches!(self.structure.elements[atom as usize].number(), 200 | 201 | 203..=209 | 300..=307);
                let one = self.range(&mut fields)?.filter(on_rung);
                let other = self.range(&mut fields)?.filter(on_rung);
                if one.clone().count() != other.clone().count() {
                    fail!("the two sides of the rungs differ in length");
                }
                self.compact_bonds(one.zip(other).try_collect_vec()?)?;
            }
            b"mol" => {
                let (name, style) = name(fields.rest());
                self.begin_chunk(name, chunk_style(Fields(style).word()))?;
            }
            b"info" => self.info(fields.rest()),
            b"" | b"bond_direction" => {}
            _ => {
                self.leaf_is_chunk = false;
                match keyword {
                    b"group" => {
                        let (name, _) = name(fields.rest());
                        self.begin_group(name)?;
                    }
                    b"egroup" if self.open_groups.pop().is_none() => {
                        self.warnings = vec!["an egroup closes no group".to_owned()];
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Reads `ID (Z) (x, y, z) style`.
    fn atom(&mut self, text: &[u8]) -> Result<()> {
        let mut words = text.split(|byte| b" \t(),".contains(byte)).filter(|word| !word.is_empty());
        let mut word = || words.next().unwrap_or_default();
        let id = Fields(word()).integer("the atom's number")?;
        let number = Fields(word()).integer("an element number")?;
        let position: Vec3 = position([word(), word(), word()])? / UNITS_PER_ANGSTROM;
        if text.iter().filter(|&&byte| byte == b')').count() < 2 {
            return Err(ReadError::expected("a position in brackets", text));
        }
        let known = u16::try_from(number).ok().and_then(Element::from_number);
        if known.is_none() {
            self.warnings = vec![format!("element number {number} is not known")];
        }
        if self.structure.chunks.is_empty() {
            self.begin_chunk(String::new(), ChunkStyle::Inherit)?;
        }
        self.ids.insert(id, self.structure.len() as u32);
        self.structure.positions.try_push(position)?;
        self.structure.elements.try_push(known.filter(|_| word() != b"openbond").unwrap_or(Element::X))?;
        if let Some(chunk) = self.structure.chunks.last_mut() {
            chunk.atoms.end += 1;
        }
        Ok(())
    }

    fn find(&self, word: &[u8]) -> Result<u32> {
        let atom = integer(word).and_then(|id| self.ids.get(&id));
        atom.copied().ok_or_else(|| ReadError::expected("the number of an earlier atom", word))
    }

    /// Joins the latest atom to each that is listed.
    fn bonds(&mut self, partners: Fields, kind: BondKind) -> Result<()> {
        for partner in partners {
            let partner = self.find(partner)?;
            let bond = Bond::new(self.structure.len() as u32 - 1, partner, kind);
            self.structure.bonds.try_push(bond)?;
        }
        Ok(())
    }

    fn range(&self, fields: &mut Fields) -> Result<Range<u32>> {
        Ok(self.find(fields.word())?..self.find(fields.word())? + 1)
    }

    fn compact_bonds(&mut self, pairs: Vec<(u32, u32)>) -> Result<()> {
        self.structure.bonds.try_extend(pairs.into_iter().map(|(a, b)| Bond::new(a, b, BondKind::Single)))?;
        if self.structure.bonds.len() > MAX_BONDS_PER_ATOM * self.structure.len() {
            fail!("there are more than {MAX_BONDS_PER_ATOM} bonds for each atom");
        }
        Ok(())
    }

    fn begin_chunk(&mut self, name: String, style: ChunkStyle) -> Result<()> {
        let start = self.structure.len() as u32;
        let group = self.open_groups.last().copied();
        self.structure.chunks.try_push(MmpChunk { name, atoms: start..start, group, style, ..MmpChunk::default() })?;
        self.has_loose_chunk |= group.is_none();
        self.leaf_is_chunk = true;
        Ok(())
    }

    fn begin_group(&mut self, name: String) -> Result<()> {
        if self.open_groups.len() == MAX_DEPTH {
            fail!("groups are nested more than {MAX_DEPTH} deep");
        }
        let group = self.structure.groups.len() as u32;
        let parent = self.open_groups.last().copied();
        self.structure.groups.try_push(Group { name, parent })?;
        self.top_groups.try_extend(parent.is_none().then_some(group))?;
        self.open_groups.push(group);
        Ok(())
    }

    fn info(&mut self, text: &[u8]) {
        let mut sides = text.splitn(2, |&byte| byte == b'=').map(Fields);
        let [Some(mut key), Some(mut value)] = [sides.next(), sides.next()] else { return };
        let Some(chunk) = self.structure.chunks.last_mut() else { return };
        match (key.word(), key.word()) {
            (b"leaf", b"hidden") if self.leaf_is_chunk => chunk.hidden = value.word() == b"True",
            (b"chunk", b"color") => chunk.color = value.reals("").ok().map(|color| color.map(|value| value as u8)),
            _ => {}
        }
    }

    /// Of three groups at the top, the last is the clipboard; of two or three, the first holds the views.
    fn finish(self) -> Structure {
        let mut structure = self.structure;
        let roles = if self.has_loose_chunk { &[][..] } else { &self.top_groups };
        if let &[_, _, clipboard] = roles
            && structure.groups[clipboard as usize].name == "Clipboard"
        {
            structure.groups.truncate(clipboard as usize);
            structure.chunks.retain(|chunk| chunk.group < Some(clipboard));
            let atoms = structure.chunks.last().map_or(0, |chunk| chunk.atoms.end);
            structure.positions.truncate(atoms as usize);
            structure.elements.truncate(atoms as usize);
            structure.bonds.retain(|bond| bond.atoms[1] < atoms);
        }
        if let &([model] | [_, model] | [_, model, _]) = roles {
            structure.title.clone_from(&structure.groups[model as usize].name);
        }
        Structure { bonds: Bond::distinct(structure.bonds.take()).into(), bonds_complete: true, ..structure }
    }
}

/// The name in brackets at the start of a text, and what follows it.
fn name(text: &[u8]) -> (String, &[u8]) {
    let (name, rest) = text.split_at(text.iter().position(|&byte| byte == b')').map_or(0, |end| end + 1));
    let name = printable(name);
    let name = name.trim_start_matches('(').trim_end_matches(')');
    (name.replace("%28", "(").replace("%29", ")").replace("%25", "%"), rest)
}

fn chunk_style(code: &[u8]) -> ChunkStyle {
    match code {
        b"inv" | b"Invisible" => ChunkStyle::Invisible,
        b"vdw" | b"CPK" => ChunkStyle::Spacefill,
        b"cpk" | b"BallAndStick" => ChunkStyle::BallAndStick,
        b"tub" | b"Tubes" | b"lin" | b"Lines" => ChunkStyle::Sticks,
        _ => ChunkStyle::Inherit,
    }
}
