//! The hydropathy of amino acids, by Kyte and Doolittle, J. Mol. Biol. 157 (1982) 105.

/// That of a residue's name, from -4.5 to 4.5, if it is an amino acid's. Force fields' names are known too.
pub fn hydropathy(residue: &str) -> Option<f32> {
    Some(match residue {
        "ILE" => 4.5,
        "VAL" => 4.2,
        "LEU" => 3.8,
        "PHE" => 2.8,
        "CYS" | "CYX" | "CYM" | "SEC" => 2.5,
        "MET" | "MSE" => 1.9,
        "ALA" => 1.8,
        "GLY" => -0.4,
        "THR" => -0.7,
        "SER" => -0.8,
        "TRP" => -0.9,
        "TYR" => -1.3,
        "PRO" => -1.6,
        "HIS" | "HID" | "HIE" | "HIP" | "HSD" | "HSE" | "HSP" => -3.2,
        "ASN" | "ASP" | "ASH" | "GLN" | "GLU" | "GLH" => -3.5,
        "LYS" | "LYN" => -3.9,
        "ARG" => -4.5,
        _ => return None,
    })
}
