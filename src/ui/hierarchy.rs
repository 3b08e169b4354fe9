//! What the open files hold, as the rows of the tree and the letters of the sequence strip.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use egui::Context;

use super::background::BackgroundValue;
use super::widgets::Icon;
use crate::analysis::align::MIN_RESIDUES;
use crate::analysis::{ResidueClass, residue_classes};
use crate::app::App;
use crate::model::Structure;
use crate::scene::{DataSource, LoadedFile};

/// A branch with more rows than this is closed at first.
const MAX_OPEN_ROWS: usize = 40;
/// The branches for residues that are in no polymer. The first is listed before the chains, and the others after them.
const CATEGORIES: [ResidueCategory; 5] = [
    ResidueCategory {
        name: "Ligands",
        icon: Icon::Hexagon,
        classes: &[ResidueClass::Ligand, ResidueClass::Sugar, ResidueClass::InorganicLigand],
    },
    ResidueCategory { name: "Lipids", icon: Icon::Tally4, classes: &[ResidueClass::Lipid] },
    ResidueCategory { name: "Ions", icon: Icon::CirclePlus, classes: &[ResidueClass::Ion] },
    ResidueCategory { name: "Others", icon: Icon::Shapes, classes: &[ResidueClass::Other] },
    ResidueCategory { name: "Water", icon: Icon::Droplet, classes: &[ResidueClass::Water] },
];

struct ResidueCategory {
    name: &'static str,
    icon: Icon,
    classes: &'static [ResidueClass],
}

/// A row of the tree. The rows under it follow it.
pub(super) struct HierarchyNode {
    pub file: usize,
    pub depth: u32,
    /// The index of the first row that is not under it.
    pub end: u32,
    pub content: NodeContent,
}

pub(super) enum NodeContent {
    Residue(u32),
    Branch(Box<Branch>),
}

pub(super) struct Branch {
    pub name: String,
    pub icon: Icon,
    pub atoms: Vec<Range<u32>>,
    /// Whether the rows under it are shown at first.
    pub open: bool,
}

/// A polymer's residues, in order.
pub(super) struct SequenceChain {
    pub file: usize,
    pub name: String,
    pub residues: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Hierarchy {
    pub nodes: Vec<HierarchyNode>,
    pub chains: Vec<SequenceChain>,
}

/// Keeps the hierarchy of the scene, made in the background.
#[derive(Default)]
pub(super) struct HierarchyCache {
    /// Each file, with its frame if other frames may have other atoms.
    key: Vec<(DataSource, Option<usize>)>,
    hierarchy: Option<BackgroundValue<Arc<Hierarchy>>>,
    /// As of the last hierarchy that was ready, so that the strip does not come and go.
    pub has_sequence: bool,
    /// The names of the files that have a chain long enough to be aligned, as of the same.
    pub polymer_files: BTreeSet<String>,
}

impl HierarchyCache {
    /// The hierarchy of the scene that is shown, once it is ready.
    pub fn update(&mut self, context: &Context, app: &App) -> Option<Arc<Hierarchy>> {
        let scene = app.scene()?;
        let files = || scene.document.files.iter().zip(&scene.files);
        let frame = |file: &LoadedFile| {
            file.source.as_ref().filter(|source| !source.has_fixed_topology()).and(Some(file.frame))
        };
        if !files().map(|(file, loaded)| (&file.source, frame(loaded))).eq(self.key.iter().map(|(a, b)| (a, *b))) {
            self.key = files().map(|(file, loaded)| (file.source.clone(), frame(loaded))).collect();
            let files: Vec<_> = files().map(|(file, loaded)| (file.name.clone(), loaded.structure.clone())).collect();
            self.hierarchy = Some(BackgroundValue::new(move || Arc::new(Hierarchy::of(&files))));
        }
        let hierarchy = self.hierarchy.as_mut()?.get(context)?;
        self.has_sequence = hierarchy.chains.iter().any(|chain| chain.residues.len() > 1);
        let chains = hierarchy.chains.iter().filter(|chain| chain.residues.len() >= MIN_RESIDUES);
        let files = chains.map(|chain| chain.file).collect::<BTreeSet<_>>();
        self.polymer_files = files.into_iter().map(|file| scene.document.files[file].name.clone()).collect();
        Some(hierarchy.clone())
    }
}

impl Hierarchy {
    fn of(files: &[(String, Arc<Structure>)]) -> Self {
        let mut hierarchy = Self::default();
        for (file, (name, structure)) in files.iter().enumerate() {
            let root = hierarchy.begin(file, 0, name, Icon::File, 0..structure.len() as u32);
            if structure.chunks.is_empty() {
                hierarchy.residues(file, structure)
            } else {
                hierarchy.chunks(file, structure)
            }
            hierarchy.end(root, true);
        }
        hierarchy
    }

    fn begin(&mut self, file: usize, depth: usize, name: &str, icon: Icon, atoms: Range<u32>) -> usize {
        let branch = Branch { name: name.into(), icon, atoms: vec![atoms], open: false };
        self.push(file, depth, NodeContent::Branch(Box::new(branch)));
        self.nodes.len() - 1
    }

    fn push(&mut self, file: usize, depth: usize, content: NodeContent) {
        self.nodes.push(HierarchyNode { file, depth: depth as u32, end: self.nodes.len() as u32 + 1, content });
    }

    /// Adds atoms to a branch. They come after those that it has.
    fn extend(&mut self, node: usize, atoms: Range<u32>) {
        if let NodeContent::Branch(branch) = &mut self.nodes[node].content {
            match branch.atoms.last_mut().filter(|last| last.end == atoms.start) {
                Some(last) => last.end = atoms.end,
                None => branch.atoms.push(atoms),
            }
        }
    }

    /// Puts all rows since `node` under it.
    fn end(&mut self, node: usize, open: bool) {
        self.nodes[node].end = self.nodes.len() as u32;
        if let NodeContent::Branch(branch) = &mut self.nodes[node].content {
            branch.open = open;
        }
    }

    fn residues(&mut self, file: usize, structure: &Structure) {
        let mut chains = BTreeMap::<[u32; 2], Vec<u32>>::new();
        let mut by_category = CATEGORIES.map(|_| Vec::new());
        let segments = structure.chains.segments.codes().iter().copied().chain(std::iter::repeat(0));
        let mut runs =
            structure.chain_runs().zip(segments).map(|((atoms, chain), segment)| (atoms, [chain, segment])).peekable();
        for (residue, class) in (0..).zip(residue_classes(structure)) {
            while runs.next_if(|(atoms, _)| atoms.end <= structure.residues.starts[residue as usize]).is_some() {}
            match CATEGORIES.iter().position(|category| category.classes.contains(&class)) {
                Some(category) => by_category[category].push(residue),
                None => chains.entry(runs.peek().map_or([0; 2], |&(_, key)| key)).or_default().push(residue),
            }
        }
        // Ligands are what people look for, so they come before what may be hundreds of chains.
        let [ligands, others @ ..] = &by_category;
        let [first, other_categories @ ..] = &CATEGORIES;
        self.branch(file, structure, first.name, first.icon, ligands, ligands.len() <= MAX_OPEN_ROWS);
        // The models of a biological unit are segments that have the same chains.
        let repeated: BTreeSet<u32> =
            chains.keys().zip(chains.keys().skip(1)).filter(|(a, b)| a[0] == b[0]).map(|(a, _)| a[0]).collect();
        for ([chain, _], residues) in chains {
            let [_, segment] = structure.chain_names(structure.residues.starts[residues[0] as usize]);
            let name = match chain_name(structure, residues[0]) {
                "" => "Polymer".into(),
                name if repeated.contains(&chain) => {
                    format!("Segment {segment}, chain {}", structure.chains.title(name))
                }
                name => format!("Chain {}", structure.chains.title(name)),
            };
            self.branch(file, structure, &name, Icon::Spline, &residues, false);
            self.chains.push(SequenceChain { file, name, residues });
        }
        for (ResidueCategory { name, icon, .. }, residues) in other_categories.iter().zip(others) {
            self.branch(file, structure, name, *icon, residues, false);
        }
    }

    fn branch(&mut self, file: usize, structure: &Structure, name: &str, icon: Icon, residues: &[u32], open: bool) {
        let Some(&first) = residues.first() else { return };
        let start = structure.residues.starts[first as usize];
        let branch = self.begin(file, 1, name, icon, start..start);
        for &residue in residues {
            self.extend(branch, structure.residue_atoms(residue as usize));
            self.push(file, 2, NodeContent::Residue(residue));
        }
        self.end(branch, open);
    }

    fn chunks(&mut self, file: usize, structure: &Structure) {
        // The groups that hold the last chunk, outermost first, each with its row.
        let mut open: Vec<(u32, usize)> = Vec::new();
        let end = |hierarchy: &mut Self, row: usize| {
            hierarchy.end(row, hierarchy.nodes.len() - row <= MAX_OPEN_ROWS || hierarchy.nodes[row].depth == 1)
        };
        for chunk in structure.chunks.iter().filter(|chunk| !chunk.atoms.is_empty()) {
            let mut path: Vec<u32> =
                std::iter::successors(chunk.group, |&group| structure.groups[group as usize].parent).collect();
            path.reverse();
            let kept = open.iter().zip(&path).take_while(|((open, _), group)| open == *group).count();
            open.drain(kept..).for_each(|(_, row)| end(self, row));
            for &group in &path[kept..] {
                let name = &structure.groups[group as usize].name;
                let start = chunk.atoms.start;
                open.push((group, self.begin(file, open.len() + 1, name, Icon::Folder, start..start)));
            }
            open.iter().for_each(|&(_, row)| self.extend(row, chunk.atoms.clone()));
            self.begin(file, open.len() + 1, &chunk.name, Icon::Box, chunk.atoms.clone());
        }
        open.into_iter().for_each(|(_, row)| end(self, row));
    }
}

/// The name of a residue's chain, or else of its segment.
pub(super) fn chain_name(structure: &Structure, residue: u32) -> &str {
    let [chain, segment] = structure.chain_names(structure.residues.starts[residue as usize]);
    if chain.is_empty() { segment } else { chain }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(name: &str, text: &str) -> Vec<String> {
        let structure = Arc::new(crate::formats::parse(name, text.as_bytes()).unwrap());
        let row = |node: &HierarchyNode| match &node.content {
            NodeContent::Residue(residue) => format!("{} {}", node.depth, structure.residue_title(*residue as usize)),
            NodeContent::Branch(branch) => format!("{} {} {:?} to {}", node.depth, branch.name, branch.atoms, node.end),
        };
        Hierarchy::of(&[("file".into(), structure.clone())]).nodes.iter().map(row).collect()
    }

    #[test]
    fn a_chain_that_comes_back_is_one_branch() {
        let atoms = [("GLY A", 1), ("HOH A", 2), ("ALA B", 1), ("SER A", 3)];
        let line = |(residue, number): (&str, i32)| {
            format!("ATOM      1  CA  {residue}{number:4}    {:8.3}   0.000   0.000\n", 9.0 * f64::from(number))
        };
        let expected = [
            "0 file [0..4] to 8",
            "1 Chain A [0..1, 3..4] to 4",
            "2 GLY 1",
            "2 SER 3",
            "1 Chain B [2..3] to 6",
            "2 ALA 1",
            "1 Water [1..2] to 8",
            "2 HOH 2",
        ];
        assert_eq!(rows("a.pdb", &atoms.map(line).concat().replace(" CA  HOH", " O   HOH")), expected);
    }

    #[test]
    fn the_segments_of_a_chain_are_branches_of_their_own() {
        let line = |segment: i32| {
            format!(
                "ATOM      1  CA  GLY A   1    {:8.3}   0.000   0.000  1.00  0.00      {segment}\n",
                9.0 * f64::from(segment)
            )
        };
        let rows = rows("a.pdb", &[1, 2].map(line).concat());
        assert_eq!([&rows[1], &rows[3]], ["1 Segment 1, chain A [0..1] to 3", "1 Segment 2, chain A [1..2] to 5"]);
    }

    #[test]
    fn groups_hold_their_chunks_and_groups() {
        let chunk = |name, atom| format!("mol ({name}) def\natom {atom} (6) ({atom}000, 0, 0) def\n");
        let [shaft, blade, casing] = [chunk("shaft", 1), chunk("blade", 2), chunk("casing", 3)];
        let text = format!(
            "mmpformat 050920 required\ngroup (pump)\ngroup (rotor)\n{shaft}{blade}egroup (rotor)\n{casing}egroup (pump)\nend\n"
        );
        let expected = [
            "0 file [0..3] to 6",
            "1 pump [0..3] to 6",
            "2 rotor [0..2] to 5",
            "3 shaft [0..1] to 4",
            "3 blade [1..2] to 5",
            "2 casing [2..3] to 6",
        ];
        assert_eq!(rows("a.mmp", &text), expected);
    }
}
