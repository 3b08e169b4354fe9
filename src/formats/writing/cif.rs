//! mmCIF, with the categories that programs need to tell polymers, ligands, bonds, helices and strands.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Write};

use super::excerpt::{ExcerptBond, ExcerptResidue};
use super::fields::{UprightCell, helix_class};
use super::losses::Feature::{
    self, Altlocs, AromaticBonds, AtomNames, Bonds, Chains, Elements, Entities, Insertions, Residues,
};
use super::{Excerpt, FixedPoint, Losses, names};
use crate::analysis::ResidueClass;
use crate::model::BondKind;

const HELD: [Feature; 10] =
    [AtomNames, Elements, Residues, Insertions, Altlocs, Chains, Entities, Bonds, AromaticBonds, Feature::Secondary];
const COLUMNS: [&str; 3] = ["occupancy", "b_factor", "formal_charge"];
/// The items that name a residue, where `*` stands for its role.
const RESIDUE_ITEMS: &str =
    "*_label_comp_id *_label_asym_id *_label_seq_id *_auth_asym_id *_auth_seq_id pdbx_*_PDB_ins_code";
const ATOM_ITEMS: &str = "*_label_atom_id pdbx_*_label_alt_id";
const SITE_ITEMS: &str = "group_PDB id type_symbol label_atom_id label_alt_id label_entity_id label_comp_id \
    label_asym_id label_seq_id auth_asym_id auth_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy \
    B_iso_or_equiv pdbx_formal_charge pdbx_PDB_model_num";

pub(super) fn write(excerpt: &Excerpt, output: &mut dyn Write, losses: &mut Losses) -> io::Result<()> {
    let cell = excerpt.upright_cell();
    let held: Vec<Feature> = HELD.into_iter().chain(cell.as_ref().map(|_| Feature::Cell)).collect();
    losses.omit_all_but(excerpt, &held, |column| COLUMNS.contains(&column));
    let own: Vec<&str> = excerpt.chains.iter().map(|chain| chain.name).collect();
    let chains = names::numbered(&own);
    losses.rename_chains(&own, &chains);

    let writer = CifWriter::new(excerpt, chains);
    let block = excerpt.files.first().map_or("atoms", |file| &file.name);
    let block = block.replace(|letter: char| !letter.is_ascii_graphic(), "_");
    writeln!(output, "data_{block}\n_entry.id {0}\n_struct.entry_id {0}", value(&block))?;
    writeln!(output, "_struct.title {}", value(&excerpt.title()))?;
    if let Some(UprightCell { cell, lengths, angles }) = cell {
        let items = "length_a length_b length_c angle_alpha angle_beta angle_gamma".split(' ');
        let mut numbers = items.zip(lengths.to_array().into_iter().chain(angles.to_array()));
        numbers.try_for_each(|(item, number)| writeln!(output, "_cell.{item} {number:.4}"))?;
        let group = if cell.periodic.any() { "P 1" } else { excerpt.space_group(losses) };
        writeln!(output, "_symmetry.space_group_name_H-M {}", value(group))?;
        if !cell.periodic.any() && ["", "P 1"].contains(&group) {
            // Without a method, such a cell would be taken for a simulation's box.
            writeln!(output, "_exptl.method OTHER")?;
        }
    }
    writer.entities(output)?;
    writer.secondary(output)?;
    writer.bonds(output, losses)?;
    writer.atoms(output)
}

/// A polymer chain, or all residues of one name that are in no polymer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entity<'a> {
    Polymer { chain: usize },
    Component(&'a str),
}

/// What mmCIF adds to a residue's own names.
struct ResidueLabels {
    entity: usize,
    subchain: usize,
    /// Its place in a polymer's sequence, from 1.
    sequence: Option<u32>,
}

struct CifWriter<'a> {
    excerpt: &'a Excerpt<'a>,
    chains: Vec<String>,
    /// The values of `label_asym_id`.
    subchains: Vec<String>,
    /// The first residue of each entity.
    entities: Vec<&'a ExcerptResidue<'a>>,
    labels: Vec<ResidueLabels>,
}

impl<'a> CifWriter<'a> {
    fn new(excerpt: &'a Excerpt, chains: Vec<String>) -> Self {
        let mut entities = Vec::new();
        let mut entity_numbers = HashMap::new();
        let mut subchains = Vec::new();
        let mut subchain_numbers = HashMap::new();
        // The number and the place in the sequence of each chain's last residue.
        let mut last = HashMap::<usize, (i32, u32)>::new();
        let label = |residue: &'a ExcerptResidue| {
            let chain = residue.chain;
            let kind = if residue.is_polymer() { Entity::Polymer { chain } } else { Entity::Component(residue.name) };
            let entity = *entity_numbers.entry(kind).or_insert_with(|| {
                entities.push(residue);
                entities.len()
            });
            let is_segmented = !residue.segment.is_empty();
            let key = (chain, residue.segment, (!is_segmented).then_some(entity));
            let subchain = *subchain_numbers.entry(key).or_insert_with(|| {
                subchains.push(if is_segmented { residue.segment } else { &*chains[chain] });
                subchains.len() - 1
            });
            let sequence = residue.is_polymer().then(|| {
                let step = |number: i32| residue.number.saturating_sub(number).max(1) as u32;
                let place = last.get(&chain).map_or(1, |&(number, place)| place.saturating_add(step(number)));
                last.insert(chain, (residue.number, place));
                place
            });
            ResidueLabels { entity, subchain, sequence }
        };
        let labels = excerpt.residues.iter().map(label).collect();
        let subchains = names::numbered(&subchains);
        Self { excerpt, chains, subchains, entities, labels }
    }

    fn entities(&self, output: &mut dyn Write) -> io::Result<()> {
        let entities = || (1..).zip(&self.entities);
        let entity = |(number, residue): (usize, &&ExcerptResidue)| match residue.class {
            _ if residue.is_polymer() => {
                format!("{number} polymer {}", value(self.excerpt.chains[residue.chain].entity))
            }
            ResidueClass::Water => format!("{number} water water"),
            _ => format!("{number} non-polymer ?"),
        };
        table(output, "entity", "id type pdbx_description", entities().map(entity))?;
        let polymer = |(number, residue): (usize, &&ExcerptResidue)| {
            let kind = match residue.class {
                ResidueClass::Nucleic if residue.name.starts_with('D') => "polydeoxyribonucleotide",
                ResidueClass::Nucleic => "polyribonucleotide",
                _ => "polypeptide(L)",
            };
            format!("{number} {kind} {}", value(&self.chains[residue.chain]))
        };
        let polymers = entities().filter(|(_, residue)| residue.is_polymer()).map(polymer);
        table(output, "entity_poly", "entity_id type pdbx_strand_id", polymers)
    }

    /// The values of [`RESIDUE_ITEMS`].
    fn residue(&self, index: usize) -> String {
        let ExcerptResidue { name, chain, number, insertion, .. } = self.excerpt.residues[index];
        let ResidueLabels { subchain, sequence, .. } = self.labels[index];
        let [name, subchain, chain] = [name, &self.subchains[subchain], &self.chains[chain]].map(value);
        let sequence = sequence.map_or(".".into(), |place| place.to_string());
        format!("{name} {subchain} {sequence} {chain} {number} {}", letter(insertion, "?"))
    }

    /// The values of [`ATOM_ITEMS`].
    fn atom(&self, atom: usize) -> String {
        format!("{} {}", value(&self.excerpt.name(atom)), letter(self.excerpt.altloc(atom), "."))
    }

    fn secondary(&self, output: &mut dyn Write) -> io::Result<()> {
        let ends = ["beg", "end"].map(|role| RESIDUE_ITEMS.replace('*', role)).join(" ");
        let runs = || {
            (1..).zip(self.excerpt.secondary_runs()).map(|(number, run)| {
                let class = helix_class(self.excerpt.residues[run.start].secondary);
                (number, class, format!("{} {}", self.residue(run.start), self.residue(run.end - 1)))
            })
        };
        let helices = runs().filter_map(|(number, class, ends)| Some(format!("HELX_P H{number} {} {ends}", class?)));
        table(output, "struct_conf", &format!("conf_type_id id pdbx_PDB_helix_class {ends}"), helices)?;
        let strands = || runs().filter(|(_, class, _)| class.is_none());
        table(output, "struct_sheet", "id number_strands", strands().map(|(number, ..)| format!("S{number} 1")))?;
        let ranges = strands().map(|(number, _, ends)| format!("S{number} 1 {ends}"));
        table(output, "struct_sheet_range", &format!("sheet_id id {ends}"), ranges)
    }

    /// A bond that all residues of a name have is their component's. Any other is a link of its own.
    fn bonds(&self, output: &mut dyn Write, losses: &mut Losses) -> io::Result<()> {
        let excerpt = self.excerpt;
        let mut counts = HashMap::<&str, usize>::new();
        excerpt.residues.iter().for_each(|residue| *counts.entry(residue.name).or_default() += 1);
        let has_distinct_names = |residue: &ExcerptResidue| {
            let mut names = HashSet::new();
            residue.atoms.clone().all(|atom| names.insert((excerpt.name(atom), excerpt.altloc(atom))))
        };
        let mut is_nameable = HashMap::new();
        let mut components = BTreeMap::<_, Vec<&ExcerptBond>>::new();
        let mut links = Vec::new();
        for bond in excerpt.bonds.iter().filter(|bond| bond.is_listed) {
            let residues = bond.atoms.map(|atom| excerpt.atoms[atom].residue as usize);
            let name = excerpt.residues[residues[0]].name;
            let can_name = |index: usize| {
                *is_nameable.entry(index).or_insert_with(|| has_distinct_names(&excerpt.residues[index]))
            };
            if !residues.into_iter().all(can_name) {
                losses.omit("bonds of residues whose atoms share names");
            } else if residues[0] == residues[1] {
                let mut names = bond.atoms.map(|atom| excerpt.name(atom));
                names.sort();
                components.entry((name, names, bond.kind)).or_default().push(bond);
            } else {
                links.push(bond);
            }
        }
        components.retain(|(name, ..), bonds| {
            let residues =
                bonds.chunk_by(|a, b| excerpt.atoms[a.atoms[0]].residue == excerpt.atoms[b.atoms[0]].residue);
            let is_common = residues.count() == counts[name];
            links.extend(bonds.iter().filter(|_| !is_common));
            is_common
        });
        let component = |(name, [first, second], kind): (&str, [String; 2], BondKind)| {
            format!("{} {} {} {}", value(name), value(&first), value(&second), order(kind))
        };
        let items = "comp_id atom_id_1 atom_id_2 value_order";
        table(output, "chem_comp_bond", items, components.into_keys().map(component))?;
        let ends = ["ptnr1", "ptnr2"].map(|role| format!("{RESIDUE_ITEMS} {ATOM_ITEMS} *_symmetry").replace('*', role));
        let rows = (1..).zip(links).map(|(number, bond)| self.link(number, bond));
        table(output, "struct_conn", &format!("id conn_type_id {} pdbx_value_order", ends.join(" ")), rows)
    }

    fn link(&self, number: usize, bond: &ExcerptBond) -> String {
        let kind = match bond.kind {
            BondKind::Coordination => "metalc",
            _ if bond.atoms.iter().all(|&atom| self.excerpt.own_name(atom) == "SG") => "disulf",
            _ => "covale",
        };
        let end = |atom: usize| {
            format!("{} {} 1_555", self.residue(self.excerpt.atoms[atom].residue as usize), self.atom(atom))
        };
        format!("{kind}{number} {kind} {} {}", bond.atoms.map(end).join(" "), order(bond.kind))
    }

    fn atoms(&self, output: &mut dyn Write) -> io::Result<()> {
        let excerpt = self.excerpt;
        let serials = excerpt.serials()?;
        heading(output, "atom_site", SITE_ITEMS)?;
        let mut identity = String::new();
        for atom in excerpt.places() {
            let atom = atom?;
            let residue = excerpt.residue(atom);
            if atom == residue.atoms.start {
                let index = excerpt.atoms[atom].residue as usize;
                identity = format!("{} {}", self.labels[index].entity, self.residue(index));
            }
            let record = if residue.is_hetero { "HETATM" } else { "ATOM" };
            let symbol = excerpt.element(atom).symbol().to_ascii_uppercase();
            let [x, y, z] = excerpt.atoms[atom].position.to_array().map(|value| FixedPoint { value, decimals: 4 });
            let occupancy = excerpt.number(atom, "occupancy").unwrap_or(1.0) as f32;
            let b_factor = excerpt.number(atom, "b_factor").unwrap_or(0.0) as f32;
            write!(output, "{record} {} {symbol} {} {identity} ", serials[atom], self.atom(atom))?;
            writeln!(output, "{x} {y} {z} {occupancy} {b_factor} {} 1", excerpt.formal_charge(atom))?;
        }
        writeln!(output, "#")
    }
}

fn heading(output: &mut dyn Write, category: &str, items: &str) -> io::Result<()> {
    writeln!(output, "#\nloop_")?;
    items.split_whitespace().try_for_each(|item| writeln!(output, "_{category}.{item}"))
}

/// Writes a loop, unless it has no rows.
fn table(output: &mut dyn Write, category: &str, items: &str, rows: impl Iterator<Item = String>) -> io::Result<()> {
    let mut rows = rows.peekable();
    if rows.peek().is_some() {
        heading(output, category, items)?;
    }
    rows.try_for_each(|row| writeln!(output, "{row}"))
}

/// A text of one line as one value, in whatever quotes keep it from being read as anything else.
fn value(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"+-".contains(&byte);
    match text {
        "" => "?".into(),
        _ if text.bytes().all(is_plain) => text.into(),
        _ if !text.contains('"') => format!("\"{text}\""),
        _ if !text.contains('\'') => format!("'{text}'"),
        _ => format!("\n;{text}\n;\n"),
    }
}

fn letter(byte: u8, otherwise: &str) -> String {
    if byte == 0 { otherwise.into() } else { value(&char::from(byte).to_string()) }
}

fn order(kind: BondKind) -> &'static str {
    match kind {
        BondKind::Single | BondKind::Coordination => "sing",
        BondKind::Double => "doub",
        BondKind::Triple => "trip",
        BondKind::Aromatic => "arom",
    }
}
