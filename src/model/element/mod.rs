//! The chemical elements, and the pseudo-atoms of NanoEngineer-1's coarse DNA.

mod table;

use table::{ELEMENTS, PSEUDO_ATOMS, PseudoAtomData};

/// An element, a pseudo-atom, or [`Element::X`], which is also its zeroed value.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Zeroable)]
pub struct Element(u8);

impl Element {
    /// No known element: a bead, a numeric type, a virtual site or a bondpoint.
    pub const X: Self = Self(0);
    /// Hydrogen.
    pub const H: Self = Self(1);
    /// Carbon.
    pub const C: Self = Self(6);
    /// Nitrogen.
    pub const N: Self = Self(7);
    /// Oxygen.
    pub const O: Self = Self(8);
    /// Phosphorus.
    pub const P: Self = Self(15);
    /// Sulfur.
    pub const S: Self = Self(16);

    /// The number of distinct values.
    pub const COUNT: usize = ELEMENTS.len() + PSEUDO_ATOMS.len();

    /// All values, in the order of [`Self::index`].
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// Each of some elements once, in that order.
    pub fn distinct(elements: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut is_present = [false; Self::COUNT];
        elements.for_each(|element| is_present[element.index()] = true);
        Self::all().filter(|element| is_present[element.index()]).collect()
    }

    /// A place below [`Self::COUNT`], for tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The element of this symbol, in any letter case. Deuterium and tritium are hydrogen.
    #[inline]
    pub fn from_symbol(symbol: &[u8]) -> Option<Self> {
        let index = match *symbol.trim_ascii() {
            [b'D' | b'd' | b'T' | b't'] => 1,
            [first] if first.is_ascii_alphabetic() => BY_LETTERS[letter(first)][0],
            [first, second] if first.is_ascii_alphabetic() && second.is_ascii_alphabetic() => {
                BY_LETTERS[letter(first)][letter(second)]
            }
            _ => NONE,
        };
        (index != NONE).then_some(Self(index))
    }

    /// The element of this atomic number, or the pseudo-atom that NanoEngineer-1 numbers so.
    pub fn from_number(number: u16) -> Option<Self> {
        Self::all().skip(usize::from(number).min(ELEMENTS.len())).find(|element| element.number() == number)
    }

    /// The symbol, such as `Ca`.
    pub fn symbol(self) -> &'static str {
        self.pseudo_atom().map_or_else(|| ELEMENTS[self.index()].symbol, |data| data.symbol)
    }

    /// The atomic number: 0 for X, and from 200 for a pseudo-atom.
    #[inline]
    pub fn number(self) -> u16 {
        self.pseudo_atom().map_or(self.0.into(), |data| data.number)
    }

    /// The mass in daltons, or 0 where it is no real element.
    pub fn mass(self) -> f32 {
        ELEMENTS.get(self.index()).map_or(0.0, |data| data.mass)
    }

    /// The covalent radius, or 0 where it is no real element.
    #[inline]
    pub fn covalent_radius(self) -> f32 {
        ELEMENTS.get(self.index()).map_or(0.0, |data| data.covalent_radius)
    }

    /// The van der Waals radius.
    #[inline]
    pub fn vdw_radius(self) -> f32 {
        self.pseudo_atom().map_or_else(|| ELEMENTS[self.index()].vdw_radius, |data| data.radius)
    }

    /// Whether it is a metal. Metalloids are not.
    #[inline]
    pub fn is_metal(self) -> bool {
        matches!(self.0, 3 | 4 | 11..=13 | 19..=31 | 37..=50 | 55..=84 | 87..=116)
    }

    /// Of two bonded elements, the anion has the higher rank. It follows Pauling's electronegativity, and metals have 0.
    pub fn anion_rank(self) -> usize {
        /// Si, Ge, B, Sb, Te, As, P, H, Se, C, S, I, Br, N, Cl, O and F.
        const RANKED: [u8; 17] = [14, 32, 5, 51, 52, 33, 15, 1, 34, 6, 16, 53, 35, 7, 17, 8, 9];
        RANKED.iter().position(|&number| number == self.0).map_or(0, |place| place + 1)
    }

    #[inline]
    fn pseudo_atom(self) -> Option<&'static PseudoAtomData> {
        PSEUDO_ATOMS.get(self.index().checked_sub(ELEMENTS.len())?)
    }
}

impl std::fmt::Debug for Element {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.symbol())
    }
}

/// Marks a pair of letters that is no symbol.
const NONE: u8 = u8::MAX;

/// The place of a letter in the alphabet, from 1.
const fn letter(byte: u8) -> usize {
    (byte & 31) as usize
}

/// Atomic numbers by the first and second letter of the symbol.
static BY_LETTERS: [[u8; 32]; 32] = {
    let mut table = [[NONE; 32]; 32];
    let mut number = 0;
    while number < ELEMENTS.len() {
        let symbol = ELEMENTS[number].symbol.as_bytes();
        table[letter(symbol[0])][if symbol.len() > 1 { letter(symbol[1]) } else { 0 }] = number as u8;
        number += 1;
    }
    table
};
