//! Colours, by name and by code.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// Red, green and blue, as sRGB. It is written as a name or as `#RRGGBB`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Colour(pub [u8; 3]);

/// A colour that has a name.
pub struct NamedColour {
    /// Its name.
    pub name: &'static str,
    /// The colour.
    pub colour: Colour,
    /// The symbol of the element that it stands for, if any.
    pub element: Option<&'static str>,
}

impl Colour {
    /// The default background.
    pub const DARK: Self = Self([13, 16, 22]);
    /// White.
    pub const WHITE: Self = Self([255; 3]);

    /// The names whose colours are not the [customary](Self::customary) ones. Pure hues leave no room for shading.
    const SOFTENED: &[(&str, Self)] = &[
        ("red", Self::hex(0xe8403a)),
        ("orange", Self::hex(0xf5921e)),
        ("yellow", Self::hex(0xf5dc3c)),
        ("green", Self::hex(0x3fbf5a)),
        ("cyan", Self::hex(0x45d0e0)),
        ("blue", Self::hex(0x3f6cf0)),
        ("purple", Self::hex(0x9a4fd0)),
        ("magenta", Self::hex(0xe048c8)),
        ("dark", Self::DARK),
    ];

    /// The colours that molecular graphics has names for, in their customary order.
    pub fn customary() -> &'static [NamedColour] {
        static ALL: LazyLock<Vec<NamedColour>> = LazyLock::new(|| {
            let read = |line: &'static str| {
                let mut words = line.split(' ');
                let name = words.next()?;
                let colour = Colour::hex(u32::from_str_radix(words.next()?, 16).ok()?);
                Some(NamedColour { name, colour, element: words.next() })
            };
            include_str!("colour_names.txt").lines().filter_map(read).collect()
        });
        &ALL
    }

    /// All names that can be parsed, but the greys with a number.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::customary().iter().map(|named| named.name).chain(["dark"])
    }

    /// The colour `0xRRGGBB`.
    pub const fn hex(number: u32) -> Self {
        let [_, red, green, blue] = number.to_be_bytes();
        Self([red, green, blue])
    }

    /// The colour that lies `share` of the way to another.
    pub fn mix(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|i| {
            (f32::from(self.0[i]) * (1.0 - share) + f32::from(other.0[i]) * share + 0.5) as u8
        }))
    }

    /// Whether dark text reads better on it than light text.
    pub fn is_light(self) -> bool {
        let [red, green, blue] = self.0.map(u32::from);
        2 * red + 7 * green + blue > 1280
    }
}

impl FromStr for Colour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.to_ascii_lowercase().replace("gray", "grey");
        let digits = name.strip_prefix('#').or(name.strip_prefix("0x"));
        let digits = digits.filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let percent = name.strip_prefix("grey").and_then(|percent| percent.parse::<u8>().ok());
        (Self::SOFTENED.iter().find(|known| known.0 == name).map(|known| known.1))
            .or(Self::customary().iter().find(|known| known.name == name).map(|known| known.colour))
            .or(digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(Self::hex))
            .or(percent.filter(|&percent| percent < 100).map(|percent| Self([(f32::from(percent) * 2.576) as u8; 3])))
            .ok_or_else(|| format!("{text:?} is no colour; try a name such as orange or grey80, or #RRGGBB"))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(formatter, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl From<Colour> for String {
    fn from(colour: Colour) -> Self {
        colour.to_string()
    }
}

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
