//! Labels with characters that the main font lacks.

use std::fs;
use std::process::Command;

use crate::{Desk, Image};

/// A character that Unicode will never assign.
const NONCHARACTER: char = '\u{fdd0}';

/// A picture of each character as a label, on a system whose fonts are those in the folder `fonts`.
fn labels(desk: &Desk, characters: &[char]) -> Vec<Image> {
    desk.write("atom.xyz", "1\n\nAr 0 0 0\n");
    desk.write("fonts.conf", format!("<fontconfig><dir>{}</dir></fontconfig>", desk.path("fonts").display()));
    let label = |character: &char| format!("label all, \"{character}\"; png {}.png;", u32::from(*character));
    let script: String = characters.iter().map(label).collect();
    let mut program = Command::new(env!("CARGO_BIN_EXE_lozenge"));
    program.current_dir(desk.path("")).env("FONTCONFIG_FILE", desk.path("fonts.conf"));
    program.args(["render", "atom.xyz", "--size", "720x720", "--look", "plain"]);
    let output = program.args(["-c", &format!("set label_size, 48; hide; {script}")]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    characters.iter().map(|character| desk.picture(&format!("{}.png", u32::from(*character)))).collect()
}

#[test]
fn primes_and_arrows_have_their_shapes_with_no_font_installed() {
    let pictures = labels(&Desk::new(), &['′', '→', '↑', NONCHARACTER]);
    let size = |index: usize| pictures[index].extent().map(|[first, last]| last - first + 1);
    let [prime, right, up, missing] = [0, 1, 2, 3].map(size);
    assert!(prime[0] < missing[0] && 2 * prime[1] < missing[1] + 8, "{prime:?} {missing:?}");
    assert!(right[0] > right[1] && up[1] > up[0], "{right:?} {up:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn other_characters_come_from_the_systems_fonts() {
    let desk = Desk::new();
    let characters = [lucide_icons::Icon::Atom.into(), NONCHARACTER];
    let without = labels(&desk, &characters);
    fs::create_dir(desk.path("fonts")).unwrap();
    desk.write("fonts/icons.ttf", lucide_icons::LUCIDE_FONT_BYTES);
    desk.write("fonts/damaged.ttf", &lucide_icons::LUCIDE_FONT_BYTES[..300]);
    let with = labels(&desk, &characters);
    assert!(without[0] == without[1] && with[1] == without[1] && with[0] != with[1]);
}
