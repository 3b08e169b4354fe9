//! The element that an atom's name stands for, in the light of its residue.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::elements::LAST_NATURAL_ELEMENT;
use crate::model::{Element, Structure};

/// Residues made of H, C, N, O, P and S alone, with the names that force fields give to their protonation states.
const STANDARD_RESIDUES: &str = "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL UNK \
    ACE NME NH2 NHE ASH ASPH CYM CYX CYSH CYS2 GLH GLUH HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH LYN LYSH HYP \
    A C G T U DA DC DG DT DU ADE CYT GUA THY URA HOH DOD WAT SOL TIP3 TIP4 TIP5";

/// The starts of the names of waters, whose `OM` is a site and whose `D` is deuterium.
const WATERS: [&str; 7] = ["TIP", "SWM", "HOH", "WAT", "SOL", "D2O", "DOD"];

/// CHARMM's names for ions.
const IONS: [(&str, &str); 9] = [
    ("SOD", "Na"),
    ("POT", "K"),
    ("CLA", "Cl"),
    ("CAL", "Ca"),
    ("CES", "Cs"),
    ("LIT", "Li"),
    ("RUB", "Rb"),
    ("BAR", "Ba"),
    ("IOD", "I"),
];

/// Elements whose symbols start like a lighter one's, but that force fields do not use as names for that.
const UNAMBIGUOUS_SYMBOLS: [&str; 6] = ["CL", "CU", "NI", "PT", "SE", "SI"];

/// Massless sites: of water models, lone pairs, dummies, and GROMACS's for methyl and amino groups.
const VIRTUAL_SITES: [&str; 16] =
    ["M", "MW", "EP", "EPW", "LP", "LPA", "LPB", "DU", "DUM", "DM", "DZ", "MCH", "MNH", "MCB", "MCG", "MNZ"];

/// A light atom has a neighbour within its covalent radius and this, or within [`MIN_BOND_REACH`].
const BOND_REACH_BEYOND_RADIUS: f32 = 0.95;
const MIN_BOND_REACH: f32 = 1.7;
/// A metal has so many atoms of nitrogen, oxygen or sulfur this near.
const MIN_DONORS: usize = 3;
const DONOR_REACH: f32 = 2.6;
/// Neighbours are looked for among so many atoms of the residue on either side.
const MAX_SEARCHED_ATOMS: u32 = 200;

pub fn is_standard_residue(name: &[u8]) -> bool {
    static NAMES: LazyLock<HashSet<&[u8]>> =
        LazyLock::new(|| STANDARD_RESIDUES.split(' ').map(str::as_bytes).collect());
    NAMES.contains(name.trim_ascii())
}

/// The first run of letters in a name: `HH` for `1HH3`, and `Fe` for `Fe3+`.
pub fn leading_letters(name: &[u8]) -> &[u8] {
    name.split(|byte| !byte.is_ascii_alphabetic()).find(|letters| !letters.is_empty()).unwrap_or_default()
}

/// The element in a column of symbols. Extra points, lone pairs and dummies are stated to have none.
#[inline]
pub fn stated_element(symbol: &[u8]) -> Option<Element> {
    let is_site = || [b"EP", b"LP", b"DU", b"VS"].iter().any(|site| symbol.eq_ignore_ascii_case(*site));
    Element::from_symbol(symbol).or_else(|| is_site().then_some(Element::X))
}

/// The element of a force field's name for a kind of atom, where having bonds settles it: `NA` is a ring's nitrogen, or an ion.
#[inline]
pub fn element_of_type_name(name: &[u8], is_bonded: bool) -> Option<Element> {
    let letters = leading_letters(name);
    match letters {
        [b'H' | b'C' | b'N' | b'O' | b'P' | b'S'] => Element::from_symbol(letters),
        [_, _] if !is_bonded => {
            Element::from_symbol(letters).filter(|element| element.number() <= LAST_NATURAL_ELEMENT)
        }
        [first @ (b'H' | b'C' | b'N' | b'O' | b'P' | b'S'), b'A'..=b'Z'] => Element::from_symbol(&[*first])
            .filter(|_| UNAMBIGUOUS_SYMBOLS.iter().all(|symbol| symbol.as_bytes() != letters)),
        _ => None,
    }
}

/// What helps to tell an element from an atom's name.
#[derive(Clone, Copy, PartialEq)]
pub struct NameHints {
    /// The atom is its whole residue.
    pub is_alone: bool,
    /// The name starts in the column of elements with two letters.
    pub column_says_two_letters: bool,
    /// A second letter in lower case belongs to the symbol.
    pub case_is_significant: bool,
}

#[derive(Clone, Copy)]
pub struct Guess {
    pub element: Element,
    pub is_in_doubt: bool,
}

impl Guess {
    fn sure(element: Element) -> Self {
        Self { element, is_in_doubt: false }
    }
}

/// The element of an atom of a structure, whose own elements are not looked at.
pub fn element_of_name(structure: &Structure, atom: usize, hints: NameHints) -> Guess {
    let name = structure.names.get(atom);
    let residue = structure.residue_of(atom as u32).map_or("", |residue| structure.residues.names.get(residue));
    let letters = leading_letters(name.as_bytes());
    let is = |text: &str| letters.eq_ignore_ascii_case(text.as_bytes());
    let symbol = |length| letters.get(..length).and_then(Element::from_symbol);
    let organic = symbol(1).filter(|element| ["H", "C", "N", "O", "P", "S"].contains(&element.symbol()));
    let names_residue = leading_letters(residue.as_bytes()).eq_ignore_ascii_case(letters);
    let is_water = WATERS.iter().any(|water| residue.starts_with(water));
    let is_standard = is_standard_residue(residue.as_bytes()) && residue != "UNK";

    // A Drude particle has a D before the name of its atom.
    let is_drude = matches!(letters, [b'D', b'C' | b'N' | b'O' | b'P' | b'S', ..]);
    if VIRTUAL_SITES.into_iter().any(is) || is("OM") && is_water || is_drude {
        return Guess::sure(Element::X);
    }
    if let Some((_, ion)) = IONS.into_iter().find(|(name, _)| is(name)).filter(|_| hints.is_alone || names_residue) {
        return Guess::sure(Element::from_symbol(ion.as_bytes()).unwrap_or_default());
    }
    if letters.starts_with(b"D") && !is("DY") {
        let is_deuterium = is_standard || is_water || residue.is_empty();
        return if is_deuterium { Guess::sure(Element::H) } else { Guess { element: Element::X, is_in_doubt: true } };
    }
    if is_standard {
        return Guess {
            element: organic.unwrap_or_default(),
            is_in_doubt: organic.is_none() && !name.starts_with('M'),
        };
    }
    // A lone CA is an alpha carbon unless its residue says otherwise.
    let ion = hints.is_alone && (!is("CA") || residue == "CAL" || residue.contains("ION"));
    let capitalised = hints.case_is_significant && matches!(letters, [b'C' | b'N' | b'P' | b'S', b'a'..=b'z']);
    let is_whole = letters.len() == 2
        && (ion
            || hints.column_says_two_letters
            || capitalised
            || names_residue
            || UNAMBIGUOUS_SYMBOLS.into_iter().any(is));
    let two_letters = symbol(2).filter(|element| element.number() <= LAST_NATURAL_ELEMENT);
    match (organic, two_letters) {
        (_, Some(element)) if is_whole => Guess::sure(element),
        (None, Some(element)) => Guess { element, is_in_doubt: letters.len() > 2 },
        // Hydrogens have all kinds of names, and only mercury shares one in practice.
        (Some(light), Some(heavy)) if letters.len() == 2 && (light != Element::H || name == "HG") => {
            by_neighbours(structure, atom, light, heavy)
        }
        (Some(light), _) => Guess::sure(light),
        (None, None) => {
            // D and T are no isotopes here.
            let element = symbol(1).filter(|&element| element != Element::H).unwrap_or_default();
            Guess { element, is_in_doubt: element == Element::X || letters.len() > 1 && element.symbol() != "F" }
        }
    }
}

/// Settles a name such as `CO` or `NA` by the other atoms of its residue.
fn by_neighbours(structure: &Structure, atom: usize, light: Element, heavy: Element) -> Guess {
    let own = atom as u32;
    let residue = structure.residue_of(own).map_or(0..0, |residue| structure.residue_atoms(residue));
    let searched = residue.start.max(own.saturating_sub(MAX_SEARCHED_ATOMS))..residue.end.min(own + MAX_SEARCHED_ATOMS);
    let within = |reach: f32| {
        let is_near = move |&other: &usize| structure.positions[other].distance(structure.positions[atom]) < reach;
        searched.clone().map(|other| other as usize).filter(move |&other| other != atom).filter(is_near)
    };
    if within((light.covalent_radius() + BOND_REACH_BEYOND_RADIUS).max(MIN_BOND_REACH)).next().is_some() {
        return Guess::sure(light);
    }
    let donors = within(DONOR_REACH).filter(|&other| structure.names.get(other).starts_with(['N', 'O', 'S'])).count();
    if heavy.is_metal() && donors >= MIN_DONORS {
        Guess::sure(heavy)
    } else {
        Guess { element: light, is_in_doubt: true }
    }
}
