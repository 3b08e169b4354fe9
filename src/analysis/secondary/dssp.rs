//! Secondary structure from hydrogen bonds, after Kabsch and Sander, Biopolymers 22, 2577 (1983).

use glam::Vec3;
use rayon::prelude::*;

use super::{WholeChains, is_unbroken};
use crate::analysis::IndexedPoint;
use crate::analysis::residues::polymers::Monomer;
use crate::model::Secondary;
use crate::progress::Stopped;
use crate::progress::memory::{self, ParTryCollect, TryCollect};

/// The product of the partial charges, in kcal Å/mol.
const COUPLING: f32 = 0.42 * 0.20 * 332.0;
/// A hydrogen bond has less energy than this, in kcal/mol.
const MAX_ENERGY: f32 = -0.5;
/// No N and O that lie farther apart reach that energy.
const REACH: f32 = 5.3;
/// Fewer residues are not worth sharing between cores.
const MIN_TASK: usize = 256;
/// How many residues a hydrogen bond spans in a 3₁₀, an α and a π helix.
const TURN_3_10: usize = 3;
const TURN_ALPHA: usize = 4;
const TURN_PI: usize = 5;
/// Two bridges of a ladder are up to the short step apart on one strand and, at a bulge, the long one on the other.
const SHORT_STEP: usize = 2;
const LONG_STEP: usize = 5;
/// The residues of a bridge are at least so far apart in their chain.
const MIN_BRIDGE_SEPARATION: usize = 3;

/// The positions of a peptide's C=O.
struct Carbonyl {
    carbon: Vec3,
    oxygen: Vec3,
}

/// A candidate for the hydrogen bond of an NH.
#[derive(Clone, Copy)]
struct Acceptor {
    energy: f32,
    monomer: Option<u32>,
}

/// A pair of residues across a sheet, by the later of the two.
#[derive(Clone, Copy, PartialEq)]
struct Bridge {
    partner: usize,
    is_parallel: bool,
}

struct HydrogenBonds<'a> {
    monomers: &'a [Monomer],
    /// The two carbonyls to which each monomer's NH is bound most strongly.
    acceptors: Vec<[Option<u32>; 2]>,
}

/// A value for each monomer. Those without a whole peptide are loops.
pub fn assign(chains: &WholeChains) -> Result<Vec<Secondary>, Stopped> {
    let monomers = chains.monomers;
    let bonds = HydrogenBonds::new(chains)?;
    let mut kinds = memory::filled(Secondary::Loop, monomers.len())?;
    let mut bridges = memory::filled(Vec::new(), monomers.len())?;
    let each_monomer = bridges.par_iter_mut().enumerate().with_min_len(MIN_TASK);
    each_monomer.try_for_each(|(i, bridges)| bonds.bridges(i).map(|found| *bridges = found))?;
    // A lone bridge is no strand, but it keeps 3₁₀ and π helices away.
    let mut taken: Vec<bool> = bridges.iter().map(|bridges| !bridges.is_empty()).try_collect_vec()?;
    for (i, bridge) in bridges.iter().enumerate().flat_map(|(i, bridges)| bridges.iter().map(move |bridge| (i, bridge)))
    {
        taken[bridge.partner] = true;
        for [first, last] in ladder_steps(monomers, &bridges, i, bridge).flatten() {
            kinds[first..=last].fill(Secondary::Strand);
            taken[first..=last].fill(true);
        }
    }
    // A π helix may overlap an α helix, and a 3₁₀ helix may not.
    for (turn_length, helix) in
        [(TURN_ALPHA, Secondary::Helix), (TURN_3_10, Secondary::Helix310), (TURN_PI, Secondary::HelixPi)]
    {
        for i in (1..monomers.len()).filter(|&i| bonds.is_turn(i - 1, turn_length) && bonds.is_turn(i, turn_length)) {
            let is_free = |k: usize| !taken[k] || turn_length == TURN_PI && kinds[k] == Secondary::Helix;
            if turn_length == TURN_ALPHA || (i..i + turn_length).all(is_free) {
                kinds[i..i + turn_length].fill(helix);
                taken[i..i + turn_length].fill(turn_length == TURN_ALPHA);
            }
        }
    }
    let bridged = kinds.iter_mut().zip(taken).filter(|(kind, is_taken)| *is_taken && **kind == Secondary::Loop);
    bridged.for_each(|(kind, _)| *kind = Secondary::Bridge);
    for (donor, acceptors) in bonds.acceptors.iter().enumerate() {
        for acceptor in acceptors.iter().flatten().map(|&acceptor| acceptor as usize) {
            let spans_loop = (acceptor + TURN_3_10..=acceptor + TURN_PI).contains(&donor)
                && kinds[acceptor + 1..donor].contains(&Secondary::Loop);
            if spans_loop && is_unbroken(monomers, acceptor, donor) {
                let loops = kinds[acceptor + 1..donor].iter_mut().filter(|kind| **kind == Secondary::Loop);
                loops.for_each(|kind| *kind = Secondary::Turn);
            }
        }
    }
    Ok(kinds)
}

/// The runs on both strands from a bridge to each that continues its ladder, at once or across a bulge.
fn ladder_steps(
    monomers: &[Monomer],
    bridges: &[Vec<Bridge>],
    i: usize,
    bridge: &Bridge,
) -> impl Iterator<Item = [[usize; 2]; 2]> {
    let later = bridges.iter().enumerate().skip(i + 1).take(LONG_STEP);
    later.flat_map(|(k, bridges)| bridges.iter().map(move |next| (k, next))).filter_map(move |(k, next)| {
        let [first, last] =
            if bridge.is_parallel { [bridge.partner, next.partner] } else { [next.partner, bridge.partner] };
        let across = last.checked_sub(first)?;
        let is_near = across <= SHORT_STEP || across <= LONG_STEP && k - i <= SHORT_STEP;
        let is_whole = is_unbroken(monomers, i, k) && is_unbroken(monomers, first, last);
        (next.is_parallel == bridge.is_parallel && is_near && is_whole).then_some([[i, k], [first, last]])
    })
}

impl<'a> HydrogenBonds<'a> {
    fn new(chains: &WholeChains<'a>) -> Result<Self, Stopped> {
        let monomers = chains.monomers;
        let carbonyl = |index: usize| {
            let Monomer { tail, oxygen, .. } = monomers[index];
            Some(Carbonyl { carbon: chains.position(index, tail?), oxygen: chains.position(index, oxygen?) })
        };
        let oxygen = |index: usize| Some(IndexedPoint { position: carbonyl(index)?.oxygen, index: index as u32 });
        let oxygens = chains.search((0..monomers.len()).filter_map(oxygen).try_collect_vec()?, REACH)?;

        let names = &chains.metric.structure.residues.names;
        let acceptors = |(donor, monomer): (usize, &Monomer)| {
            let is_proline = ["PRO", "HYP", "CPRO"].contains(&names.get(monomer.residue as usize));
            let nitrogen = chains.position(donor, monomer.head.filter(|_| monomer.follows && !is_proline)?);
            let Carbonyl { carbon, oxygen } = carbonyl(donor - 1)?;
            let hydrogen = nitrogen + (carbon - oxygen).normalize_or_zero();
            let mut best = [Acceptor { energy: MAX_ENERGY, monomer: None }; 2];
            oxygens.around(donor, nitrogen, |index, shift| {
                let acceptor = Some(index as u32);
                let is_new = index != donor && index + 1 != donor && best[0].monomer != acceptor;
                let Some(Carbonyl { carbon, oxygen }) = is_new.then(|| carbonyl(index)).flatten() else { return };
                let potential = |to: Vec3| to.distance(nitrogen).recip() - to.distance(hydrogen).recip();
                let energy = COUPLING * (potential(oxygen + shift) - potential(carbon + shift));
                let bond = Acceptor { energy, monomer: acceptor };
                if bond.energy < best[1].energy {
                    best = if bond.energy < best[0].energy { [bond, best[0]] } else { [best[0], bond] };
                }
            });
            Some(best.map(|bond| bond.monomer))
        };
        let donors = monomers.par_iter().enumerate().with_min_len(MIN_TASK);
        Ok(Self { monomers, acceptors: donors.map(|donor| acceptors(donor).unwrap_or_default()).try_collect_vec()? })
    }

    /// Whether the NH of one monomer is bound to the CO of another.
    fn binds(&self, donor: usize, acceptor: usize) -> bool {
        self.acceptors.get(donor).is_some_and(|acceptors| acceptors.contains(&Some(acceptor as u32)))
    }

    fn is_turn(&self, i: usize, turn_length: usize) -> bool {
        self.binds(i + turn_length, i) && is_unbroken(self.monomers, i, i + turn_length)
    }

    /// The bridges from a monomer to later ones.
    fn bridges(&self, i: usize) -> Result<Vec<Bridge>, Stopped> {
        let is_inside = |k: usize| k > 0 && is_unbroken(self.monomers, k - 1, k + 1);
        let bridge = |j: usize| {
            let flanks = |i: usize, j: usize| self.binds(i + 1, j) && self.binds(j, i - 1);
            let faces = |step: usize| self.binds(i + step, j - step) && self.binds(j + step, i - step);
            let is_parallel = flanks(i, j) || flanks(j, i);
            (is_parallel || faces(0) || faces(1)).then_some(Bridge { partner: j, is_parallel })
        };
        let acceptors = self.acceptors[i..].iter().take(2).flatten().flatten();
        let partners = acceptors.flat_map(|&acceptor| [acceptor as usize, acceptor as usize + 1]);
        partners
            .filter(|&j| j >= i + MIN_BRIDGE_SEPARATION && is_inside(i) && is_inside(j))
            .filter_map(bridge)
            .try_collect_vec()
    }
}
