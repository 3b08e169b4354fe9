//! PSF files as programs really write them.

use crate::{numbers, parse};

#[test]
fn any_name_may_be_blank_and_a_type_may_have_a_point() {
    for (id_width, width) in [(8, 4), (10, 8)] {
        for blanks in 0..16 {
            for kind in ["C.ar", "C.3", "12", "CG2R61"] {
                let given = |bit: u32, text| if blanks >> bit & 1 == 0 { text } else { "" };
                let [segment, residue, name, kind] = [given(0, "7"), given(1, "BENZEN"), given(2, "1"), given(3, kind)];
                let row = format!(
                    "{:id_width$} {segment:width$} {:<width$} {residue:width$} {name:width$} {kind:width$} {:10.6} {:13.4} {:11} 0.00 -0.30",
                    1, 42, -0.115, 12.011, 0
                );
                let structure = parse("a.psf", format!("PSF\n\n1 !NATOM\n{row}\n\n0 !NBOND\n"));
                let names = [structure.chains.segments.get(0), structure.residues.names.get(0), structure.names.get(0)];
                assert_eq!((names, structure.residues.numbers[0]), ([segment, residue, name], 42), "{row}");
                assert_eq!([numbers(&structure, "charge"), numbers(&structure, "mass")], [[-0.115], [12.011]], "{row}");
            }
        }
    }
}
