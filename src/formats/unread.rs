//! Formats that are known and not read, each with the way to a file that is.

use super::Format;
use super::format::stem;
use super::reading::{FileStart, ReadError};

pub(super) struct UnreadFormat {
    /// With its article.
    description: &'static str,
    /// In lower case and without a dot.
    extensions: &'static [&'static str],
    /// Whether the start of a file looks like it.
    detect: fn(&FileStart) -> bool,
    advice: &'static str,
    /// The Python expression that reads it, if there is one.
    in_python: Option<&'static str>,
}

const HDF5_MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";
/// The name of a TNG file's first block comes after three sizes and a hash.
const TNG_NAME_OFFSET: usize = 40;
const TAR_MAGIC_OFFSET: usize = 257;
const CHECKPOINT_MAGIC: u32 = 171_817;
const BY_ASE: &str = "convert it with ASE's `ase convert IN OUT.extxyz`";
const IN_ASE: Option<&str> = Some("ase.io.read(IN, \":\")");
const IN_MDANALYSIS: Option<&str> = Some("MDAnalysis.Universe(IN)");
const IN_MDANALYSIS_WITH_TOPOLOGY: Option<&str> = Some("MDAnalysis.Universe(TOPOLOGY, IN)");
const BY_PYMOL: &str = "convert it with `pymol -c IN -d \"save OUT.cif\"`";

const UNREAD_FORMATS: &[UnreadFormat] = &[
    UnreadFormat {
        description: "a GROMACS TNG trajectory",
        extensions: &["tng"],
        detect: |start| start.has_at(TNG_NAME_OFFSET, b"GENERAL INFO"),
        advice: "convert it with `gmx trjconv -f IN.tng -o OUT.xtc`",
        in_python: IN_MDANALYSIS_WITH_TOPOLOGY,
    },
    UnreadFormat {
        description: "a GROMACS topology",
        extensions: &["top", "itp"],
        detect: |start| ["defaults", "moleculetype", "molecules"].iter().any(|name| has_directive(start, name)),
        advice: "open the TPR file that `gmx grompp -f RUN.mdp -c START.gro -p IN.top -o OUT.tpr` makes of it",
        in_python: None,
    },
    UnreadFormat {
        description: "a GROMACS checkpoint",
        extensions: &["cpt"],
        detect: |start| start.has_at(0, &CHECKPOINT_MAGIC.to_be_bytes()),
        advice: "convert it with `gmx trjconv -f IN.cpt -o OUT.trr`, and open that after the run's TPR file",
        in_python: None,
    },
    UnreadFormat {
        description: "a GROMACS energy file",
        extensions: &["edr"],
        detect: |_| false,
        advice: "it has no atoms, so open the run's TPR file and its XTC or TRR",
        in_python: None,
    },
    UnreadFormat {
        description: "a GROMOS-96 structure",
        extensions: &["g96"],
        detect: |start| start.line(0) == b"TITLE" && start.has_line("POSITION"),
        advice: "convert it with `gmx editconf -f IN.g96 -o OUT.gro`",
        in_python: IN_ASE,
    },
    UnreadFormat {
        description: "an H5MD trajectory",
        extensions: &["h5md"],
        detect: |start| start.has_at(0, HDF5_MAGIC) && memchr::memmem::find(start.bytes, b"h5md\0").is_some(),
        advice: "convert it with MDAnalysis, as in `Universe(\"IN.h5md\").atoms.write(\"OUT.xtc\", frames=\"all\")`",
        in_python: IN_MDANALYSIS_WITH_TOPOLOGY,
    },
    UnreadFormat {
        description: "an HDF5 file",
        extensions: &["h5", "hdf5"],
        detect: |start| start.has_at(0, HDF5_MAGIC),
        advice: "if MDTraj or OpenMM wrote it, convert it with MDTraj's `mdconvert IN.h5 -o OUT.xtc`",
        in_python: Some("mdtraj.load(IN)"),
    },
    UnreadFormat {
        description: "a NetCDF-4 file",
        extensions: Format::NETCDF.0.extensions,
        detect: |start| start.has_at(0, HDF5_MAGIC),
        advice: "convert it with `nccopy -k 64-bit-offset IN.nc OUT.nc`",
        in_python: Some("mdtraj.load(IN, top=TOPOLOGY)"),
    },
    UnreadFormat {
        description: "a LAMMPS restart file",
        extensions: &[],
        detect: |start| start.has_at(0, b"LammpS RestartT"),
        advice: "convert it with `lmp -restart2data IN OUT.data`",
        in_python: None,
    },
    UnreadFormat {
        description: "an ASE trajectory",
        extensions: &["traj"],
        detect: |start| start.has_at(0, b"- of Ulm"),
        advice: BY_ASE,
        in_python: IN_ASE,
    },
    UnreadFormat {
        description: "VASP's OUTCAR or vasprun.xml",
        extensions: &[],
        detect: |start| start.line(0).starts_with(b" vasp.") || start.has_line("<modeling>"),
        advice: BY_ASE,
        in_python: IN_ASE,
    },
    UnreadFormat {
        description: "the output of Quantum ESPRESSO or Gaussian",
        extensions: &["pwo"],
        detect: |start| start.has_line("Program PWSCF") || start.has_line("Entering Gaussian System"),
        advice: BY_ASE,
        in_python: IN_ASE,
    },
    UnreadFormat {
        description: "an MMTF structure",
        extensions: &["mmtf"],
        detect: |_| false,
        advice: BY_PYMOL,
        in_python: IN_MDANALYSIS,
    },
    UnreadFormat {
        description: "a PyMOL session",
        extensions: &["pse"],
        detect: |_| false,
        advice: BY_PYMOL,
        in_python: None,
    },
    UnreadFormat {
        description: "a ChimeraX session",
        extensions: &["cxs"],
        detect: |_| false,
        advice: "open it in ChimeraX, and type `save OUT.cif`",
        in_python: None,
    },
    UnreadFormat {
        description: "a zip or tar archive",
        extensions: &["zip", "tar", "tgz"],
        detect: |start| start.has_at(0, b"PK\x03\x04") || start.has_at(TAR_MAGIC_OFFSET, b"ustar"),
        advice: "unpack it, and open the files in it",
        in_python: None,
    },
];

impl UnreadFormat {
    /// The one that a file is, where it `may_be_readable` by its name or content, and where not.
    pub fn of(name: &str, start: &FileStart, may_be_readable: bool) -> Option<&'static Self> {
        let is_named = |format: &&Self| stem(name, format.extensions).is_some();
        let mut by_content = UNREAD_FORMATS.iter().filter(|format| (format.detect)(start));
        if may_be_readable {
            by_content.find(is_named)
        } else {
            by_content.next().or_else(|| UNREAD_FORMATS.iter().find(is_named))
        }
    }

    pub fn error(&self) -> ReadError {
        let Self { description, advice, in_python, .. } = self;
        let module = in_python.map(|reader| format!("; or open it from Python, as `lozenge.View({reader})`"));
        let module = module.unwrap_or_default();
        ReadError::new(format_args!("it is {description}, which Lozenge does not read; {advice}{module}"))
    }
}

/// Whether a line is such as `[ moleculetype ]`.
fn has_directive(start: &FileStart, name: &str) -> bool {
    let mut directives = start.lines.iter().filter_map(|line| line.trim_ascii().strip_prefix(b"[")?.strip_suffix(b"]"));
    directives.any(|directive| directive.trim_ascii() == name.as_bytes())
}
