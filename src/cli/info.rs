//! `lozenge info`: what one frame of a file holds, for people or as one line of JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use glam::DVec3;
use serde_json::{Value, json};

use super::options::counts;
use super::warn;
use crate::analysis;
use crate::formats::{self, Contents, Format};
use crate::model::{
    AssemblyPart, AtomSet, Bond, BondKind, Element, Extent, LengthUnit, Map, Statistics, Structure, bounding_box,
};
use crate::progress::Progress;
use crate::scene::FrameIndex;
use crate::select::Expression;
use crate::session::fetch;

/// What `lozenge info` is asked.
#[derive(Debug, clap::Args)]
pub(super) struct InfoArguments {
    /// A structure file, a density map, or an ID such as pdb:4hhb or af:P69905
    file: PathBuf,
    /// Trajectories of the same atoms, or the other files of a series
    trajectory: Vec<PathBuf>,
    /// The first file's format [default: by extension, else by content]
    #[arg(long)]
    format: Option<Format>,
    /// Describe a biological assembly
    #[arg(long, value_name = "ID")]
    assembly: Option<String>,
    /// Describe periodic copies of the cell
    #[arg(long, value_name = "A,B,C", default_value = "1,1,1", value_parser = counts)]
    replicate: [u32; 3],
    /// The frame to describe, counted from 0
    #[arg(long, value_name = "N|last", default_value = "0")]
    frame: FrameIndex,
    /// Describe only these atoms, such as "chain A and name CA"
    #[arg(long, value_name = "EXPRESSION")]
    select: Option<String>,
    /// Write one line of JSON
    #[arg(long)]
    json: bool,
}

/// Describes the file on standard output. Warnings also go to standard error.
pub(super) fn run(arguments: InfoArguments) -> anyhow::Result<()> {
    let progress = Progress::default();
    let selection = arguments.select.as_deref().map(Expression::parse).transpose()?;
    let files = [&arguments.file].into_iter().chain(&arguments.trajectory);
    let paths = files.map(|file| fetch::resolve(file, &progress)).collect::<Result<Vec<_>, _>>()?;
    let contents = formats::contents(&paths[0], arguments.format, &progress);
    let read_map = || -> anyhow::Result<_> {
        let (record, warnings) = formats::read_map_as(&paths[0], arguments.format, 0, &progress)?;
        let facts = map_facts(&record.map);
        Ok((if arguments.json { vec![("map", object(facts))] } else { facts }, warnings))
    };
    if contents == Contents::Maps {
        let is_plain =
            paths.len() == 1 && selection.is_none() && arguments.assembly.is_none() && arguments.replicate == [1; 3];
        anyhow::ensure!(is_plain, "{}: a map has no atoms to move, select or copy", arguments.file.display());
        let (facts, warnings) = read_map()?;
        return write(facts, &warnings, arguments.json);
    }
    let source = formats::open(&paths, arguments.format, &progress)?;
    let frame = match arguments.frame {
        FrameIndex::Number(frame) => frame,
        FrameIndex::Last => source.frames(&progress)? - 1,
    };
    let structure = source.read(frame, &progress)?;
    let frames = source.frames(&progress)?;
    let mut parts = structure
        .copies(arguments.assembly.as_deref(), arguments.replicate)
        .with_context(|| arguments.file.display().to_string())?;
    if let Some(selection) = selection {
        parts = selection.evaluate(&structure).with_context(|| arguments.file.display().to_string())?.cut(&parts);
    }
    let mut facts = facts(&structure, &parts, frames, &progress)?;
    let mut warnings = source.warnings();
    if contents == Contents::AtomsAndMaps {
        let (map_facts, map_warnings) = read_map()?;
        facts.extend(map_facts);
        warnings.extend(map_warnings);
    }
    write(facts, &warnings, arguments.json)
}

type Facts = Vec<(&'static str, Value)>;

fn write(mut facts: Facts, warnings: &[String], as_json: bool) -> anyhow::Result<()> {
    warn(warnings);
    let mut output = io::stdout().lock();
    if as_json {
        facts.push(("warnings", json!(warnings)));
        writeln!(output, "{}", object(facts))?;
    } else {
        for (key, text) in facts.iter().map(|(key, value)| (key, readable(value))).filter(|(_, text)| !text.is_empty())
        {
            writeln!(output, "{key:<12} {text}")?;
        }
    }
    Ok(())
}

/// Atoms, elements and positions are those of the copies. Bonds, residues and chains are those of the file, but
/// double and triple bonds only those between the atoms that are described.
fn facts(structure: &Structure, parts: &[AssemblyPart], frames: usize, progress: &Progress) -> anyhow::Result<Facts> {
    let extent = Extent::of(structure, parts);
    let bonds = analysis::bonds(structure, progress)?;
    let covalent = analysis::covalent(structure, &bonds).count();
    let included = AtomSet::from_runs(structure.len(), parts.iter().flat_map(|part| part.atoms.iter().cloned()));
    let is_included = |bond: &&Bond| bond.atoms.iter().all(|&atom| included.contains(atom as usize));
    let of_order = |kind| bonds.iter().filter(|bond| bond.kind == kind).filter(is_included).count();
    let mut facts = vec![
        ("title", json!(structure.title)),
        ("atoms", json!(extent.atoms)),
        ("bonds", json!(covalent)),
        ("double_bonds", json!(of_order(BondKind::Double))),
        ("triple_bonds", json!(of_order(BondKind::Triple))),
        ("residues", json!(structure.residue_count())),
        ("chains", json!(structure.chain_count())),
        ("frames", json!(frames)),
        ("elements", json!(element_counts(structure, parts))),
        ("columns", structure.columns.iter().map(|column| json!(column.name)).collect()),
        ("assemblies", structure.assemblies.iter().map(|assembly| json!(assembly.id)).collect()),
    ];
    let point = |scene_point| point(scene_point, structure.unit);
    facts.push(("unit", json!(structure.unit.symbol())));
    facts.extend(structure.cell.map(|cell| ("cell", (0..3).map(|edge| point(cell.vectors.col(edge))).collect())));
    if !structure.lacks_positions && extent.atoms > 0 {
        let [low, high] = bounding_box(structure, parts);
        facts.extend([("centroid", point(extent.centroid)), ("bbox_min", point(low)), ("bbox_max", point(high))]);
    }
    Ok(facts)
}

fn map_facts(map: &Map) -> Facts {
    let Statistics { min, max, mean, sigma, max_position } = *map.statistics();
    let point = |scene_point| point(scene_point, LengthUnit::ANGSTROM);
    let steps = map.to_space().matrix3;
    let mut facts = vec![
        ("size", json!(map.size().to_array())),
        ("spacing", point(DVec3::from([0, 1, 2].map(|axis| steps.col(axis).length())))),
        ("origin", point(map.to_space().translation)),
    ];
    // By way of its shortest text, a single-precision number gains no false digits.
    let number = |value: f32| json!(value.to_string().parse::<f64>().ok());
    facts.extend(
        [("min", min), ("max", max), ("mean", mean), ("sigma", sigma)].map(|(key, value)| (key, number(value))),
    );
    facts.push(("max_position", point(max_position)));
    facts
}

fn point(scene_point: DVec3, unit: LengthUnit) -> Value {
    const DECIMALS: i32 = 4;
    // Adding zero takes the sign from -0.
    let rounded = |value| unit.number(value, DECIMALS).parse::<f64>().map(|value| value + 0.0).ok();
    json!(scene_point.to_array().map(rounded))
}

fn object(facts: Facts) -> Value {
    facts.into_iter().collect()
}

fn element_counts(structure: &Structure, parts: &[AssemblyPart]) -> BTreeMap<&'static str, u64> {
    let mut counts = [0; Element::COUNT];
    for part in parts {
        part.atom_indices().for_each(|atom| counts[structure.elements[atom].index()] += part.operators.len() as u64);
    }
    Element::all().map(Element::symbol).zip(counts).filter(|&(_, count)| count > 0).collect()
}

fn readable(value: &Value) -> String {
    let joined = |items: Vec<String>| items.join(", ");
    match value {
        Value::String(text) => text.clone(),
        Value::Array(rows) if rows.iter().all(Value::is_array) => {
            joined(rows.iter().map(|row| format!("({})", readable(row))).collect())
        }
        Value::Array(items) => joined(items.iter().map(readable).collect()),
        Value::Object(counts) => joined(counts.iter().map(|(key, count)| format!("{key} {count}")).collect()),
        number => number.to_string(),
    }
}
