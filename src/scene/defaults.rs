//! The layers that suit a file's content.

use super::document::index_list;
use super::{
    Colouring, DataSource, Document, Error, File, FrameEvaluator, Layer, LayerId, Scheme, Selection, Switch, palette,
};
use crate::analysis::residues::polymers::monomers;
use crate::analysis::{self, ResidueClass};
use crate::model::{ChunkStyle, Element, Structure, atoms_in};
use crate::parameter::Colour;
use crate::shapes::Style;

/// Up to this many atoms without a polymer are shown as ball-and-stick.
const FEW_ATOMS: u64 = 2000;
/// A metal has this share of metal atoms. The rest may be adsorbed or dissolved.
const MIN_METAL_SHARE: f64 = 0.8;
/// So many waters hide a solute even in such a small system.
const BURYING_WATERS: usize = 100;
/// The same for a crystal, whose pores and polyhedra spacefill would hide.
const FEW_CRYSTAL_ATOMS: u64 = 100_000;
/// A polymer of fewer residues is shown as a small molecule.
const FEW_RESIDUES: usize = 10;
/// A polymer of more atoms, in all copies, is shown as spacefill: a cartoon's ribbons would be thinner than a pixel.
const HUGE: u64 = 600_000;
/// Ligands, and the residues that hold them by a bond. Without those, a glycan would float beside the cartoon.
const LIGANDS_WITH_ANCHORS: &str = "ligand or (byres (polymer and (neighbor (ligand and elem C))))";
/// The carbons of ligands.
pub(super) const LIGAND: Colour = Colour::hex(0x7fd46a);

impl Layer {
    /// A layer in the colours that go with its style. It gets its id as it joins a document.
    pub(super) fn new(title: &str, file: &File, structure: &Structure, selection: Selection, style: Style) -> Self {
        let scheme = match style.traits().shows_atoms {
            _ if !structure.chunks.is_empty() => Scheme::Part,
            false if structure.is_predicted => Scheme::Confidence,
            false if structure.residue_count() > 1 => Scheme::Chain,
            _ if file.is_crystal() => Scheme::Species,
            _ => Scheme::Element,
        };
        Self {
            id: LayerId::default(),
            title: title.into(),
            file: file.id,
            selection,
            except: Vec::new(),
            style,
            colouring: Colouring::Scheme(scheme),
            visible: true,
            is_spared: false,
            arrows: None,
        }
    }

    /// The same in its file's own colour, if that has one: all over, or where it goes by element, on its carbons.
    pub(super) fn tinted(self, own: Option<Colour>) -> Self {
        let colouring = match (own, self.colouring) {
            (None, same) | (_, same @ Colouring::Scheme(Scheme::Part | Scheme::Residue)) => same,
            (Some(own), Colouring::Scheme(Scheme::Element | Scheme::Species) | Colouring::Carbons(_)) => {
                Colouring::Carbons(own)
            }
            (Some(own), _) => Colouring::Uniform(own),
        };
        Self { colouring, ..self }
    }

    fn coloured(self, scheme: Scheme) -> Self {
        Self { colouring: Colouring::Scheme(scheme), ..self }
    }
}

/// One layer of everything.
pub(super) fn in_one_style(file: &File, structure: &Structure, style: Style) -> Layer {
    let scheme = if matches!(style, Style::Cartoon | Style::Ribbon) { Scheme::Chain } else { Scheme::Element };
    Layer::new("Everything", file, structure, Selection::in_file("all", file.id), style).coloured(scheme)
}

/// The layers of a file that has just been opened. Beside an earlier file, they are in a colour of its own.
pub(super) fn layers(evaluator: FrameEvaluator, file: &File) -> Result<Vec<Layer>, Error> {
    let layers = layers_by_content(evaluator, file)?.into_iter();
    let own = own_colour(evaluator.document, file);
    Ok(layers.map(|layer| layer.tinted(own)).collect())
}

/// The colour that tells a file from those that were opened before it, if any was.
pub(super) fn own_colour(document: &Document, file: &File) -> Option<Colour> {
    document.files.first().filter(|first| first.id < file.id).map(|_| palette::further_file(file.id.0 - 1))
}

/// The layers that frame 0 of a file and its copies suggest.
///
/// They always show something: every class of residue has a layer that can draw it, and only water beside other
/// molecules is hidden.
fn layers_by_content(evaluator: FrameEvaluator, file: &File) -> Result<Vec<Layer>, Error> {
    let first = evaluator.at(0).file(file)?;
    let structure = first.structure(evaluator.context)?;
    let parts = first.parts(evaluator.context)?;
    let layer =
        |title, atoms: &str, style| Layer::new(title, file, &structure, Selection::in_file(atoms, file.id), style);
    let atoms = atoms_in(&parts);
    let has_elements = || structure.elements.iter().any(|&element| element != Element::X);
    let is_small =
        atoms <= FEW_ATOMS && (has_elements() || !structure.bonds.is_empty()) || file.source == DataSource::BuiltIn;
    let metals = || structure.elements.iter().filter(|element| element.is_metal()).count() as f64;
    let is_metal = || structure.bonds.is_empty() && metals() >= MIN_METAL_SHARE * structure.len() as f64;
    let has_receptor =
        || evaluator.document.layers.iter().any(|layer| layer.file < file.id && layer.style == Style::Cartoon);
    let plain = match is_small && !is_metal() {
        true if structure.cell.is_none() && has_elements() && has_receptor() => Style::Sticks,
        true => Style::BallAndStick,
        false => Style::Spacefill,
    };
    if !structure.chunks.is_empty() {
        return Ok(chunk_layers(file, &structure, plain));
    }

    if file.is_crystal() && structure.residue_count() <= 1 && atoms <= FEW_CRYSTAL_ATOMS {
        return Ok(vec![layer("All", "all", Style::BallAndStick)]);
    }

    let classes = analysis::residue_classes(&structure);
    let residues = |wanted: &[ResidueClass]| classes.iter().filter(|class| wanted.contains(class)).count();
    use ResidueClass::{Ion, Lipid, Nucleic, Other, Water};
    let has_polymer = residues(ResidueClass::POLYMERS) >= FEW_RESIDUES;
    let least_waters = if is_small { BURYING_WATERS } else { 1 };
    let is_solvated = residues(&[Water]) >= least_waters && residues(&[Water, Ion]) < classes.len();
    let has_bilayer = analysis::bilayer_normal(&structure, &classes).is_some();
    if !has_polymer && !is_solvated && !has_bilayer {
        let are_beads = structure.residues.names.table().len() > 1 && !has_elements();
        let is_melt = || !has_elements() && structure.types.windows(2).all(|pair| pair[0] == pair[1]);
        let scheme = match are_beads {
            true => Scheme::Residue,
            false if structure.chain_count() > 1 && is_melt() => Scheme::Chain,
            false => Scheme::Element,
        };
        return Ok(vec![layer("All", "all", plain).coloured(scheme)]);
    }
    let water = Layer { visible: false, ..layer("Water", "water", Style::BallAndStick) };
    let polymer = atoms_in(&analysis::class_atoms(&structure, &classes, ResidueClass::POLYMERS).cut(&parts));
    if polymer > HUGE {
        let scheme = if structure.chain_count() > 1 { Scheme::Chain } else { Scheme::Copy };
        let all = layer("Structure", "not water", Style::Spacefill).coloured(scheme);
        return Ok([all].into_iter().chain((residues(&[Water]) > 0).then_some(water)).collect());
    }
    let mut chains = layer("Polymer", "polymer", if has_polymer { Style::Cartoon } else { Style::Sticks });
    if chains.colouring == Colouring::Scheme(Scheme::Chain) && polymer_chains(&structure, &classes) == 1 {
        let is_copied = atoms > 3 * structure.len() as u64 / 2;
        // A nucleic acid has no helices or strands to tell apart.
        let alone =
            if residues(&[Nucleic]) > residues(ResidueClass::PROTEINS) { Scheme::Position } else { Scheme::Structure };
        chains = chains.coloured(if is_copied { Scheme::Copy } else { alone });
    }
    let rest = if has_elements() { Style::BallAndStick } else { Style::Spacefill };
    // A cartoon shows nothing of a residue that lacks the atom that it passes through.
    let monomers = if has_polymer { monomers(&structure)? } else { Vec::new() };
    let nucleotides = monomers.iter().filter(|monomer| monomer.is_nucleotide).count();
    let untraced = |classes: &'static [ResidueClass], traced: usize| {
        if has_polymer && 2 * traced < residues(classes) { classes } else { &[] }
    };
    let mut lipids = match has_elements() {
        true => layer("Lipids", "lipid", Style::Sticks),
        false => layer("Lipids", "lipid", rest).coloured(Scheme::Residue),
    };
    let mut ions = layer("Ions", "ion", Style::Spacefill);
    if !has_elements() && residues(&[Lipid]) > 0 {
        ions = ions.coloured(Scheme::Residue);
    }
    if has_bilayer && structure.elements.contains(&Element::H) {
        lipids.except.push(Selection::in_file("hydrogen", file.id));
    }
    let ligands = if has_polymer && has_linked_ligand(&structure, &classes) { LIGANDS_WITH_ANCHORS } else { "ligand" };
    let candidates = [
        (if has_polymer && monomers.is_empty() { &[] } else { ResidueClass::POLYMERS }, chains),
        (untraced(ResidueClass::PROTEINS, monomers.len() - nucleotides), layer("Protein", "protein", rest)),
        (untraced(&[Nucleic], nucleotides), layer("Nucleic acid", "nucleic", rest)),
        (
            ResidueClass::LIGANDS,
            Layer { colouring: Colouring::Carbons(LIGAND), ..layer("Ligands", ligands, Style::Sticks) },
        ),
        (&[Lipid], lipids),
        (&[Ion], ions),
        (&[Other], layer("Others", "inorganic and not ion and not ligand", rest)),
        (&[Water], water),
    ];
    Ok(candidates.into_iter().filter(|(wanted, _)| residues(wanted) > 0).map(|(_, layer)| layer).collect())
}

/// Whether the file states a bond from a ligand's carbon to a polymer.
fn has_linked_ligand(structure: &Structure, classes: &[ResidueClass]) -> bool {
    let is_in =
        |atom, wanted: &[ResidueClass]| structure.residue_of(atom).is_some_and(|row| wanted.contains(&classes[row]));
    let is_link = |carbon: u32, anchor: u32| {
        structure.elements[carbon as usize] == Element::C
            && is_in(carbon, ResidueClass::LIGANDS)
            && is_in(anchor, ResidueClass::POLYMERS)
    };
    structure
        .bonds
        .iter()
        .map(|bond| bond.atoms)
        .any(|[first, second]| is_link(first, second) || is_link(second, first))
}

/// The number of chains that have a polymer, up to 2.
fn polymer_chains(structure: &Structure, classes: &[ResidueClass]) -> usize {
    let polymer = analysis::class_atoms(structure, classes, ResidueClass::POLYMERS);
    let mut chains = structure.chain_runs().filter(|(atoms, _)| polymer.meets(atoms.clone())).map(|(_, chain)| chain);
    chains.next().map_or(0, |first| 1 + usize::from(chains.any(|chain| chain != first)))
}

fn chunk_layers(file: &File, structure: &Structure, inherited: Style) -> Vec<Layer> {
    let styles = [("Spacefill", Style::Spacefill), ("Ball and stick", Style::BallAndStick), ("Sticks", Style::Sticks)];
    let style_of = |style| match style {
        ChunkStyle::Inherit | ChunkStyle::Invisible => inherited,
        ChunkStyle::Spacefill => Style::Spacefill,
        ChunkStyle::BallAndStick => Style::BallAndStick,
        ChunkStyle::Sticks => Style::Sticks,
    };
    let layer = |(title, style)| {
        let runs: Vec<_> = structure
            .chunks
            .iter()
            .filter(|chunk| style_of(chunk.style) == style)
            .map(|chunk| structure.places_of(chunk.atoms.clone()))
            .collect();
        let (title, atoms) = match runs.len() {
            0 => return None,
            count if count == structure.chunks.len() => ("All", "all".into()),
            _ => (title, index_list(runs)),
        };
        Some(Layer::new(title, file, structure, Selection::in_file(&atoms, file.id), style))
    };
    styles.into_iter().filter_map(layer).collect()
}

/// Switches off the chunks that a part hides, unless it hides all its atoms.
pub(super) fn switches(file: &File, structure: &Structure) -> Vec<Switch> {
    let hidden = structure.chunks.iter().filter(|chunk| chunk.hidden || chunk.style == ChunkStyle::Invisible);
    let runs: Vec<_> = hidden.map(|chunk| chunk.atoms.clone()).collect();
    (1..structure.len())
        .contains(&runs.iter().map(ExactSizeIterator::len).sum())
        .then(|| Switch { selection: Selection::in_file(&index_list(runs), file.id), on: false })
        .into_iter()
        .collect()
}
