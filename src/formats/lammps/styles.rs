//! The columns that each `atom_style` has in a data file.

use crate::formats::reading::{integer, real};

/// Atom styles that have the same columns, as far as the coordinates.
struct AtomStyle {
    names: &'static str,
    columns: &'static str,
}

const STYLES: &[AtomStyle] = &[
    AtomStyle { names: "atomic hybrid spin tdpd oxdna apip", columns: "id type x y z" },
    AtomStyle { names: "charge dipole", columns: "id type q x y z" },
    AtomStyle { names: "angle bond molecular", columns: "id mol type x y z" },
    AtomStyle { names: "full amoeba dielectric", columns: "id mol type q x y z" },
    AtomStyle { names: "sphere", columns: "id type diameter density x y z" },
    AtomStyle { names: "body ellipsoid", columns: "id type flag density x y z" },
    AtomStyle { names: "peri", columns: "id type volume density x y z" },
    AtomStyle { names: "line tri", columns: "id mol type flag density x y z" },
    AtomStyle { names: "bpm/sphere", columns: "id mol type diameter density x y z" },
    AtomStyle { names: "template", columns: "id mol template template_atom type x y z" },
    AtomStyle { names: "dpd", columns: "id type theta x y z" },
    AtomStyle { names: "edpd", columns: "id type edpd_temp edpd_cv x y z" },
    AtomStyle { names: "mdpd", columns: "id type rho x y z" },
    AtomStyle { names: "sph meso", columns: "id type rho esph cv x y z" },
    AtomStyle { names: "rheo", columns: "id type status rho x y z" },
    AtomStyle { names: "rheo/thermal", columns: "id type status rho energy x y z" },
    AtomStyle { names: "electron", columns: "id type q espin eradius x y z" },
    AtomStyle { names: "wavepacket", columns: "id type q espin eradius etag cs_re cs_im x y z" },
    AtomStyle { names: "smd", columns: "id type mol volume mass kradius cradius x0 y0 z0 x y z" },
];

/// The columns of the style that a comment names, for rows of so many words.
pub fn stated_columns(comment: &str, words: usize) -> Option<&'static str> {
    let name = comment.split_whitespace().next()?;
    // An accelerator adds a suffix.
    match (name.split("/kk").next()?, words) {
        // LAMMPS writes a molecule, which its manual leaves out.
        ("dielectric", 14 | 17) => columns("charge"),
        (name, _) => columns(name),
    }
}

/// Those of the common style that has the words of this row, with or without image flags.
pub fn guessed_columns(row: &[&[u8]], types: f64, has_bonds: bool) -> Option<&'static str> {
    let third = row.get(2)?;
    let third_is_type = integer(third).map_or(real(third).is_none(), |kind| (1.0..=types).contains(&kind.into()));
    columns(match row.len() {
        5 | 8 => "atomic",
        6 | 9 if third_is_type || has_bonds => "molecular",
        6 | 9 => "charge",
        7 | 10 if third_is_type => "full",
        7 | 10 => "sphere",
        _ => return None,
    })
}

fn columns(style: &str) -> Option<&'static str> {
    STYLES.iter().find(|known| known.names.split(' ').any(|name| name == style)).map(|style| style.columns)
}
