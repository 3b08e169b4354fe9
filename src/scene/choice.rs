//! Closed sets of values, each with one spelling for commands, options, sessions and menus.

use crate::shapes::Style;

/// A value from a short list.
pub trait Choice: Copy + PartialEq + 'static {
    /// What one of them is called, such as "style".
    const KIND: &'static str;
    /// Each value with its name and a line about it. A name may be followed by its synonyms, after spaces.
    const ALL: &'static [(Self, &'static str, &'static str)];

    /// The name of this value.
    fn name(self) -> &'static str {
        let names = Self::ALL.iter().find(|row| row.0 == self).map_or("", |row| row.1);
        names.split(' ').next().unwrap_or(names)
    }

    /// The names of all values.
    fn names() -> Vec<&'static str> {
        Self::ALL.iter().map(|row| row.0.name()).collect()
    }

    /// The value of a name or synonym, in any case.
    fn named(name: &str) -> Result<Self, String> {
        let row = Self::ALL.iter().find(|row| row.1.split(' ').any(|known| known.eq_ignore_ascii_case(name)));
        row.map(|row| row.0)
            .ok_or_else(|| format!("{name:?} is no {}; choose from {}", Self::KIND, Self::names().join(", ")))
    }
}

/// Declares an enumeration together with its [`Choice`] table. Each line about a value is also its documentation.
macro_rules! choices {
    ($(#[$about:meta])* $name:ident $kind:literal { $($variant:ident $names:literal $line:literal,)* }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $(#[doc = $line] $variant,)* }

        impl $crate::scene::Choice for $name {
            const KIND: &'static str = $kind;
            const ALL: &'static [(Self, &'static str, &'static str)] = &[$((Self::$variant, $names, $line),)*];
        }
    };
}
pub(super) use choices;

impl Choice for Style {
    const KIND: &'static str = "style";
    const ALL: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Cartoon, "cartoon ribbon", "Helices, strands and nucleic-acid backbones"),
        (Self::Sticks, "sticks stick licorice lines wire", "Bonds alone"),
        (Self::BallAndStick, "ball-and-stick ball_and_stick nb_spheres nonbonded", "Small spheres joined by bonds"),
        (Self::Spacefill, "spacefill spheres sphere vdw", "Spheres of van der Waals radius"),
        (Self::Surface, "surface", "The solvent-excluded surface"),
    ];
}

/// Stores a [`Choice`] by its name.
pub(super) mod by_name {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Choice;

    pub fn serialize<S: Serializer>(value: &impl Choice, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(value.name())
    }

    pub fn deserialize<'de, T: Choice, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        T::named(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
