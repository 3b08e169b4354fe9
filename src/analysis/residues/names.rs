//! The standard residues that the names of the PDB, GROMACS, Amber and CHARMM stand for, and what is known of each.

/// An amino acid.
pub struct AminoAcid {
    code: char,
    /// Its standard name, and then those of its protonation states and variants, with spaces between.
    names: &'static str,
    /// From -4.5 to 4.5, by Kyte and Doolittle, J. Mol. Biol. 157 (1982) 105. One that they lack has its parent's.
    pub hydropathy: f32,
}

const fn amino_acid(code: char, hydropathy: f32, names: &'static str) -> AminoAcid {
    AminoAcid { code, names, hydropathy }
}

static AMINO_ACIDS: [AminoAcid; 22] = [
    amino_acid('A', 1.8, "ALA"),
    amino_acid('C', 2.5, "CYS CYX CYM CYSH CYS1 CYS2"),
    amino_acid('D', -3.5, "ASP ASH ASPH ASPP"),
    amino_acid('E', -3.5, "GLU GLH GLUH GLUP"),
    amino_acid('F', 2.8, "PHE"),
    amino_acid('G', -0.4, "GLY"),
    amino_acid('H', -3.2, "HIS HID HIE HIP HSD HSE HSP HIS1 HISA HISB HISD HISE HISH"),
    amino_acid('I', 4.5, "ILE"),
    amino_acid('K', -3.9, "LYS LYN LSN LYSH LYSN"),
    amino_acid('L', 3.8, "LEU"),
    amino_acid('M', 1.9, "MET MSE"),
    amino_acid('N', -3.5, "ASN ASN1"),
    amino_acid('O', -3.9, "PYL"),
    amino_acid('P', -1.6, "PRO HYP"),
    amino_acid('Q', -3.5, "GLN"),
    amino_acid('R', -4.5, "ARG ARGN"),
    amino_acid('S', -0.8, "SER"),
    amino_acid('T', -0.7, "THR"),
    amino_acid('U', 2.5, "SEC"),
    amino_acid('V', 4.2, "VAL"),
    amino_acid('W', -0.9, "TRP"),
    amino_acid('Y', -1.3, "TYR"),
];

/// CHARMM's names of nucleotides, which begin with their codes.
const BASES: [&str; 5] = ["ADE", "CYT", "GUA", "THY", "URA"];
/// The commonest modified nucleotides of the PDB, after the code of their parent.
const MODIFIED_BASES: [(char, &str); 4] = [
    ('A', "1MA 2MA 6MA A2M MA6 MIA T6A"),
    ('C', "4OC 5CM 5MC OMC"),
    ('G', "1MG 2MG 7MG 8OG G7M M2G OMG YG YYG"),
    ('U', "4SU 5BU 5MU BRU H2U OMU PSU UR3"),
];

impl AminoAcid {
    /// The one that a residue's name stands for. Amber puts an N or a C before the names at a chain's ends.
    pub fn named(name: &str) -> Option<&'static Self> {
        let find = |name: &str| AMINO_ACIDS.iter().find(|acid| acid.names.split(' ').any(|known| known == name));
        find(name).or_else(|| find(name.strip_prefix(['N', 'C'])?))
    }

    /// Its standard name of three letters.
    pub fn name(&self) -> &'static str {
        &self.names[..3]
    }
}

/// The one-letter code of an amino acid or a nucleotide.
pub fn one_letter_code(name: &str) -> Option<char> {
    match name.trim_end_matches(['3', '5']).as_bytes() {
        [base] | [b'D' | b'R', base] if b"ACGTUI".contains(base) => Some(char::from(*base)),
        _ if BASES.contains(&name) => name.chars().next(),
        _ => AminoAcid::named(name).map(|acid| acid.code).or_else(|| {
            let is_named = |(_, names): &&(char, &str)| names.split(' ').any(|known| known == name);
            MODIFIED_BASES.iter().find(is_named).map(|&(code, _)| code)
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_amino_acids_and_nucleotides_have_one_letter_codes() {
        let names = ["HSD", "NALA", "CYT", "DA5", "RU", "G", "PSU", "7MG", "RB", "RE", "DZ", "B53", "NADE"];
        assert_eq!(String::from_iter(names.map(|name| one_letter_code(name).unwrap_or('-'))), "HACAUGUG-----");
    }

    #[test]
    fn the_names_of_force_fields_have_the_hydropathy_of_their_amino_acids() {
        let values =
            ["HISD", "LYSH", "CYS2", "CILE", "GLUP", "ADE"].map(|name| Some(AminoAcid::named(name)?.hydropathy));
        assert_eq!(values, [Some(-3.2), Some(-3.9), Some(2.5), Some(4.5), Some(-3.5), None]);
    }
}
