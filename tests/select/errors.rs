//! What a wrong selection says.

use fastrand::Rng;
use lozenge::select::{Error, Expression, keywords};

use crate::{sample, selected};

fn error(text: &str) -> Error {
    Expression::parse(text).and_then(|expression| expression.evaluate(&sample())).unwrap_err()
}

#[test]
fn an_error_marks_its_spot_and_suggests_a_keyword() {
    assert_eq!(
        error("name Å or protien").to_string(),
        "\"protien\" is no keyword or selection; did you mean \"protein\"?\n  name Å or protien\n            ^^^^^^^"
    );
    for (text, spot, words) in [
        ("resnme HEM", "resnme", "did you mean \"resname\""),
        ("occupansy > 0", "occupansy", "did you mean \"occupancy\""),
        ("chain A adn name CA", "adn", "did you mean \"and\""),
        ("water nad protein", "nad", "did you mean \"and\""),
        ("name CA resn ALA", "resn", "expected \"and\" or \"or\""),
        ("same resdue as water", "resdue", "did you mean \"residue\""),
        ("resi 1+x5", "x5", "expected a number or a range"),
        ("b > high", "high", "expected a number"),
        ("elem C+Xx", "Xx", "no element"),
        ("charge > 0", "charge", "no column \"charge\""),
        ("within of water", "of", "expected a number"),
        ("within -1 of water", "-1", "from 0 up"),
        ("within 4 water", "water", "expected \"of\""),
        ("name and water", "and", "expected a name"),
        ("(water", "", "expected \")\""),
        ("water)", ")", "found \")\""),
        ("name \"CA", "\"", "never closed"),
        ("", "", "expected a selection"),
    ] {
        let error = error(text);
        assert!(text[error.span.clone()] == *spot && error.cause.contains(words), "{error}");
    }
}

#[test]
fn nesting_is_limited_but_length_is_not() {
    for (before, after) in [("(", ")"), ("not ", ""), ("byres ", ""), ("", " around 1"), ("", " within 1 of all")] {
        let nested = |depth| format!("{}water{}", before.repeat(depth), after.repeat(depth));
        assert!(Expression::parse(&nested(90)).unwrap().evaluate(&sample()).is_ok());
        let message = error(&nested(20_000)).to_string();
        assert!(message.contains("nested more than 100 deep") && message.len() < 400, "{message}");
    }
    assert_eq!(selected(&sample(), &["index 3"; 5000].join(" or ")), "3");
}

#[test]
fn any_text_gives_atoms_or_an_error() {
    let pieces = r#"( ) " ' \ + - * / ` < = ! , : 1 82A 1e39 nan of as to CA é \x{ } [ "#.split(' ').chain(["\x1b"]);
    let words: Vec<&str> = keywords().collect();
    let signs: Vec<&str> = pieces.collect();
    let structure = sample();
    let mut random = Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..30_000 {
        let mut text = String::new();
        for _ in 0..random.usize(1..7) {
            let is_word = random.u8(..3) == 0;
            text += random.choice(if is_word { &words } else { &signs }).unwrap();
            text += if is_word || random.u8(..3) == 0 { " " } else { "" };
        }
        match Expression::parse(&text).and_then(|expression| expression.evaluate(&structure)) {
            Ok(atoms) => accepted += usize::from(atoms.universe() == structure.len()),
            Err(error) => assert!(error.to_string().lines().count() == 3 && !error.to_string().contains('\x1b')),
        }
    }
    assert!(accepted > 1000);
}
