//! The chemical elements, and the pseudo-atoms of NanoEngineer-1's coarse DNA.
//!
//! Van der Waals radii are Bondi's (J. Phys. Chem. 68, 441, 1964), then those of Mantina et al. for the rest of the
//! main group (J. Phys. Chem. A 113, 5806, 2009), and otherwise 2 Å. Covalent radii are those of Cordero et al.
//! (Dalton Trans. 2008, 2832) for sp3 carbon and low spin, and 1.6 Å after curium. Masses are IUPAC's standard atomic
//! weights, or the mass number of a long-lived isotope.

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
    /// Sulfur.
    pub const S: Self = Self(16);

    /// The number of distinct values.
    pub const COUNT: usize = ELEMENTS.len() + PSEUDO_ATOMS.len();

    /// All values, in the order of [`Self::index`].
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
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
        self.pseudo_atom().map_or_else(|| ELEMENTS[self.index()].0, |row| row.0)
    }

    /// The atomic number: 0 for X, and from 200 for a pseudo-atom.
    #[inline]
    pub fn number(self) -> u16 {
        self.pseudo_atom().map_or(self.0.into(), |row| row.1)
    }

    /// The mass in daltons, or 0 where it is no real element.
    pub fn mass(self) -> f32 {
        ELEMENTS.get(self.index()).map_or(0.0, |row| row.1)
    }

    /// The covalent radius, or 0 where it is no real element.
    #[inline]
    pub fn covalent_radius(self) -> f32 {
        ELEMENTS.get(self.index()).map_or(0.0, |row| row.2)
    }

    /// The van der Waals radius.
    #[inline]
    pub fn vdw_radius(self) -> f32 {
        self.pseudo_atom().map_or_else(|| ELEMENTS[self.index()].3, |row| row.2)
    }

    /// Whether it is a metal. Metalloids are not.
    #[inline]
    pub fn is_metal(self) -> bool {
        matches!(self.0, 3 | 4 | 11..=13 | 19..=31 | 37..=50 | 55..=84 | 87..=116)
    }

    #[inline]
    fn pseudo_atom(self) -> Option<&'static (&'static str, u16, f32)> {
        PSEUDO_ATOMS.get(self.index().checked_sub(ELEMENTS.len())?)
    }
}

impl std::fmt::Debug for Element {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.symbol())
    }
}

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
        let symbol = ELEMENTS[number].0.as_bytes();
        table[letter(symbol[0])][if symbol.len() > 1 { letter(symbol[1]) } else { 0 }] = number as u8;
        number += 1;
    }
    table
};

/// Symbol, mass, covalent radius and van der Waals radius, by atomic number.
#[rustfmt::skip]
static ELEMENTS: [(&str, f32, f32, f32); 119] = [
    ("X", 0.0, 0.00, 1.10), ("H", 1.008, 0.31, 1.20), ("He", 4.003, 0.28, 1.40), ("Li", 6.94, 1.28, 1.82),
    ("Be", 9.012, 0.96, 1.53), ("B", 10.81, 0.84, 1.92), ("C", 12.011, 0.76, 1.70), ("N", 14.007, 0.71, 1.55),
    ("O", 15.999, 0.66, 1.52), ("F", 18.998, 0.57, 1.47), ("Ne", 20.18, 0.58, 1.54), ("Na", 22.99, 1.66, 2.27),
    ("Mg", 24.305, 1.41, 1.73), ("Al", 26.982, 1.21, 1.84), ("Si", 28.085, 1.11, 2.10), ("P", 30.974, 1.07, 1.80),
    ("S", 32.06, 1.05, 1.80), ("Cl", 35.45, 1.02, 1.75), ("Ar", 39.948, 1.06, 1.88), ("K", 39.098, 2.03, 2.75),
    ("Ca", 40.078, 1.76, 2.31), ("Sc", 44.956, 1.70, 2.00), ("Ti", 47.867, 1.60, 2.00), ("V", 50.942, 1.53, 2.00),
    ("Cr", 51.996, 1.39, 2.00), ("Mn", 54.938, 1.39, 2.00), ("Fe", 55.845, 1.32, 2.00), ("Co", 58.933, 1.26, 2.00),
    ("Ni", 58.693, 1.24, 1.63), ("Cu", 63.546, 1.32, 1.40), ("Zn", 65.38, 1.22, 1.39), ("Ga", 69.723, 1.22, 1.87),
    ("Ge", 72.63, 1.20, 2.11), ("As", 74.922, 1.19, 1.85), ("Se", 78.971, 1.20, 1.90), ("Br", 79.904, 1.20, 1.85),
    ("Kr", 83.798, 1.16, 2.02), ("Rb", 85.468, 2.20, 3.03), ("Sr", 87.62, 1.95, 2.49), ("Y", 88.906, 1.90, 2.00),
    ("Zr", 91.224, 1.75, 2.00), ("Nb", 92.906, 1.64, 2.00), ("Mo", 95.95, 1.54, 2.00), ("Tc", 98.0, 1.47, 2.00),
    ("Ru", 101.07, 1.46, 2.00), ("Rh", 102.906, 1.42, 2.00), ("Pd", 106.42, 1.39, 1.63), ("Ag", 107.868, 1.45, 1.72),
    ("Cd", 112.414, 1.44, 1.58), ("In", 114.818, 1.42, 1.93), ("Sn", 118.71, 1.39, 2.17), ("Sb", 121.76, 1.39, 2.06),
    ("Te", 127.6, 1.38, 2.06), ("I", 126.904, 1.39, 1.98), ("Xe", 131.293, 1.40, 2.16), ("Cs", 132.905, 2.44, 3.43),
    ("Ba", 137.327, 2.15, 2.68), ("La", 138.905, 2.07, 2.00), ("Ce", 140.116, 2.04, 2.00), ("Pr", 140.908, 2.03, 2.00),
    ("Nd", 144.242, 2.01, 2.00), ("Pm", 145.0, 1.99, 2.00), ("Sm", 150.36, 1.98, 2.00), ("Eu", 151.964, 1.98, 2.00),
    ("Gd", 157.25, 1.96, 2.00), ("Tb", 158.925, 1.94, 2.00), ("Dy", 162.5, 1.92, 2.00), ("Ho", 164.93, 1.92, 2.00),
    ("Er", 167.259, 1.89, 2.00), ("Tm", 168.934, 1.90, 2.00), ("Yb", 173.045, 1.87, 2.00), ("Lu", 174.967, 1.87, 2.00),
    ("Hf", 178.486, 1.75, 2.00), ("Ta", 180.948, 1.70, 2.00), ("W", 183.84, 1.62, 2.00), ("Re", 186.207, 1.51, 2.00),
    ("Os", 190.23, 1.44, 2.00), ("Ir", 192.217, 1.41, 2.00), ("Pt", 195.084, 1.36, 1.75), ("Au", 196.967, 1.36, 1.66),
    ("Hg", 200.592, 1.32, 1.55), ("Tl", 204.38, 1.45, 1.96), ("Pb", 207.2, 1.46, 2.02), ("Bi", 208.98, 1.48, 2.07),
    ("Po", 209.0, 1.40, 1.97), ("At", 210.0, 1.50, 2.02), ("Rn", 222.0, 1.50, 2.20), ("Fr", 223.0, 2.60, 3.48),
    ("Ra", 226.0, 2.21, 2.83), ("Ac", 227.0, 2.15, 2.00), ("Th", 232.038, 2.06, 2.00), ("Pa", 231.036, 2.00, 2.00),
    ("U", 238.029, 1.96, 1.86), ("Np", 237.0, 1.90, 2.00), ("Pu", 244.0, 1.87, 2.00), ("Am", 243.0, 1.80, 2.00),
    ("Cm", 247.0, 1.69, 2.00), ("Bk", 247.0, 1.60, 2.00), ("Cf", 251.0, 1.60, 2.00), ("Es", 252.0, 1.60, 2.00),
    ("Fm", 257.0, 1.60, 2.00), ("Md", 258.0, 1.60, 2.00), ("No", 259.0, 1.60, 2.00), ("Lr", 266.0, 1.60, 2.00),
    ("Rf", 267.0, 1.60, 2.00), ("Db", 268.0, 1.60, 2.00), ("Sg", 269.0, 1.60, 2.00), ("Bh", 270.0, 1.60, 2.00),
    ("Hs", 269.0, 1.60, 2.00), ("Mt", 278.0, 1.60, 2.00), ("Ds", 281.0, 1.60, 2.00), ("Rg", 282.0, 1.60, 2.00),
    ("Cn", 285.0, 1.60, 2.00), ("Nh", 286.0, 1.60, 2.00), ("Fl", 289.0, 1.60, 2.00), ("Mc", 290.0, 1.60, 2.00),
    ("Lv", 293.0, 1.60, 2.00), ("Ts", 294.0, 1.60, 2.00), ("Og", 294.0, 1.60, 2.00),
];

/// Symbol, NanoEngineer-1's number, and radius.
#[rustfmt::skip]
static PSEUDO_ATOMS: [(&str, u16, f32); 26] = [
    ("Ax5", 200, 5.0), ("Ss5", 201, 4.0), ("Pl5", 202, 3.2), ("Sj5", 203, 4.0), ("Ae5", 204, 3.5), ("Pe5", 205, 3.0),
    ("Sh5", 206, 2.5), ("Hp5", 207, 4.0), ("Gv5", 208, 5.0), ("Gr5", 209, 5.0), ("Ub5", 210, 2.5), ("Ux5", 211, 2.5),
    ("Uy5", 212, 2.5), ("Ah5", 213, 2.5), ("Ax3", 300, 4.5), ("Ss3", 301, 4.5), ("Pl3", 302, 3.0), ("Sj3", 303, 4.5),
    ("Ae3", 304, 4.5), ("Se3", 305, 4.5), ("Sh3", 306, 3.0), ("Hp3", 307, 4.5), ("Ub3", 310, 2.3), ("Ux3", 311, 2.3),
    ("Uy3", 312, 2.3), ("Vs0", 400, 1.0),
];
