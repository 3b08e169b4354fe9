//! Colours, by name and by code.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Red, green and blue, as sRGB. It is written as a name or as `#RRGGBB`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// The default background.
    pub const DARK: Self = Self([13, 16, 22]);
    /// White.
    pub const WHITE: Self = Self([255; 3]);

    /// The names, which are PyMOL's. Its pure hues are softened, as they leave no room for shading.
    pub const NAMES: &[(&str, Self)] = &[
        ("red", Self::hex(0xe8403a)),
        ("orange", Self::hex(0xf5921e)),
        ("yellow", Self::hex(0xf5dc3c)),
        ("green", Self::hex(0x3fbf5a)),
        ("cyan", Self::hex(0x45d0e0)),
        ("blue", Self::hex(0x3f6cf0)),
        ("purple", Self::hex(0x9a4fd0)),
        ("magenta", Self::hex(0xe048c8)),
        ("white", Self::WHITE),
        ("grey", Self::hex(0x808080)),
        ("black", Self::hex(0)),
        ("salmon", Self::hex(0xff9999)),
        ("pink", Self::hex(0xffa6d9)),
        ("hotpink", Self::hex(0xff0080)),
        ("lightpink", Self::hex(0xffbfde)),
        ("firebrick", Self::hex(0xb22121)),
        ("brown", Self::hex(0xa6522b)),
        ("sand", Self::hex(0xb88c4d)),
        ("wheat", Self::hex(0xfcd1a6)),
        ("lightorange", Self::hex(0xffcc80)),
        ("gold", Self::hex(0xffd124)),
        ("paleyellow", Self::hex(0xffff80)),
        ("olive", Self::hex(0xc4b300)),
        ("lime", Self::hex(0x80ff80)),
        ("palegreen", Self::hex(0xa6e6a6)),
        ("forest", Self::hex(0x339933)),
        ("teal", Self::hex(0x00bfbf)),
        ("deepteal", Self::hex(0x1a9999)),
        ("palecyan", Self::hex(0xccffff)),
        ("lightblue", Self::hex(0xbfbfff)),
        ("bluewhite", Self::hex(0xd9d9ff)),
        ("skyblue", Self::hex(0x3380cc)),
        ("marine", Self::hex(0x0080ff)),
        ("slate", Self::hex(0x8080ff)),
        ("violet", Self::hex(0xff80ff)),
        ("dark", Self::DARK),
    ];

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
        (Self::NAMES.iter().find(|known| known.0 == name).map(|known| known.1))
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
