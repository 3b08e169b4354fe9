//! Chains that follow from bonds, where a file names none.

use lozenge::formats::{self, Format};
use lozenge::model::Structure;
use lozenge::progress::Progress;

use crate::writers::Sample;
use crate::{Folder, parse};

struct Residue {
    name: &'static str,
    number: i32,
    /// Where its first atom is along a line. The next residue of a chain is 4 Å on.
    x: f32,
    atoms: &'static [&'static str],
}

fn glycine(number: i32, x: f32) -> Residue {
    Residue { name: "GLY", number, x, atoms: &["N", "CA", "C"] }
}

/// In a box of 100 Å, into which the atoms are wrapped.
fn gro(residues: &[Residue]) -> Structure {
    let mut rows = Vec::new();
    for Residue { name, number, x, atoms } in residues {
        for (place, atom) in atoms.iter().enumerate() {
            let x = (x + 1.33 * place as f32) % 100.0 / 10.0;
            rows.push(format!("{number:5}{name:5}{atom:>5}{:5}{x:8.3}   1.000   1.000\n", rows.len() + 1));
        }
    }
    parse("a.gro", format!("Peptides\n{}\n{}10 10 10\n", rows.len(), rows.concat()))
}

/// That of each residue, with a dash for none.
fn chains(structure: &Structure) -> String {
    let names = structure.residues.starts.iter().map(|&atom| structure.chain_names(atom)[0]);
    names.map(|name| if name.is_empty() { "-" } else { name }).collect()
}

#[test]
fn each_polymer_gets_a_letter_even_across_the_box_but_one_alone_needs_none() {
    let water = Residue { name: "SOL", number: 9, x: 50.0, atoms: &["OW"] };
    let residues = [glycine(1, 10.0), glycine(2, 14.0), glycine(3, 93.0), glycine(4, 97.0), glycine(5, 101.0), water];
    assert_eq!(chains(&gro(&residues)), "AABBB-");
    assert_eq!(chains(&gro(&residues[2..])), "----");
}

#[test]
fn a_chain_goes_on_over_missing_residues_unless_it_has_ended() {
    let mut residues = [glycine(1, 10.0), glycine(2, 14.0), glycine(6, 25.0), glycine(7, 29.0)];
    assert_eq!(chains(&gro(&residues)), "----");
    residues[1].atoms = &["N", "CA", "C", "OXT"];
    assert_eq!(chains(&gro(&residues)), "AABB");
}

#[test]
fn the_long_molecules_of_a_melt_are_chains_in_every_frame() {
    // Two chains of ten beads and a dimer, whose beads are listed in turn.
    let atoms: String = (1..=24).map(|id| format!("{id} {id} 1 {id} 0 0\n")).collect();
    let bonds: String = (1..=18).chain([21]).map(|id| format!("{id} 1 {id} {}\n", id + 2)).collect();
    let data = format!("Melt\n\n24 atoms\n19 bonds\n\nAtoms # molecular\n\n{atoms}\nBonds\n\n{bonds}");
    let folder = Folder::new();
    let run = Sample::new(Format::DCD, 8, 2, &mut fastrand::Rng::with_seed(1)).write(Format::DCD);
    let progress = Progress::default();
    let source = formats::open(&[folder.write("a.data", &data), folder.write("a.dcd", run)], None, &progress).unwrap();
    for structure in [parse("a.data", data), source.read(1, &progress).unwrap()] {
        assert_eq!(chains(&structure), "AB".repeat(10) + "----");
    }
}
