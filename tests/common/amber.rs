//! Amber's topology and its NetCDF files, from their specifications.

use glam::Vec3;

/// Values in columns, with so many on a line. A list of none is one blank line.
pub fn fortran(per_line: usize, fields: impl IntoIterator<Item = String>) -> String {
    let fields: Vec<String> = fields.into_iter().collect();
    fields.chunks(per_line).map(<[String]>::concat).collect::<Vec<_>>().join("\n") + "\n"
}

pub struct TopologyAtom<'a> {
    pub name: &'a str,
    pub mass: f64,
    /// In e.
    pub charge: f64,
    /// The name of the residue that it begins, if it begins one.
    pub begins: Option<&'a str>,
}

/// A prmtop. Bonds count atoms from 0, and `cell` is the angle β and three lengths.
pub fn prmtop(title: &str, atoms: &[TopologyAtom], bonds: &[[usize; 2]], cell: Option<[f64; 4]>) -> String {
    let section = |flag: &str, format: &str, data: String| format!("%FLAG {flag}\n%FORMAT({format})\n{data}");
    let names =
        |flag, names: Vec<&str>| section(flag, "20a4", fortran(20, names.iter().map(|name| format!("{name:4}"))));
    let integers =
        |flag, values: Vec<usize>| section(flag, "10I8", fortran(10, values.iter().map(|value| format!("{value:8}"))));
    let reals = |flag, values: Vec<f64>| {
        section(flag, "5E16.8", fortran(5, values.iter().map(|value| format!("{value:16.8E}"))))
    };
    let bond_list = |with_hydrogen: bool| -> Vec<usize> {
        let listed =
            bonds.iter().filter(|bond| bond.iter().any(|&atom| atoms[atom].name.starts_with('H')) == with_hydrogen);
        listed.flat_map(|[a, b]| [3 * a, 3 * b, 1]).collect()
    };
    let starts: Vec<usize> = (1..=atoms.len()).filter(|number| atoms[number - 1].begins.is_some()).collect();
    let mut pointers = vec![0; 31];
    pointers[0] = atoms.len();
    pointers[2] = bond_list(true).len() / 3;
    pointers[3] = bond_list(false).len() / 3;
    pointers[11] = starts.len();
    pointers[12] = pointers[3];
    pointers[27] = cell.is_some().into();
    let sections = [
        "%VERSION  VERSION_STAMP = V0001.000\n".to_owned(),
        section("TITLE", "20a4", format!("{title}\n")),
        integers("POINTERS", pointers),
        names("ATOM_NAME", atoms.iter().map(|atom| atom.name).collect()),
        reals("CHARGE", atoms.iter().map(|atom| 18.2223 * atom.charge).collect()),
        reals("MASS", atoms.iter().map(|atom| atom.mass).collect()),
        names("RESIDUE_LABEL", atoms.iter().filter_map(|atom| atom.begins).collect()),
        integers("RESIDUE_POINTER", starts),
        integers("BONDS_INC_HYDROGEN", bond_list(true)),
        integers("BONDS_WITHOUT_HYDROGEN", bond_list(false)),
        integers("ANGLES_INC_HYDROGEN", vec![0, 3, 6, 1]),
        cell.map_or(String::new(), |cell| reals("BOX_DIMENSIONS", cell.into())),
    ];
    sections.concat()
}

/// A water's atoms, and its bonds as LEaP lists them if it starts at an atom.
pub fn water(first: usize) -> ([TopologyAtom<'static>; 3], [[usize; 2]; 3]) {
    let oxygen = TopologyAtom { name: "O", mass: 16.0, charge: -0.834, begins: Some("WAT") };
    let hydrogen = |name| TopologyAtom { name, mass: 1.008, charge: 0.417, begins: None };
    ([oxygen, hydrogen("H1"), hydrogen("H2")], [[first + 1, first + 2], [first, first + 1], [first, first + 2]])
}

/// The places of a NetCDF file's dimensions, after that of the frames.
pub const ATOM: usize = 1;
pub const AXIS: usize = 2;

/// NetCDF's codes for types.
pub const FLOAT: u32 = 5;
pub const DOUBLE: u32 = 6;

pub struct Variable {
    pub name: &'static str,
    /// Without that of the frames.
    pub dimensions: &'static [usize],
    pub value_type: u32,
    pub scale_factor: Option<f64>,
    /// The values of each frame.
    pub frames: Vec<Vec<f64>>,
}

impl Variable {
    pub fn of_vectors(name: &'static str, frames: &[Vec<Vec3>]) -> Self {
        let numbers = |frame: &Vec<Vec3>| frame.iter().flat_map(|vector| vector.as_dvec3().to_array()).collect();
        let frames = frames.iter().map(numbers).collect();
        Self { name, dimensions: &[ATOM, AXIS], value_type: FLOAT, scale_factor: None, frames }
    }

    /// One number or three for each frame.
    pub fn of_frames(name: &'static str, frames: Vec<Vec<f64>>) -> Self {
        let dimensions: &[usize] = if frames[0].len() == 1 { &[] } else { &[AXIS] };
        Self { name, dimensions, value_type: DOUBLE, scale_factor: None, frames }
    }

    fn bytes(&self, frame: usize) -> Vec<u8> {
        let bytes = |&value: &f64| match self.value_type {
            FLOAT => (value as f32).to_be_bytes().to_vec(),
            DOUBLE => value.to_be_bytes().to_vec(),
            _ => (value as i32).to_be_bytes().to_vec(),
        };
        self.frames[frame].iter().flat_map(bytes).collect()
    }
}

/// A NetCDF file of version 1, 2 or 5. `frame_length` is that of the frames' dimension: 0 for an unlimited one, and
/// none in a restart.
pub fn netcdf(version: u8, atoms: usize, frame_length: Option<usize>, variables: &[Variable]) -> Vec<u8> {
    let number = |value: usize, bytes: usize| (value as u64).to_be_bytes()[8 - bytes..].to_vec();
    let count = |value: usize| number(value, if version == 5 { 8 } else { 4 });
    let text = |text: &str| [count(text.len()), text.into(), vec![0; text.len().wrapping_neg() % 4]].concat();
    let list = |tag: usize, items: Vec<Vec<u8>>| {
        [number(if items.is_empty() { 0 } else { tag }, 4), count(items.len()), items.concat()].concat()
    };
    let frames = variables[0].frames.len();
    let has_records = frame_length == Some(0);
    let header = |mut offset: usize| {
        let dimensions = [("frame", frame_length.unwrap_or(1)), ("atom", atoms), ("spatial", 3)];
        let entry = |variable: &Variable| {
            let places = frame_length.iter().map(|_| &0).chain(variable.dimensions);
            let scale =
                |scale: f64| [text("scale_factor"), number(6, 4), count(1), scale.to_be_bytes().into()].concat();
            let size = variable.bytes(0).len() * if has_records { 1 } else { frames };
            let start = offset;
            offset += size;
            let parts = [
                text(variable.name),
                count(places.clone().count()),
                places.flat_map(|&place| count(place)).collect(),
                list(12, variable.scale_factor.map(scale).into_iter().collect()),
                number(variable.value_type as usize, 4),
                count(size),
                number(start, if version == 1 { 4 } else { 8 }),
            ];
            parts.concat()
        };
        let parts = [
            vec![b'C', b'D', b'F', version],
            count(if has_records { frames } else { 0 }),
            list(10, dimensions.map(|(name, length)| [text(name), count(length)].concat()).into()),
            list(12, vec![[text("Conventions"), number(2, 4), text("AMBER")].concat()]),
            list(11, variables.iter().map(entry).collect()),
        ];
        parts.concat()
    };
    let mut bytes = header(header(0).len());
    if has_records {
        bytes.extend((0..frames).flat_map(|frame| variables.iter().flat_map(move |variable| variable.bytes(frame))));
    } else {
        bytes.extend(variables.iter().flat_map(|variable| (0..frames).flat_map(|frame| variable.bytes(frame))));
    }
    bytes
}
