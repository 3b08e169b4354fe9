//! How the lengths of the scene are told to the user.

const ANGSTROM_SYMBOL: &str = "Å";
/// Those of a length in the scene, where particles are about 1 across.
const LENGTH_DECIMALS: i32 = 2;
/// With more, a number is written with an exponent.
const MAX_DECIMALS: i32 = 7;

/// The units of time, largest first, each with its picoseconds.
pub const TIME_UNITS: [(&str, f64); 6] =
    [("s", 1e12), ("ms", 1e9), ("µs", 1e6), ("ns", 1e3), ("ps", 1.0), ("fs", 1e-3)];

/// The unit in which a structure's lengths are shown, and what they were multiplied by to be drawn.
///
/// Drawing expects particles of about an angstrom. The positions, cell and radii of a file whose particles are far from
/// that size are multiplied by a power of ten into *scene* lengths. *Shown* lengths are those that users read and type.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LengthUnit {
    /// `None` where the file does not say, and empty where it says that lengths have no unit.
    symbol: Option<&'static str>,
    /// A scene length is a shown one times ten to this power.
    exponent: i32,
    scene_per_released: f64,
}

impl Default for LengthUnit {
    fn default() -> Self {
        Self::ANGSTROM
    }
}

impl LengthUnit {
    /// Angstroms, drawn as they are.
    pub const ANGSTROM: Self = Self { symbol: Some(ANGSTROM_SYMBOL), exponent: 0, scene_per_released: 1.0 };

    /// A unit whose lengths are drawn ten to the power `exponent` times as long. It has no `symbol` if it is not known.
    ///
    /// `shown_per_released` is the conversion, such as from nanometres, that sessions of format 1 were saved without.
    pub fn new(symbol: Option<&'static str>, exponent: i32, shown_per_released: f64) -> Self {
        Self { symbol, exponent, scene_per_released: shown_per_released * 10f64.powi(exponent) }
    }

    /// The unit once the particles are known to be atoms: angstroms, if none was stated and their spacing allows it.
    pub fn of_atoms(self) -> Self {
        if self.symbol.is_none() && self.exponent == 0 { Self { symbol: Some(ANGSTROM_SYMBOL), ..self } } else { self }
    }

    /// A length of the scene, as the user is told it.
    pub fn shown(self, scene_length: f64) -> f64 {
        times_power_of_ten(scene_length, -self.exponent)
    }

    /// A length that the user gives, in the scene.
    pub fn to_scene(self, shown_length: f64) -> f64 {
        times_power_of_ten(shown_length, self.exponent)
    }

    /// Such as "Å" or "m". It is empty for reduced units, and where the file names none.
    pub fn symbol(self) -> &'static str {
        self.symbol.unwrap_or_default()
    }

    /// The picoseconds in the unit of time that goes with a length larger than atoms, as in LAMMPS's styles of units.
    pub fn picoseconds(self) -> Option<f64> {
        match self.symbol() {
            "m" | "cm" => Some(1e12),
            "µm" => Some(1e6),
            _ => None,
        }
    }

    /// A length of the scene as a shown number and its symbol, such as "2.56 Å".
    pub fn text(self, scene_length: f64) -> String {
        format!("{} {}", self.number(scene_length, LENGTH_DECIMALS), self.symbol()).trim_end().to_owned()
    }

    /// A length of the scene as a shown number, as precise as so many decimals of the scene length are.
    pub fn number(self, scene_length: f64, scene_decimals: i32) -> String {
        let shown = self.shown(scene_length);
        let decimals = (scene_decimals + self.exponent).max(0);
        if decimals <= MAX_DECIMALS {
            return format!("{shown:.*}", decimals as usize);
        }
        let digits = scene_decimals + scene_length.abs().max(1.0).log10() as i32;
        format!("{shown:.*e}", digits.max(0) as usize)
    }

    /// The factor from the coordinates in which sessions of format 1 hold this file's camera and radii to the scene's.
    pub fn scene_per_released(self) -> f64 {
        self.scene_per_released
    }
}

/// Negative powers of ten are not exact, so it divides by the positive one.
fn times_power_of_ten(value: f64, exponent: i32) -> f64 {
    let power = 10f64.powi(exponent.abs());
    if exponent < 0 { value / power } else { value * power }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_told_in_their_own_unit() {
        assert_eq!(LengthUnit::default().text(2.556), "2.56 Å");
        assert_eq!(LengthUnit::new(Some("m"), 3, 1.0).text(2.556), "0.00256 m");
        assert_eq!(LengthUnit::new(Some("m"), 10, 1.0).text(25.56), "2.556e-9 m");
        assert_eq!(LengthUnit::new(Some("cm"), -2, 1.0).text(3.3), "330 cm");
        assert_eq!(LengthUnit::new(None, 0, 1.0).text(1.122), "1.12");
        assert_eq!(LengthUnit::new(None, 3, 1.0).to_scene(0.002), 2.0);
    }

    #[test]
    fn only_an_unknown_unit_of_atomic_size_becomes_the_angstrom() {
        let symbol = |symbol, exponent| LengthUnit::new(symbol, exponent, 1.0).of_atoms().symbol();
        assert_eq!([symbol(None, 0), symbol(None, 1), symbol(Some(""), 0), symbol(Some("m"), 0)], ["Å", "", "", "m"]);
    }
}
