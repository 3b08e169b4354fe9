//! GROMACS's interaction functions: their order, the size of their parameters, and which of them are bonds.

use std::iter;

/// How a function joins the atoms of each of its interactions.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// Two atoms, at the length that is its first parameter.
    Bond,
    /// The same, held rigid. It may fix an angle instead.
    Constraint,
    /// Two atoms, at no stated length.
    Connection,
    /// A rigid water: its oxygen, and then its two hydrogens.
    Settle,
}

#[derive(Clone, Copy)]
pub struct Function {
    /// GROMACS's name for it.
    pub name: &'static str,
    /// How many of its parameters are of each kind.
    pub reals: usize,
    pub integers: usize,
    pub link: Option<Link>,
    /// The first version of the format that has it.
    since: i32,
    resize: Option<Resize>,
}

/// A change in the number of a function's real parameters.
#[derive(Clone, Copy)]
struct Resize {
    version: i32,
    reals: usize,
}

impl Function {
    const fn new(name: &'static str, reals: usize, integers: usize) -> Self {
        Self { name, reals, integers, link: None, since: 0, resize: None }
    }

    const fn joining(self, link: Link) -> Self {
        Self { link: Some(link), ..self }
    }

    const fn since(self, version: i32) -> Self {
        Self { since: version, ..self }
    }

    const fn resized(self, version: i32, reals: usize) -> Self {
        Self { resize: Some(Resize { version, reals }), ..self }
    }
}

/// Those of a version of the format, in the order by which it numbers them.
pub fn functions(version: i32) -> Vec<Function> {
    let sized = |function: &Function| {
        let resize = function.resize.filter(|resize| resize.version <= version);
        Function { reals: resize.map_or(function.reals, |resize| resize.reals), ..*function }
    };
    let sums = iter::repeat_n(Function::new("an energy term", 0, 0), FINAL_ENERGY_TERMS);
    FUNCTIONS.iter().filter(|function| function.since <= version).map(sized).chain(sums).collect()
}

/// After those below come so many that only name a result, from the potential energy on. Each has an empty list.
const FINAL_ENERGY_TERMS: usize = 16;

const FUNCTIONS: &[Function] = &[
    Function::new("BONDS", 4, 0).joining(Link::Bond),
    Function::new("G96BONDS", 4, 0).joining(Link::Bond),
    Function::new("MORSE", 6, 0).joining(Link::Bond),
    Function::new("CUBICBONDS", 3, 0).joining(Link::Bond),
    Function::new("CONNBONDS", 0, 0).joining(Link::Connection),
    Function::new("HARMONIC", 4, 0),
    Function::new("FENEBONDS", 2, 0).joining(Link::Connection),
    Function::new("TABBONDS", 2, 1).joining(Link::Connection),
    Function::new("TABBONDSNC", 2, 1),
    Function::new("RESTRBONDS", 8, 0),
    Function::new("ANGLES", 4, 0),
    Function::new("G96ANGLES", 4, 0),
    Function::new("RESTRANGLES", 2, 0).resized(134, 4),
    Function::new("LINEAR_ANGLES", 4, 0),
    Function::new("CROSS_BOND_BONDS", 3, 0),
    Function::new("CROSS_BOND_ANGLES", 4, 0),
    Function::new("UREY_BRADLEY", 8, 0),
    Function::new("QUARTIC_ANGLES", 6, 0),
    Function::new("TABANGLES", 2, 1),
    Function::new("PDIHS", 4, 1),
    Function::new("RBDIHS", 12, 0),
    Function::new("RESTRDIHS", 2, 0).resized(134, 4),
    Function::new("CBTDIHS", 6, 0).resized(134, 12),
    Function::new("FOURDIHS", 12, 0),
    Function::new("IDIHS", 4, 0),
    Function::new("PIDIHS", 4, 1),
    Function::new("TABDIHS", 2, 1),
    Function::new("CMAP", 0, 2),
    Function::new("GB12", 5, 0).resized(113, 0),
    Function::new("GB13", 5, 0).resized(113, 0),
    Function::new("GB14", 5, 0).resized(113, 0),
    Function::new("GBPOL", 0, 0),
    Function::new("NPSOLVATION", 0, 0),
    Function::new("LJ14", 4, 0),
    Function::new("COUL14", 0, 0),
    Function::new("LJC14_Q", 5, 0),
    Function::new("LJC_PAIRS_NB", 4, 0),
    Function::new("LJ", 2, 0),
    Function::new("BHAM", 3, 0),
    Function::new("LJ_LR", 0, 0),
    Function::new("BHAM_LR", 0, 0),
    Function::new("DISPCORR", 0, 0),
    Function::new("COUL_SR", 0, 0),
    Function::new("COUL_LR", 0, 0),
    Function::new("RF_EXCL", 0, 0),
    Function::new("COUL_RECIP", 0, 0),
    Function::new("LJ_RECIP", 0, 0),
    Function::new("DPD", 0, 0),
    Function::new("POLARIZATION", 1, 0),
    Function::new("WATER_POL", 6, 0),
    Function::new("THOLE_POL", 4, 0).resized(127, 3),
    Function::new("ANHARM_POL", 3, 0),
    Function::new("POSRES", 12, 0),
    Function::new("FBPOSRES", 5, 1),
    Function::new("DISRES", 4, 2),
    Function::new("DISRESVIOL", 0, 0),
    Function::new("ORIRES", 3, 3),
    Function::new("ORIRESDEV", 0, 0),
    Function::new("ANGRES", 4, 1),
    Function::new("ANGRESZ", 4, 1),
    Function::new("DIHRES", 6, 0),
    Function::new("DIHRESVIOL", 0, 0),
    Function::new("CONSTR", 2, 0).joining(Link::Constraint),
    Function::new("CONSTRNC", 2, 0),
    Function::new("SETTLE", 2, 0).joining(Link::Settle),
    Function::new("VSITE1", 0, 0).since(121),
    Function::new("VSITE2", 1, 0),
    Function::new("VSITE2FD", 1, 0).since(118),
    Function::new("VSITE3", 2, 0),
    Function::new("VSITE3FD", 2, 0),
    Function::new("VSITE3FAD", 2, 0),
    Function::new("VSITE3OUT", 3, 0),
    Function::new("VSITE4FD", 3, 0),
    Function::new("VSITE4FDN", 3, 0),
    Function::new("VSITEN", 1, 1),
    Function::new("COM_PULL", 0, 0),
    Function::new("DENSITYFITTING", 0, 0).since(117),
    Function::new("EQM", 0, 0),
    Function::new("ENNPOT", 0, 0).since(137),
];
