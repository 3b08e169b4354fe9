//! The default colours, as sRGB.

use crate::analysis::InteractionKind;
use crate::model::Element;
use crate::parameter::Colour;

/// The dashes of measurements.
pub const DASHES: Colour = Colour::hex(0xf0b828);

/// The arrows of a vector.
pub fn arrows(vector: &str) -> Colour {
    Colour::hex(match vector {
        "force" => 0x38c878,
        "velocity" => 0xf0b828,
        _ => 0xe873b0,
    })
}

/// The dashes of a kind of interaction.
pub fn interaction(kind: InteractionKind) -> Colour {
    Colour::hex(match kind {
        InteractionKind::HydrogenBond => 0xf0c828,
        InteractionKind::SaltBridge => 0xf050c0,
        InteractionKind::Metal => 0x9070f8,
        InteractionKind::Stacking => 0x30c8f0,
        InteractionKind::CationPi => 0xf07020,
        InteractionKind::HalogenBond => 0x10b080,
    })
}

/// The customary hues, softened so that they read on both light and dark backgrounds.
pub fn element(element: Element) -> Colour {
    Colour::hex(match element.symbol() {
        "H" => 0xf2f2f0,
        "C" => 0x9aa3ad,
        "N" => 0x4b74f0,
        "O" => 0xee4540,
        "S" => 0xf2d23c,
        "P" => 0xf5922f,
        "B" => 0xf0a8a0,
        "Si" => 0xdcb98c,
        "Se" => 0xe8a93a,
        "F" => 0xa5e070,
        "Cl" => 0x4fcf5f,
        "Br" => 0xb04a35,
        "I" => 0x9a48b0,
        "He" | "Ne" | "Ar" | "Kr" | "Xe" | "Rn" => 0x8fdce8,
        "Li" | "Na" => 0xb07cf0,
        "K" | "Rb" | "Cs" => 0x8a58d0,
        "Be" | "Mg" => 0x8fe050,
        "Ca" | "Sr" | "Ba" => 0x45b878,
        "Al" => 0xc8b4b8,
        "Ti" | "Ag" | "Pt" | "Pd" => 0xc8ccd6,
        "Mn" => 0xa685c8,
        "Fe" => 0xdc7038,
        "Co" => 0xe890a8,
        "Ni" => 0x70c080,
        "Cu" => 0xe08f58,
        "Zn" => 0x8890c0,
        "Zr" => 0x80c8c8,
        "Au" => 0xf5c842,
        "X" => 0xb8607a,
        symbol if element.number() >= 200 => match &symbol[..1] {
            "A" => 0x6f9ee8,
            "S" => 0x68c890,
            "P" => 0xb080d8,
            _ => 0xc09868,
        },
        _ if element.is_metal() => 0x8fb0c4,
        _ => 0x88a8a0,
    })
}

/// The colour of each element, by its index. Those of some atoms are all unlike: the anions keep their customary ones,
/// and a cation whose own is taken gets the category that is furthest from the others.
pub fn species(atoms: &[Element]) -> Vec<Colour> {
    /// Colours are alike if the squares of their channels' differences sum to less.
    const ALIKE: i32 = 45 * 45;
    let mut colours: Vec<_> = Element::all().map(element).collect();
    let mut present = Element::distinct(atoms.iter().copied());
    present.sort_by_key(|element| std::cmp::Reverse(element.anion_rank()));
    let nearness = |colour: Colour, others: &[Colour]| {
        let rgb = |colour: Colour| glam::U8Vec3::from(colour.0).as_ivec3();
        others.iter().map(|&other| rgb(other).distance_squared(rgb(colour))).min().unwrap_or(i32::MAX)
    };
    let mut taken = Vec::new();
    present.retain(|element| {
        let is_free = nearness(colours[element.index()], &taken) >= ALIKE;
        taken.extend(is_free.then_some(colours[element.index()]));
        !is_free
    });
    for element in present {
        let own = &mut colours[element.index()];
        *own = (0..CATEGORIES).map(category).max_by_key(|&colour| nearness(colour, &taken)).unwrap_or(*own);
        taken.push(*own);
    }
    colours
}

/// The colour of a numeric type that stands for no element.
pub fn numeric_type(number: u32) -> Colour {
    category(number.saturating_sub(1))
}

/// The colour of a file that is opened beside others. The first few are unlike those of the first chains and of ligands.
pub fn further_file(index: u32) -> Colour {
    const COLOURS: [u32; 8] = [0xe873b0, 0xf0dc50, 0x9a82f0, 0x38c8b0, 0xf07858, 0xb08a5c, 0x4f78e0, 0xb4c838];
    Colour::hex(COLOURS[index as usize % COLOURS.len()])
}

/// How many colours [`category`] has.
pub const CATEGORIES: u32 = 13;

/// Colours for things that only need telling apart. The first six are Okabe and Ito's, for colour-blind eyes.
pub fn category(index: u32) -> Colour {
    const COLOURS: [u32; CATEGORIES as usize] = [
        0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0xf0e442, 0xd55e00, 0x7f7fe0, 0xa8d8b0, 0xf4b8a0, 0x2f80c0, 0xb8a060,
        0xd8c8f0, 0x50d0c8,
    ];
    Colour::hex(COLOURS[index as usize % COLOURS.len()])
}
