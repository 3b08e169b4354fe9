//! Selections: what each spelling selects, what a wrong one says, and sets and distances against plain searches.

#![expect(clippy::unwrap_used, reason = "these are tests")]

mod errors;
mod language;
mod searches;

use lozenge::formats;
use lozenge::model::Structure;
use lozenge::select::{Environment, Expression};

/// A tripeptide with a modified residue, a nucleotide, a free amino acid, ions and waters, each on a line of its own.
const ATOMS: &str = "\
    ATOM N - GLY A -2 0 0 N, ATOM CA - GLY A -2 1.45 0 C, ATOM C - GLY A -2 2.9 0 C, ATOM O - GLY A -2 2.9 1.2 O,\
    ATOM N - SER A 82 4.2 0 N, ATOM CA - SER A 82 5.7 0 C, ATOM C - SER A 82 7.2 0 C,\
    ATOM CB A SER A 82 5.7 1.5 C, ATOM CB B SER A 82 5.7 -1.5 C,\
    HETATM N - SEP A 82A 8.5 0 N, HETATM CA - SEP A 82A 10 0 C, HETATM C - SEP A 82A 11.5 0 C, HETATM H - SEP A 82A 8.5 1 H,\
    ATOM P - U a 1 0 10 P, ATOM O2' - U a 1 3 10 O, ATOM N1 - U a 1 6 10 N,\
    HETATM N - GLY B 90 0 20 N, HETATM CA - GLY B 90 1.45 20 C,\
    HETATM CA - CA A 91 0 30 CA, HETATM NA - NA+ B 92 10 30 NA,\
    HETATM O - HOH A 100 2.5 30 O, HETATM O - HOH B 101 6 30 O";

/// An atom's B-factor is its index, and its occupancy 0.3 in an alternate location.
fn sample() -> Structure {
    let line = |(index, row): (usize, &str)| {
        let [record, name, altloc, residue, chain, place, x, y, element] =
            row.split_whitespace().collect::<Vec<_>>()[..]
        else {
            panic!()
        };
        let number = place.trim_end_matches('A');
        let (altloc, occupancy) = if altloc == "-" { (" ", 1.0) } else { (altloc, 0.3) };
        let insertion = &place[number.len()..];
        let id = 10 * index;
        let segment = if index < 16 { "POLY" } else { "" };
        format!(
            "{record:6}{id:5}  {name:3}{altloc}{residue:>3} {chain}{number:>4}{insertion:1}   {x:>8}{y:>8}   0.000{occupancy:6.2}{index:6}      {segment:4}{element:>2}\n"
        )
    };
    parse("a.pdb", &ATOMS.split(',').enumerate().map(line).collect::<String>())
}

fn parse(name: &str, text: &str) -> Structure {
    formats::parse(name, text.as_bytes()).unwrap()
}

/// The selected atoms, as in `0-3 7`.
#[track_caller]
fn selected(environment: &dyn Environment, text: &str) -> String {
    let atoms = Expression::parse(text).and_then(|expression| expression.evaluate(environment)).unwrap();
    let runs = atoms
        .runs()
        .map(|run| if run.len() == 1 { run.start.to_string() } else { format!("{}-{}", run.start, run.end - 1) });
    runs.collect::<Vec<_>>().join(" ")
}

/// Checks rows of spellings between semicolons, each with the atoms that all of them select.
#[track_caller]
fn assert_selects(environment: &dyn Environment, rows: &[(&str, &str)]) {
    for (spellings, expected) in rows {
        spellings.split(';').for_each(|text| assert_eq!(selected(environment, text), *expected, "{text}"));
    }
}
