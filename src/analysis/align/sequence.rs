//! The best local alignment of two sequences, with affine gaps (Smith and Waterman; Gotoh, J. Mol. Biol. 162, 705, 1982).

use super::Pair;
use crate::model::AtomSet;
use crate::progress::memory::{self, TryCollect, TryGrow};
use crate::progress::{Progress, Stopped};

const AMINO_ACIDS: &[u8] = b"ARNDCQEGHILKMFPSTWYV";
const BASES: &[u8] = b"ACGU";

/// Henikoff and Henikoff, PNAS 89, 10915 (1992), in the order of [`AMINO_ACIDS`], up to the diagonal.
#[rustfmt::skip]
const BLOSUM62: [&[i8]; 20] = [
    &[ 4],
    &[-1,  5],
    &[-2,  0,  6],
    &[-2, -2,  1,  6],
    &[ 0, -3, -3, -3,  9],
    &[-1,  1,  0,  0, -3,  5],
    &[-1,  0,  0,  2, -4,  2,  5],
    &[ 0, -2,  0, -1, -3, -2, -2,  6],
    &[-2,  0,  1, -1, -3,  0,  0, -2,  8],
    &[-1, -3, -3, -3, -1, -3, -3, -4, -3,  4],
    &[-1, -2, -3, -4, -1, -2, -3, -4, -3,  2,  4],
    &[-1,  2,  0, -1, -3,  1,  1, -2, -1, -3, -2,  5],
    &[-1, -1, -2, -3, -1,  0, -2, -3, -2,  1,  2, -1,  5],
    &[-2, -3, -3, -3, -2, -3, -3, -3, -1,  0,  0, -3,  0,  6],
    &[-1, -2, -2, -1, -3, -1, -1, -2, -2, -3, -3, -1, -2, -4,  7],
    &[ 1, -1,  1,  0, -1,  0,  0,  0, -1, -2, -2,  0, -1, -2, -1,  4],
    &[ 0, -1,  0, -1, -1, -1, -1, -2, -2, -1, -1, -1, -1, -2, -1,  1,  5],
    &[-3, -3, -4, -4, -2, -2, -3, -2, -2, -3, -2, -3, -1,  1, -4, -3, -2, 11],
    &[-2, -2, -2, -3, -2, -1, -2, -3,  2, -1, -1, -2, -1,  3, -3, -2, -2,  2,  7],
    &[ 0, -3, -3, -3, -1, -2, -2, -3, -3,  3,  1, -2,  1, -1, -2, -2,  0, -3, -1,  4],
];

/// BLAST's default costs, and the Karlin–Altschul parameters that go with them.
struct Scoring {
    alphabet: &'static [u8],
    /// Of two letters of the alphabet, the greater first.
    substitution: fn(usize, usize) -> i32,
    gap_opening: i32,
    gap_extension: i32,
    lambda: f64,
    k: f64,
    /// The length of the words by which sequences are compared before they are aligned.
    word: usize,
}

const PROTEIN: Scoring = Scoring {
    alphabet: AMINO_ACIDS,
    substitution: |greater, lesser| BLOSUM62[greater][lesser].into(),
    gap_opening: 11,
    gap_extension: 1,
    lambda: 0.267,
    k: 0.041,
    word: 3,
};

const NUCLEIC: Scoring = Scoring {
    alphabet: BASES,
    substitution: |greater, lesser| if greater == lesser { 2 } else { -3 },
    gap_opening: 5,
    gap_extension: 2,
    lambda: 0.625,
    k: 0.41,
    word: 7,
};

/// An alignment is significant if chance is expected to give fewer than so many that are as good.
const MAX_EXPECTED: f64 = 1e-3;

// The bits of a cell of the traceback: where its best score comes from, and whether its gaps go on from earlier ones.
const FROM_PAIR: u8 = 1;
const FROM_ABOVE: u8 = 2;
const FROM_LEFT: u8 = 4;
const EXTENDS_ABOVE: u8 = 8;
const EXTENDS_LEFT: u8 = 16;

impl Scoring {
    /// A letter that is not in the alphabet neither helps nor harms.
    fn score(&self, a: u8, b: u8) -> i32 {
        let greater = usize::from(a.max(b));
        if greater < self.alphabet.len() { (self.substitution)(greater, a.min(b).into()) } else { 0 }
    }
}

/// The sequence of a chain.
#[derive(PartialEq, Eq, Hash, Clone)]
pub struct Sequence {
    pub is_nucleic: bool,
    /// Indices into the alphabet, or its length for any other letter.
    codes: Vec<u8>,
    /// Whether each residue is bonded to the one before it.
    follows: Vec<bool>,
}

/// The residues that correspond in two sequences.
pub struct LocalAlignment {
    pub pairs: Vec<Pair>,
    /// In nats, so that those of proteins and nucleic acids compare.
    pub score: f64,
    pub is_significant: bool,
}

impl Sequence {
    pub fn new(letters: &[u8], follows: &[bool], is_nucleic: bool) -> Result<Self, Stopped> {
        let alphabet = if is_nucleic { BASES } else { AMINO_ACIDS };
        let code = |&letter: &u8| {
            let letter = if is_nucleic && letter == b'T' { b'U' } else { letter };
            alphabet.iter().position(|&known| known == letter).unwrap_or(alphabet.len()) as u8
        };
        Ok(Self { is_nucleic, codes: letters.iter().map(code).try_collect_vec()?, follows: memory::cloned(follows)? })
    }

    fn scoring(&self) -> &'static Scoring {
        if self.is_nucleic { &NUCLEIC } else { &PROTEIN }
    }

    /// Which short words it has.
    pub fn words(&self) -> AtomSet {
        let Scoring { alphabet, word, .. } = *self.scoring();
        let base = alphabet.len() as u32;
        let known = self.codes.windows(word).filter(|codes| codes.iter().all(|&code| u32::from(code) < base));
        let numbers = known.map(|codes| codes.iter().fold(0, |number, &code| number * base + u32::from(code)));
        AtomSet::from_atoms(alphabet.len().pow(word as u32), numbers)
    }

    /// What the first residue of a gap after each residue costs. Where residues are missing, opening one is free.
    fn first_gap_costs(&self) -> impl Iterator<Item = i32> {
        let Scoring { gap_opening, gap_extension, .. } = *self.scoring();
        let is_bonded_on = self.follows.iter().skip(1).chain([&true]);
        is_bonded_on.map(move |&is_bonded| gap_extension + if is_bonded { gap_opening } else { 0 })
    }

    /// Aligns it with a sequence of the same kind. It takes a byte for each residue of one and each of the other.
    pub fn align(&self, target: &Self, progress: &Progress) -> Result<LocalAlignment, Stopped> {
        let scoring = self.scoring();
        let is_same = self.codes == target.codes;
        let (score, pairs) = if is_same {
            let pairs = (0..self.codes.len()).map(|index| Pair { mobile: index, target: index }).try_collect_vec()?;
            (self.codes.iter().map(|&code| scoring.score(code, code)).sum(), pairs)
        } else {
            self.best_path(target, progress)?
        };
        let score = scoring.lambda * f64::from(score);
        let expected = scoring.k * self.codes.len() as f64 * target.codes.len() as f64 * (-score).exp();
        Ok(LocalAlignment { pairs, score, is_significant: is_same || expected < MAX_EXPECTED })
    }

    /// The score and the pairs. Rows are its own residues, and columns the target's.
    fn best_path(&self, target: &Self, progress: &Progress) -> Result<(i32, Vec<Pair>), Stopped> {
        let scoring = self.scoring();
        let width = target.codes.len();
        let profile = |code| target.codes.iter().map(|&other| scoring.score(code, other)).try_collect_vec();
        let profiles = (0..=scoring.alphabet.len() as u8).map(profile).collect::<Result<Vec<_>, _>>()?;
        let column_costs = target.first_gap_costs().try_collect_vec()?;
        let mut traceback: Vec<u8> = memory::zeroed(self.codes.len().saturating_mul(width))?;
        let mut scores: Vec<i32> = memory::zeroed(width)?;
        let mut gaps_above: Vec<i32> = memory::zeroed(width)?;
        let mut best = 0;
        let mut end = Pair { mobile: 0, target: 0 };
        for (row, (moves, row_cost)) in traceback.chunks_mut(width).zip(self.first_gap_costs()).enumerate() {
            progress.check()?;
            let profile = &profiles[usize::from(self.codes[row])][..width];
            let mut diagonal = 0;
            let mut left = 0;
            let mut gap_left = 0;
            for column in 0..width {
                let above = scores[column];
                let extended_above = gaps_above[column] - scoring.gap_extension;
                let extended_left = gap_left - scoring.gap_extension;
                let gap_above = extended_above.max(above - column_costs[column]);
                gap_left = extended_left.max(left - row_cost);
                let paired = diagonal + profile[column];
                let score = paired.max(0).max(gap_above).max(gap_left);
                let origin = (u8::from(score == paired) * FROM_PAIR)
                    | (u8::from(score == gap_above) * FROM_ABOVE)
                    | (u8::from(score == gap_left) * FROM_LEFT);
                moves[column] = (u8::from(score > 0) * origin)
                    | (u8::from(gap_above == extended_above) * EXTENDS_ABOVE)
                    | (u8::from(gap_left == extended_left) * EXTENDS_LEFT);
                if score > best {
                    best = score;
                    end = Pair { mobile: row, target: column };
                }
                gaps_above[column] = gap_above;
                scores[column] = score;
                diagonal = above;
                left = score;
            }
        }
        Ok((best, trace_back(&traceback, width, end)?))
    }
}

/// The pairs of the path that ends at a cell, in order.
fn trace_back(traceback: &[u8], width: usize, end: Pair) -> Result<Vec<Pair>, Stopped> {
    let mut pairs = Vec::new();
    let mut rows = end.mobile + 1;
    let mut columns = end.target + 1;
    // The gap that the path is in, as the origin that it has to follow.
    let mut gap = None;
    while rows > 0 && columns > 0 {
        let cell = traceback[(rows - 1) * width + columns - 1];
        let origin = gap.unwrap_or(cell);
        if origin & FROM_PAIR != 0 {
            rows -= 1;
            columns -= 1;
            pairs.try_push(Pair { mobile: rows, target: columns })?;
        } else if origin & FROM_ABOVE != 0 {
            gap = (cell & EXTENDS_ABOVE != 0).then_some(FROM_ABOVE);
            rows -= 1;
        } else if origin & FROM_LEFT != 0 {
            gap = (cell & EXTENDS_LEFT != 0).then_some(FROM_LEFT);
            columns -= 1;
        } else {
            break;
        }
    }
    pairs.reverse();
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(mobile: &str, target: &str, is_nucleic: bool) -> (i32, Vec<Pair>) {
        let [mobile, target] =
            [mobile, target].map(|text| Sequence::new(text.as_bytes(), &vec![true; text.len()], is_nucleic).unwrap());
        mobile.best_path(&target, &Progress::default()).unwrap()
    }

    #[test]
    fn a_gap_costs_its_opening_and_its_length_on_either_side() {
        // W, C, H and Y score 11, 9, 8 and 7 with themselves.
        let (score, pairs) = path("PPWCHYGGGYHCW", "WCHYYHCWDD", false);
        assert_eq!(score, 2 * 35 - 11 - 3);
        assert_eq!(Vec::from_iter(pairs.iter().map(|pair| pair.mobile)), [2, 3, 4, 5, 9, 10, 11, 12]);
        let (score, pairs) = path("ACGTTGCAGGATCCGA", "ACGUUGCACCGGAUCCGA", true);
        assert_eq!((score, pairs.len(), pairs[15].target), (2 * 16 - 5 - 2 * 2, 16, 17));
    }
}
