//! The Coulomb potential of some atoms, with the distance-dependent dielectric ε = 4r, summed as by Barnes and Hut.

use std::ops::Range;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::analysis::{ResidueClass, residue_classes};
use crate::geometry::box_around;
use crate::model::{AssemblyPart, AtomSet, Column, Structure};
use crate::progress::memory::{self, TryGrow};
use crate::progress::{Progress, Stopped};

/// Coulomb's constant in kcal Å/(mol e²), over the dielectric's slope in 1/Å.
const SCALE: f32 = 332.06 / 4.0;
/// No charge counts as nearer than this, in angstroms, which is about as near as a water comes.
const MIN_DISTANCE: f32 = 2.5;
/// A node whose radius is below this share of its distance acts as one positive and one negative charge.
const OPENING_ANGLE: f32 = 0.3;
const CHARGES_PER_LEAF: usize = 8;
/// So many points share one walk through the tree.
const POINTS_PER_WALK: usize = 64;

/// The charge that each of some atoms has at pH 7, in some residues.
struct ChargedGroup {
    residues: &'static [&'static str],
    atoms: &'static [&'static str],
    charge: f32,
}

const SIDE_CHAINS: [ChargedGroup; 5] = [
    ChargedGroup { residues: &["ASP"], atoms: &["OD1", "OD2"], charge: -0.5 },
    ChargedGroup { residues: &["GLU"], atoms: &["OE1", "OE2"], charge: -0.5 },
    ChargedGroup { residues: &["LYS", "LYSH"], atoms: &["NZ"], charge: 1.0 },
    ChargedGroup { residues: &["ARG"], atoms: &["NH1", "NH2"], charge: 0.5 },
    ChargedGroup { residues: &["HIP", "HSP", "HISH"], atoms: &["ND1", "NE2"], charge: 0.5 },
];

/// That of an atom of a polymer. A chain whose first residue has a higher number than 1 is taken to go on unseen.
fn formal_charge(structure: &Structure, residue: usize, class: ResidueClass, name: &str) -> f32 {
    let is_first = || structure.chains.starts.binary_search(&structure.residues.starts[residue]).is_ok();
    match (class, name) {
        (ResidueClass::Nucleic, "OP1" | "OP2" | "O1P" | "O2P") => -0.5,
        (ResidueClass::Nucleic, _) => 0.0,
        (_, "OXT" | "OT2" | "OC2") => -1.0,
        (_, "N") if structure.residues.numbers[residue] <= 1 && is_first() => 1.0,
        _ => {
            let residue = structure.residues.names.get(residue);
            let group =
                SIDE_CHAINS.iter().find(|group| group.residues.contains(&residue) && group.atoms.contains(&name));
            group.map_or(0.0, |group| group.charge)
        }
    }
}

/// A part of the charges.
struct Node {
    /// A sphere around them, with its radius in `w`.
    bounds: Vec4,
    /// The sums of the positive and of the negative ones, each at its centre.
    sums: [Vec4; 2],
    charges: Range<usize>,
    /// The node after its descendants, which follow it.
    next: usize,
}

/// Point charges in a k-d tree. Each is a position, with its charge in `w`.
pub struct Charges {
    charges: Vec<Vec4>,
    nodes: Vec<Node>,
}

impl Charges {
    /// Those of the polymers and of some more atoms, in their first alternate locations: the file's partial charges, or
    /// else formal ones. They lie in each copy that some parts make.
    pub fn of(structure: &Structure, parts: &[AssemblyPart], more: &AtomSet) -> Result<Self, Stopped> {
        let classes = residue_classes(structure);
        let is_charged =
            |column: &&Column| (0..structure.len()).any(|atom| column.number(atom).is_some_and(f64::is_normal));
        let partial = structure.column("charge").filter(is_charged);
        let stated = partial.or(structure.column("formal_charge"));
        let first_location = structure.altlocs.iter().copied().filter(|&letter| letter != 0).min().unwrap_or(0);
        let mut charges = Vec::new();
        for atom in (0..structure.len()).filter(|&atom| [0, first_location].contains(&structure.altloc(atom))) {
            let residue = structure.residue_of(atom as u32);
            let charge = match residue.filter(|&residue| ResidueClass::POLYMERS.contains(&classes[residue])) {
                Some(residue) if partial.is_none() => {
                    formal_charge(structure, residue, classes[residue], structure.names.get(atom))
                }
                None if !more.contains(atom) => 0.0,
                _ => stated.and_then(|column| column.number(atom)).unwrap_or(0.0) as f32,
            };
            if charge.is_normal() {
                let position = structure.positions[atom].as_dvec3();
                let operators = parts.iter().filter(|part| part.contains(atom as u32)).flat_map(|part| &part.operators);
                charges.try_extend(operators.map(|copy| copy.transform_point3(position).as_vec3().extend(charge)))?;
            }
        }
        let mut tree = Self { charges, nodes: Vec::new() };
        if !tree.charges.is_empty() {
            tree.add_node(0..tree.charges.len())?;
        }
        Ok(tree)
    }

    fn add_node(&mut self, range: Range<usize>) -> Result<(), Stopped> {
        let charges = &mut self.charges[range.clone()];
        let (bounds, extent) = bounding_sphere(charges.iter().map(|charge| charge.truncate()));
        let sum = |sign: f32| {
            let alike = charges.iter().filter(|charge| charge.w * sign > 0.0);
            let moment: Vec4 = alike.map(|charge| (charge - bounds).with_w(1.0) * charge.w).sum();
            (bounds + if moment.w == 0.0 { Vec4::ZERO } else { moment / moment.w }).with_w(moment.w)
        };
        let index = self.nodes.len();
        self.nodes.try_push(Node { bounds, sums: [sum(1.0), sum(-1.0)], charges: range.clone(), next: 0 })?;
        if range.len() > CHARGES_PER_LEAF {
            let axis = extent.max_position();
            let half = range.len() / 2;
            charges.select_nth_unstable_by(half, |a, b| a[axis].total_cmp(&b[axis]));
            self.add_node(range.start..range.start + half)?;
            self.add_node(range.start + half..range.end)?;
        }
        self.nodes[index].next = self.nodes.len();
        Ok(())
    }

    /// The potential at each of some points, in kcal/(mol e). It is quick if runs of them lie close together.
    pub fn potentials(&self, points: &[Vec3], progress: &Progress) -> Result<Vec<f32>, Stopped> {
        progress.begin("Summing the potential")?;
        let mut potentials = memory::zeroed::<f32>(points.len())?;
        let runs = points.par_chunks(POINTS_PER_WALK).zip(potentials.par_chunks_mut(POINTS_PER_WALK));
        runs.try_for_each(|(points, potentials)| {
            // As columns of a fixed length, they are summed with vector instructions.
            let column = |axis: usize| std::array::from_fn(|index| points[index % points.len()][axis]);
            let [xs, ys, zs]: [[f32; POINTS_PER_WALK]; 3] = [0, 1, 2].map(column);
            let mut sums = [0.0; POINTS_PER_WALK];
            self.visit(bounding_sphere(points.iter().copied()).0, |charge| {
                for (((sum, x), y), z) in sums.iter_mut().zip(&xs).zip(&ys).zip(&zs) {
                    let square = (x - charge.x).powi(2) + (y - charge.y).powi(2) + (z - charge.z).powi(2);
                    *sum += charge.w / square.max(MIN_DISTANCE * MIN_DISTANCE);
                }
            });
            potentials.iter_mut().zip(sums).for_each(|(potential, sum)| *potential = SCALE * sum);
            progress.check()
        })?;
        Ok(potentials)
    }

    /// Visits charges that stand for all, as seen from within a sphere.
    fn visit(&self, sphere: Vec4, mut visit: impl FnMut(Vec4)) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            let distance = node.bounds.truncate().distance(sphere.truncate()) - sphere.w;
            let charges = match node.next - index {
                _ if node.bounds.w < OPENING_ANGLE * distance => &node.sums[..],
                1 => &self.charges[node.charges.clone()],
                _ => &[],
            };
            charges.iter().copied().for_each(&mut visit);
            index = if charges.is_empty() { index + 1 } else { node.next };
        }
    }
}

/// The sphere around the box of some points, with its radius in `w`, and that box's edges.
fn bounding_sphere(points: impl Iterator<Item = Vec3>) -> (Vec4, Vec3) {
    let [low, high] = box_around(points);
    (low.midpoint(high).extend(low.distance(high) / 2.0), high - low)
}
