//! Fonts for the characters that the main font lacks, in labels and in the window's text alike.
//!
//! A second built-in font comes first, so that primes, arrows and mathematical signs are the same on every computer.
//! The system's fonts are not looked at until a character needs them.

use std::collections::HashMap;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};
use fontdb::{Database, FaceInfo, ID, Style, Weight};
use parking_lot::Mutex;

/// A face in a font file, which stays in memory once it has been needed.
#[derive(Clone, Copy)]
pub struct FallbackFont {
    /// Its PostScript name.
    pub name: &'static str,
    /// The whole file.
    pub bytes: &'static [u8],
    /// Which of the file's faces it is.
    pub index: u32,
    /// Whether all its glyphs have one width.
    pub is_monospaced: bool,
}

const BUILT_IN: FallbackFont =
    FallbackFont { name: "Hack", bytes: epaint_default_fonts::HACK_REGULAR, index: 0, is_monospaced: true };

static SYSTEM_FONTS: LazyLock<Mutex<SystemFonts>> = LazyLock::new(|| Mutex::new(SystemFonts::scan()));

/// A font that has a character, if there is any.
pub fn fallback_font(character: char) -> Option<FallbackFont> {
    if has_glyph(BUILT_IN.bytes, BUILT_IN.index, character) {
        Some(BUILT_IN)
    } else {
        SYSTEM_FONTS.lock().find(character)
    }
}

/// A glyph that is only a bitmap, as in fonts of colour emoji, does not count.
fn has_glyph(bytes: &[u8], index: u32, character: char) -> bool {
    FontRef::try_from_slice_and_index(bytes, index).is_ok_and(|font| {
        let glyph = font.glyph_id(character);
        glyph.0 != 0 && (character.is_whitespace() || font.outline(glyph).is_some())
    })
}

struct SystemFonts {
    database: Database,
    /// Those that are most like the main font come first.
    faces: Vec<ID>,
    loaded: HashMap<ID, FallbackFont>,
    found: HashMap<char, Option<FallbackFont>>,
}

impl SystemFonts {
    fn scan() -> Self {
        let mut database = Database::new();
        database.load_system_fonts();
        let mut faces: Vec<&FaceInfo> = database.faces().collect();
        faces.sort_by_key(|face| {
            let name = &face.post_script_name;
            // macOS has a font with a placeholder for every character.
            let is_placeholder = name.contains("LastResort");
            let is_slanted = face.style != Style::Normal;
            let weight_error = face.weight.0.abs_diff(Weight::NORMAL.0);
            (is_placeholder, is_slanted, weight_error, face.monospaced, !name.contains("Sans"), name)
        });
        let faces = faces.into_iter().map(|face| face.id).collect();
        Self { database, faces, loaded: HashMap::new(), found: HashMap::new() }
    }

    fn find(&mut self, character: char) -> Option<FallbackFont> {
        if let Some(&found) = self.found.get(&character) {
            return found;
        }
        let has_it = |id: &ID| self.database.with_face_data(*id, |bytes, index| has_glyph(bytes, index, character));
        let face = self.faces.iter().copied().find(|id| has_it(id) == Some(true));
        let found = face.and_then(|id| self.load(id));
        self.found.insert(character, found);
        found
    }

    fn load(&mut self, id: ID) -> Option<FallbackFont> {
        if let Some(&loaded) = self.loaded.get(&id) {
            return Some(loaded);
        }
        let face = self.database.face(id)?;
        let bytes = self.database.with_face_data(id, |bytes, _| crate::progress::memory::cloned(bytes))?.ok()?;
        let font = FallbackFont {
            name: face.post_script_name.clone().leak(),
            bytes: bytes.leak(),
            index: face.index,
            is_monospaced: face.monospaced,
        };
        self.loaded.insert(id, font);
        Some(font)
    }
}
