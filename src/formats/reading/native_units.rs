//! The units that a simulation's file says it is in.

pub(in crate::formats) const ANGSTROMS_PER_BOHR: f64 = 0.529_177_210_9;

/// What LAMMPS's command `units` chooses.
pub(in crate::formats) struct UnitStyle {
    pub name: &'static str,
    /// The angstroms in its unit of length. LAMMPS writes reduced lengths into an XTC file as if they were nanometres.
    pub angstroms: f64,
    pub scale: UnitScale,
}

pub(in crate::formats) enum UnitScale {
    /// Lengths are shown in angstroms. Its unit of time is so many picoseconds.
    Atomic { picoseconds: f64 },
    /// Lengths are shown as written, with this symbol.
    Other { symbol: &'static str },
}

const UNIT_STYLES: &[UnitStyle] = &[
    UnitStyle { name: "real", angstroms: 1.0, scale: UnitScale::Atomic { picoseconds: 1e-3 } },
    UnitStyle { name: "metal", angstroms: 1.0, scale: UnitScale::Atomic { picoseconds: 1.0 } },
    UnitStyle { name: "electron", angstroms: ANGSTROMS_PER_BOHR, scale: UnitScale::Atomic { picoseconds: 1e-3 } },
    UnitStyle { name: "nano", angstroms: 10.0, scale: UnitScale::Atomic { picoseconds: 1e3 } },
    UnitStyle { name: "micro", angstroms: 1e4, scale: UnitScale::Other { symbol: "µm" } },
    UnitStyle { name: "cgs", angstroms: 1e8, scale: UnitScale::Other { symbol: "cm" } },
    UnitStyle { name: "si", angstroms: 1e10, scale: UnitScale::Other { symbol: "m" } },
    UnitStyle { name: "lj", angstroms: 10.0, scale: UnitScale::Other { symbol: "" } },
];

impl UnitStyle {
    pub fn named(name: &[u8]) -> Option<&'static Self> {
        UNIT_STYLES.iter().find(|style| style.name.as_bytes().eq_ignore_ascii_case(name))
    }
}

/// What a record in a simulation's own units says of them.
#[derive(Clone, Copy, Default)]
pub(in crate::formats) struct NativeUnits {
    pub style: Option<&'static UnitStyle>,
    /// The length of a step, in the unit of time.
    pub time_step: Option<f64>,
}
