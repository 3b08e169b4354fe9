//! The header of a TPR file: its version and precision, and which parts follow.

use std::ops::RangeInclusive;

use super::input::{Encoding, TprInput};
use crate::formats::reading::{ByteSource, ByteStream, MAX_ATOMS, Result, Scanner, fail};
use crate::progress::Progress;

/// The versions of the format that GROMACS 2016 to 2026 write.
const VERSIONS: RangeInclusive<i32> = 110..=138;
/// A later version of this generation has the same topology, by GROMACS's own rule.
const LAST_GENERATION: i32 = 29;
/// From this version and this generation on, the header gives the size of the body, which is then packed.
const PACKED_VERSION: i32 = 119;
const PACKED_GENERATION: i32 = 27;
/// The file's first string begins so, after its two lengths.
const SIGNATURE: &[u8] = b"VERSION";
const SIGNATURE_OFFSET: usize = 8;

pub struct Header {
    pub atoms: usize,
    /// The groups that are coupled to a temperature.
    pub thermostats: usize,
    pub has_parameters: bool,
    pub has_velocities: bool,
    pub has_forces: bool,
    pub has_box: bool,
}

pub fn is_header(start: &[u8]) -> bool {
    start.starts_with(&[0; 3]) && start.get(SIGNATURE_OFFSET..).is_some_and(|text| text.starts_with(SIGNATURE))
}

/// That of a file which starts so.
pub fn atom_count(start: &[u8]) -> Option<usize> {
    let mut stream = ByteStream::open(&ByteSource::copy_of(start).ok()?).ok()?;
    Some(Header::read(&mut Scanner::new(&mut stream, &Progress::default())).ok()?.0.atoms)
}

impl Header {
    /// Gives the input for the body too.
    pub fn read<'a, 'b>(scanner: &'a mut Scanner<'b>) -> Result<(Self, TprInput<'a, 'b>)> {
        if !is_header(scanner.peek(SIGNATURE_OFFSET + SIGNATURE.len())?) {
            fail!("it does not begin as a TPR file does");
        }
        let mut input = TprInput { scanner, version: 0, real_bytes: 0, encoding: Encoding::Xdr };
        let program = input.string()?;
        input.real_bytes = input.count("bytes in a number")?;
        input.version = input.integer()?;
        if ![size_of::<f32>(), size_of::<f64>()].contains(&input.real_bytes) {
            fail!("expected numbers of 4 or 8 bytes, but found {}", input.real_bytes);
        }
        let generation = input.integer()?;
        if !VERSIONS.contains(&input.version) {
            let release = program.trim_start_matches("VERSION").trim();
            let origin = format!("it is from GROMACS {release:.40} (format {})", input.version);
            if input.version < *VERSIONS.start() || generation > LAST_GENERATION {
                fail!(
                    "{origin}, and only those of 2016 to 2026 are read; \
                     convert it with `gmx editconf -f IN.tpr -o OUT.gro`"
                );
            }
            input.scanner.warnings.push(format!("{origin}, and is read as if it were from GROMACS 2026"));
        }
        let _branch = input.string()?;
        let atoms = input.count("atoms")?;
        let thermostats = input.count("thermostats")?;
        let _lambda_state = input.integer()?;
        let _lambda = input.real()?;
        let has_parameters = input.flag()?;
        let has_topology = input.flag()?;
        let has_positions = input.flag()?;
        let has_velocities = input.flag()?;
        let has_forces = input.flag()?;
        let has_box = input.flag()?;
        if input.version >= PACKED_VERSION && generation >= PACKED_GENERATION {
            let _body_bytes = input.long_count()?;
            input.encoding = Encoding::Packed;
        }
        if atoms > MAX_ATOMS {
            fail!("there are more than {MAX_ATOMS} atoms");
        }
        if !has_topology || !has_positions {
            fail!("it lacks its topology or its positions");
        }
        Ok((Self { atoms, thermostats, has_parameters, has_velocities, has_forces, has_box }, input))
    }
}
