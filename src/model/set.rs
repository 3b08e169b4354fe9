//! Sets of atoms, with a bit for each.

use std::ops::{BitAnd, BitOr, Not, Range, Sub};

use rayon::prelude::*;

use super::AssemblyPart;

/// Some of the atoms of a structure. `&`, `|`, `-` and `!` work on sets, and keep the universe of the left one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct AtomSet {
    /// The bits past the universe are 0.
    words: Vec<u64>,
    universe: usize,
}

impl AtomSet {
    /// None of so many atoms.
    pub fn none(universe: usize) -> Self {
        Self { words: vec![0; universe.div_ceil(64)], universe }
    }

    /// All of so many atoms.
    pub fn all(universe: usize) -> Self {
        !Self::none(universe)
    }

    /// The atoms that pass a test, which is made on all cores.
    pub fn from_fn(universe: usize, test: impl Fn(usize) -> bool + Sync) -> Self {
        let word = |index: usize| {
            (index * 64..universe.min(index * 64 + 64)).rfold(0, |word, atom| word << 1 | u64::from(test(atom)))
        };
        Self { words: (0..universe.div_ceil(64)).into_par_iter().with_min_len(1024).map(word).collect(), universe }
    }

    /// The listed atoms. Those past the universe are left out.
    pub fn from_atoms(universe: usize, atoms: impl IntoIterator<Item = u32>) -> Self {
        Self::from_runs(universe, atoms.into_iter().map(|atom| atom..atom.saturating_add(1)))
    }

    /// The atoms of some runs, in any order. Those past the universe are left out.
    pub fn from_runs(universe: usize, runs: impl IntoIterator<Item = Range<u32>>) -> Self {
        let mut set = Self::none(universe);
        for run in runs {
            let mut start = run.start as usize;
            let end = universe.min(run.end as usize);
            while start < end {
                let bits = (end - start).min(64 - start % 64);
                set.words[start / 64] |= u64::MAX >> (64 - bits) << (start % 64);
                start += bits;
            }
        }
        set
    }

    /// Adds an atom of the universe.
    #[inline]
    pub fn insert(&mut self, atom: u32) {
        self.words[atom as usize / 64] |= 1 << (atom % 64);
    }

    /// The number of atoms of the structure.
    pub fn universe(&self) -> usize {
        self.universe
    }

    /// Whether it holds an atom.
    #[inline]
    pub fn contains(&self, atom: usize) -> bool {
        self.words.get(atom / 64).is_some_and(|word| word >> (atom % 64) & 1 == 1)
    }

    /// Whether it holds any atom of a run.
    pub fn meets(&self, run: Range<u32>) -> bool {
        self.next(run.clone(), true) < run.end
    }

    /// The number of atoms that it holds.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether it holds no atom.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// Its atoms, in order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.runs().flatten().map(|atom| atom as usize)
    }

    /// Its atoms, as sorted runs that do not touch.
    pub fn runs(&self) -> impl Iterator<Item = Range<u32>> + Clone {
        self.runs_in(0..self.universe as u32)
    }

    /// The parts with only the atoms of this set. One that is left empty keeps its place.
    pub fn cut(&self, parts: &[AssemblyPart]) -> Vec<AssemblyPart> {
        let cut = |part: &AssemblyPart| AssemblyPart {
            atoms: part.atoms.iter().flat_map(|run| self.runs_in(run.clone())).collect(),
            operators: part.operators.clone(),
        };
        parts.iter().map(cut).collect()
    }

    /// Its atoms that pass a test. Each core has a state of its own, and sees runs of atoms in order.
    pub fn filter<S: Default>(mut self, test: impl Fn(&mut S, usize) -> bool + Sync) -> Self {
        self.words.par_iter_mut().enumerate().with_min_len(64).for_each_init(S::default, |state, (index, word)| {
            let mut rest = *word;
            while rest != 0 {
                let bit = rest.trailing_zeros();
                rest &= rest - 1;
                *word ^= u64::from(!test(state, index * 64 + bit as usize)) << bit;
            }
        });
        self
    }

    fn runs_in(&self, mut rest: Range<u32>) -> impl Iterator<Item = Range<u32>> + Clone {
        std::iter::from_fn(move || {
            let start = self.next(rest.clone(), true);
            rest.start = self.next(start..rest.end, false);
            (start < rest.end).then_some(start..rest.start)
        })
    }

    /// The first atom of a run that is held, or that is not; else the run's end.
    #[inline]
    fn next(&self, Range { mut start, end }: Range<u32>, held: bool) -> u32 {
        while start < end {
            let word = self.words.get(start as usize / 64).copied().unwrap_or(0);
            let rest = if held { word } else { !word } >> (start % 64);
            if rest != 0 {
                return end.min(start + rest.trailing_zeros());
            }
            start = (start | 63).saturating_add(1);
        }
        end
    }

    fn combine(mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let others = other.words.iter().copied().chain(std::iter::repeat(0));
        self.words.iter_mut().zip(others).for_each(|(word, other)| *word = operation(*word, other));
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> (self.universe.wrapping_neg() % 64);
        }
        self
    }
}

impl BitAnd<&Self> for AtomSet {
    type Output = Self;

    fn bitand(self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl BitOr<&Self> for AtomSet {
    type Output = Self;

    fn bitor(self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl Sub<&Self> for AtomSet {
    type Output = Self;

    fn sub(self, other: &Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}

impl Not for AtomSet {
    type Output = Self;

    fn not(self) -> Self {
        self.combine(&Self::default(), |a, _| !a)
    }
}
