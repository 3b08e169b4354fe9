//! Ribbon: straight lines from one alpha carbon or phosphorus atom to the next. Other atoms are not shown.

use super::lines::lines;
use super::{Error, InstancedBody, StyleInput, StyleParameters, StyleTraits, Varying};
use crate::analysis::residues::polymers::{Metric, Monomer, chains, is_ring, monomers};
use crate::model::{AtomSet, Bond, BondKind};
use crate::parameter::parameters;
use crate::progress::memory::TryGrow;

parameters! {
    /// The sizes of a ribbon.
    pub struct RibbonParameters {
        /// The width of a ribbon, in pixels of a window that the whole structure fills
        ribbon_width: f32 = 3.0, "Ribbon", from 0.1 to 20;
    }
}

impl StyleParameters for RibbonParameters {
    const TRAITS: StyleTraits =
        StyleTraits { prefix: "ribbon", needs_bonds: false, shows_atoms: false, joins_layers: true };

    fn bodies(values: &Varying<Self>, input: &StyleInput) -> Result<Vec<InstancedBody>, Error> {
        let metric = Metric::of(input.structure);
        let monomers = monomers(input.structure)?;
        let mut links = Vec::new();
        for chain in chains(&monomers) {
            let next = chain[1..].iter().chain(is_ring(&metric, chain).then(|| &chain[0]));
            let steps = chain.iter().map(corner).zip(next.map(corner));
            let shown = steps.filter(|&(from, to)| metric.is_nearest_shown(from, to));
            links.try_extend(shown.map(|(from, to)| Bond::new(from, to, BondKind::Single)))?;
        }
        let corners = AtomSet::from_atoms(input.structure.len(), monomers.iter().map(corner));
        let trace = StyleInput { parts: &corners.cut(input.parts), bonds: &links, ..*input };
        lines(values, &trace, |sizes| sizes.ribbon_width, |_| false)
    }
}

/// The atom at which the ribbon passes a monomer.
fn corner(monomer: &Monomer) -> u32 {
    monomer.head.filter(|_| monomer.is_nucleotide).unwrap_or(monomer.trace)
}
