//! Gaussian's cube files: two comments, a grid's origin and steps, atoms, and one or more values for each point.

use glam::{DMat3, DVec3, UVec3};
use rayon::prelude::*;

use crate::formats::format::{AtomReader, Contents, Descriptor, Format, has_word};
use crate::formats::reading::{
    ANGSTROMS_PER_BOHR, Fields, FileStart, IdentityColumn, LineRun, MAX_MAPS, MapRecord, Result, RowSchema, Scanner,
    fail, grid_placement, integer, real, voxel_count, with_first_axis_fastest, zero_invalid,
};
use crate::model::{Map, MapKind, Structure, printable};

impl Format {
    /// A Gaussian cube file.
    pub const CUBE: Self = Self(&Descriptor {
        name: "cube",
        description: "Gaussian cube",
        extensions: &["cube", "cub"],
        detect,
        atoms: Some(AtomReader::Stateless(|input| CubeHeader::read(input)?.read_atoms(input).map(Some))),
        map: Some(|input, _| read_maps(input)),
        contents: Some(|input| {
            Ok(if CubeHeader::read(input)?.atoms == 0 { Contents::Maps } else { Contents::AtomsAndMaps })
        }),
        has_frames: false,
        ..Descriptor::DEFAULT
    });
}

/// The values of a row of an atom: its number, its nuclear charge and its position.
const ATOM_FIELDS: usize = 5;

fn detect(start: &FileStart) -> bool {
    let numbers = |line| Fields(start.line(line)).map_while(real).count();
    let starts_whole = |line| integer(Fields(start.line(line)).word()).is_some();
    // An XYZ file with atomic numbers has such lines too, but starts with their count.
    let is_xyz = integer(start.line(0)).is_some() && numbers(6) != ATOM_FIELDS;
    (2..6).all(starts_whole) && matches!(numbers(2), 4 | 5) && (3..6).all(|line| numbers(line) == 4) && !is_xyz
}

struct CubeHeader {
    comments: [String; 2],
    atoms: usize,
    /// A negative count of atoms says that the numbers of orbitals follow them.
    lists_orbitals: bool,
    values_per_point: usize,
    /// The angstroms in its unit of length.
    unit: f64,
    size: UVec3,
    origin: DVec3,
    /// From one point to the next along each axis, as columns.
    steps: DMat3,
}

impl CubeHeader {
    fn read(input: &mut Scanner) -> Result<Self> {
        let comments = [printable(input.expect_line("the title")?), printable(input.expect_line("the comment")?)];
        let mut fields = Fields(input.expect_line("the number of atoms")?);
        let atoms = fields.integer("the number of atoms")?;
        let origin = fields.reals("the origin")?.into();
        let values_per_point = integer(fields.word()).map_or(1, |values| values.max(1) as usize);
        let mut points = [0; 3];
        let mut steps = [[0.0; 3]; 3];
        for (points, step) in points.iter_mut().zip(&mut steps) {
            let mut fields = Fields(input.expect_line("the axes of the grid")?);
            *points = fields.integer("the number of points along an axis")?;
            *step = fields.reals("a step of the grid")?;
        }
        Ok(Self {
            comments,
            atoms: atoms.unsigned_abs() as usize,
            lists_orbitals: atoms < 0,
            values_per_point,
            unit: if points[0] < 0 { 1.0 } else { ANGSTROMS_PER_BOHR },
            size: points.map(i32::unsigned_abs).into(),
            origin,
            steps: DMat3::from_cols_array_2d(&steps),
        })
    }

    fn read_atoms(&self, input: &mut Scanner) -> Result<Structure> {
        let mut schema = RowSchema::default();
        schema.add_identity("atomic number", IdentityColumn::Name);
        // A few programs leave this out.
        if Fields(input.peek_line()?.unwrap_or_default()).count() >= ATOM_FIELDS {
            schema.add_reals("the nuclear charge");
        }
        schema.add_position();
        let mut builder = schema.read(input, LineRun::Counted(self.atoms, "atoms"))?;
        builder.drop_atomic_numbers();
        builder.structure.columns = Vec::new();
        let positions = builder.structure.positions.par_iter_mut();
        positions.for_each(|position| *position = (position.as_dvec3() * self.unit).as_vec3());
        Ok(Structure { title: self.comments.join(" ").trim().into(), ..builder.finish(input)? })
    }

    /// What each of a point's values is called after the name of the file.
    fn read_name_suffixes(&self, input: &mut Scanner) -> Result<Vec<String>> {
        let mut numbers = Vec::new();
        let mut count = self.values_per_point;
        // Their count comes first, and the list may take several lines.
        while self.lists_orbitals && numbers.len() <= count && count <= MAX_MAPS {
            let mut fields = Fields(input.expect_line("the numbers of the orbitals")?);
            while numbers.len() <= MAX_MAPS && !fields.rest().trim_ascii().is_empty() {
                numbers.push(fields.integer("the number of an orbital")?);
            }
            count = numbers.first().map_or(count, |&count| count.max(1) as usize);
        }
        if count > MAX_MAPS {
            fail!("there are {count} values for each point; at most {MAX_MAPS} can be read");
        }
        let suffix = |index: usize| match numbers.get(index + 1) {
            Some(orbital) if count > 1 => format!("_mo{orbital}"),
            _ if index > 0 => format!("_{}", index + 1),
            _ => String::new(),
        };
        Ok((0..count).map(suffix).collect())
    }
}

fn read_maps(input: &mut Scanner) -> Result<MapRecord> {
    let header = CubeHeader::read(input)?;
    let CubeHeader { size, unit, .. } = header;
    let voxels = voxel_count(size)?;
    let to_space = grid_placement(size, header.origin * unit, header.steps * unit)?;
    input.skim(|input| header.read_atoms(input))?;
    let suffixes = header.read_name_suffixes(input)?;
    let count = voxels.saturating_mul(suffixes.len());
    let mut written = input.text_values(count)?;
    input.expect_end_of_values(count)?;
    input.skip_to_end()?;
    zero_invalid(&mut written, &mut input.warnings);

    let is_signed = header.lists_orbitals || header.comments.iter().any(|comment| has_word(comment, "spin"));
    let map = |index: usize| {
        let map = Map::new(size, with_first_axis_fastest(&written[index..], suffixes.len(), size)?, to_space, None);
        let kind = if is_signed { MapKind::Orbital } else { MapKind::of_computed(&map) };
        Ok(map.with_kind(kind))
    };
    let maps = (0..suffixes.len()).map(map).collect::<Result<Vec<_>>>()?;
    MapRecord::of_all(suffixes.into_iter().zip(maps))
}
