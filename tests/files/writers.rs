//! Seeded molecules, and each format's way of writing them, from its specification.

use std::fmt::Write;

use glam::Vec3;
use lozenge::formats::Format;
use rmpv::Value;

#[path = "writers/run_files.rs"]
pub mod run_files;

/// A title that every writer uses, and that a test can replace.
pub const TITLE: &str = "Waters";
const EDGE: f32 = 600.0;

/// Frames of water molecules at random places, each written as O, H, H.
pub struct Sample {
    pub frames: Vec<Vec<Vec3>>,
}

/// What a writer needs of one atom. Numbers count from 1.
struct Atom {
    id: usize,
    residue: usize,
    name: &'static str,
    symbol: &'static str,
    x: f32,
    y: f32,
    z: f32,
}

fn atoms(frame: &[Vec3]) -> impl DoubleEndedIterator<Item = Atom> {
    frame.iter().enumerate().map(|(index, &Vec3 { x, y, z })| {
        let name = ["O", "H1", "H2"][index % 3];
        Atom { id: index + 1, residue: index / 3 + 1, name, symbol: &name[..1], x, y, z }
    })
}

/// The number of each bond, and of its two atoms.
fn bonds(frame: &[Vec3]) -> impl Iterator<Item = (usize, usize, usize)> {
    (0..frame.len() / 3 * 2).map(|bond| (bond + 1, bond / 2 * 3 + 1, bond / 2 * 3 + 2 + bond % 2))
}

macro_rules! put {
    ($text:expr, $($line:tt)*) => { writeln!($text, $($line)*).unwrap() };
}

// The benchmarks include this file by its path, where modules are looked for beside it.
#[path = "../common/amber.rs"]
pub mod amber;
#[path = "writers/force_fields.rs"]
pub mod force_fields;

/// The formats of atoms that can be read alone. An mdcrd file cannot, and has its own tests.
pub fn standalone_formats() -> impl Iterator<Item = Format> {
    Format::all().filter(|&format| format.has_atoms() && format != Format::MDCRD)
}

impl Sample {
    /// It has one frame if the format holds no more.
    pub fn new(format: Format, molecules: usize, frames: usize, random: &mut fastrand::Rng) -> Self {
        let single = [Format::LAMMPS_DATA, Format::PSF, Format::MMP, Format::TPR, Format::VASP, Format::CUBE];
        let is_single = single.contains(&format) || force_fields::SINGLE_FRAME_FORMATS.contains(&format);
        let frames = if is_single { 1 } else { frames };
        let mut water = |_| {
            let oxygen = Vec3::from_array([(); 3].map(|()| random.i32(-20_000..40_000) as f32 / 100.0));
            [oxygen, oxygen + Vec3::new(0.76, 0.58, 0.0), oxygen + Vec3::new(-0.76, 0.58, 0.0)]
        };
        Self { frames: (0..frames).map(|_| (0..molecules).flat_map(&mut water).collect()).collect() }
    }

    pub fn write(&self, format: Format) -> Vec<u8> {
        let lines = |write: &dyn Fn(&mut String, &[Vec3])| {
            let mut text = String::new();
            self.frames.iter().for_each(|frame| write(&mut text, frame));
            text.into_bytes()
        };
        match format.name() {
            "pdb" | "pqr" | "pdbqt" => lines(&|text, frame| pdb(text, frame, format)),
            "gro" => lines(&gro),
            "xyz" => lines(&xyz),
            "sdf" => lines(&sdf),
            "mol2" => lines(&mol2),
            "lammps-dump" => lines(&dump),
            "lammps-data" => lines(&data),
            "psf" => lines(&psf),
            "mmp" => lines(&mmp),
            "vasp" => lines(&|text, frame| vasp(text, frame, "Direct")),
            "xdatcar" => lines(&|text, frame| vasp(text, frame, "Direct configuration=     1")),
            "cube" => lines(&cube),
            "xsf" => [format!("ANIMSTEPS {}\n", self.frames.len()).into_bytes(), lines(&xsf)].concat(),
            "cif" => self.cif().into_bytes(),
            "bcif" => self.binary_cif(),
            "tpr" => run_files::tpr(&self.frames[0], run_files::TPR_2026, false),
            "gsd" => run_files::gsd_of_waters(&self.frames),
            "xtc" => self.frames.iter().flat_map(|frame| xtc(frame)).collect(),
            "trr" => self.frames.iter().flat_map(|frame| trr(frame)).collect(),
            "dcd" => self.dcd(),
            "prmtop" => lines(&force_fields::prmtop),
            "rst7" => lines(&force_fields::restart),
            "netcdf" => force_fields::netcdf(&self.frames),
            "charmm-crd" => lines(&force_fields::charmm),
            "coor" => force_fields::coor(&self.frames[0], false),
            "tinker" => lines(&force_fields::tinker),
            _ => panic!("write a sample of {format} here, and the property tests will cover it"),
        }
    }

    fn models(&self) -> impl Iterator<Item = (i32, Atom)> {
        self.frames.iter().zip(1..).flat_map(|(frame, model)| atoms(frame).map(move |atom| (model, atom)))
    }

    fn cif(&self) -> String {
        let mut text = format!("data_sample\n_struct.title '{TITLE}'\nloop_\n");
        let items = "id type_symbol label_atom_id label_comp_id label_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z";
        items.split(' ').chain(["pdbx_PDB_model_num"]).for_each(|item| put!(text, "_atom_site.{item}"));
        for (model, Atom { id, residue, name, symbol, x, y, z }) in self.models() {
            put!(text, "{id} {symbol} {name} HOH A {residue} {x:.3} {y:.3} {z:.3} {model}");
        }
        text + "#\n"
    }

    fn binary_cif(&self) -> Vec<u8> {
        let column =
            |value: &dyn Fn(i32, &Atom) -> i32| self.models().map(|(model, atom)| value(model, &atom)).collect();
        let along = |axis: usize| {
            let fixed = map([("kind", "FixedPoint".into()), ("factor", 1000.into())]);
            integers(column(&|_, atom| ([atom.x, atom.y, atom.z][axis] * 1000.0).round() as i32), vec![fixed])
        };
        let words = |text: &str, offsets: Vec<i32>, places: Vec<i32>| {
            let (data, encoding) = integers(places, vec![]);
            let (offsets, offset_encoding) = integers(offsets, vec![]);
            let strings = [
                ("kind", "StringArray".into()),
                ("stringData", text.into()),
                ("offsets", offsets),
                ("dataEncoding", encoding),
                ("offsetEncoding", offset_encoding),
            ];
            (data, vec![map(strings)].into())
        };
        let columns = [
            ("type_symbol", words("OH", vec![0, 1, 2], column(&|_, atom| i32::from(atom.symbol == "H")))),
            ("label_atom_id", words("OH1H2", vec![0, 1, 3, 5], column(&|_, atom| (atom.id as i32 - 1) % 3))),
            ("label_comp_id", words("HOH", vec![0, 3], column(&|_, _| 0))),
            ("auth_seq_id", integers(column(&|_, atom| atom.residue as i32), vec![])),
            ("Cartn_x", along(0)),
            ("Cartn_y", along(1)),
            ("Cartn_z", along(2)),
            ("pdbx_PDB_model_num", integers(column(&|model, _| model), vec![])),
        ];
        binary_cif(self.models().count(), columns)
    }

    fn dcd(&self) -> Vec<u8> {
        let mut control = [0; 20];
        control[0] = self.frames.len() as u32;
        control[10] = 1;
        control[19] = 24;
        let edge = f64::from(EDGE);
        dcd(control, self.frames[0].len(), &[], [edge, 0.0, edge, 0.0, 0.0, edge], &self.frames, false)
    }
}

fn pdb(text: &mut String, frame: &[Vec3], format: Format) {
    put!(text, "TITLE     {TITLE}\nMODEL");
    for Atom { id, residue, name, symbol, x, y, z } in atoms(frame) {
        let tail = match format.name() {
            "pdb" => format!("  1.00 20.00{symbol:>12}"),
            "pqr" => " -0.4000 1.5000".to_owned(),
            _ => format!("  1.00 20.00    -0.400 {}", if symbol == "O" { "OA" } else { "HD" }),
        };
        put!(text, "HETATM{:5}  {name:3} HOH A{:4}    {x:8.3}{y:8.3}{z:8.3}{tail}", id % 100_000, residue % 10_000);
    }
    put!(text, "ENDMDL");
}

fn gro(text: &mut String, frame: &[Vec3]) {
    put!(text, "{TITLE}\n{:5}", frame.len());
    for Atom { id, residue, name, x, y, z, .. } in atoms(frame) {
        let [x, y, z] = [x, y, z].map(|value| value / 10.0);
        put!(text, "{:5}SOL  {name:>5}{:5}{x:8.3}{y:8.3}{z:8.3}", residue % 100_000, id % 100_000);
    }
    put!(text, "{0:10.5}{0:10.5}{0:10.5}", EDGE / 10.0);
}

fn xyz(text: &mut String, frame: &[Vec3]) {
    put!(text, "{}\n{TITLE}", frame.len());
    atoms(frame).for_each(|Atom { symbol, x, y, z, .. }| put!(text, "{symbol} {x:12.5} {y:12.5} {z:12.5}"));
}

/// V2000 where its three digits are enough.
fn sdf(text: &mut String, frame: &[Vec3]) {
    let atom_count = frame.len();
    let bond_count = bonds(frame).count();
    put!(text, "{TITLE}\n  Lozenge\n");
    if atom_count < 1000 && atom_count.is_multiple_of(2) {
        put!(text, "{atom_count:3}{bond_count:3}  0  0  0  0  0  0  0  0999 V2000");
        atoms(frame).for_each(|Atom { symbol, x, y, z, .. }| put!(text, "{x:10.4}{y:10.4}{z:10.4} {symbol:3} 0  0"));
        bonds(frame).for_each(|(_, a, b)| put!(text, "{a:3}{b:3}  1  0"));
    } else {
        put!(text, "  0  0  0  0  0  0  0  0  0  0999 V3000\nM  V30 BEGIN CTAB");
        put!(text, "M  V30 COUNTS {atom_count} {bond_count} 0 0 0\nM  V30 BEGIN ATOM");
        atoms(frame)
            .for_each(|Atom { id, symbol, x, y, z, .. }| put!(text, "M  V30 {id} {symbol} {x:.4} {y:.4} {z:.4} 0"));
        put!(text, "M  V30 END ATOM\nM  V30 BEGIN BOND");
        bonds(frame).for_each(|(id, a, b)| put!(text, "M  V30 {id} 1 {a} {b}"));
        put!(text, "M  V30 END BOND\nM  V30 END CTAB");
    }
    put!(text, "M  END\n> <note>\nwet\n\n$$$$");
}

fn mol2(text: &mut String, frame: &[Vec3]) {
    put!(
        text,
        "@<TRIPOS>MOLECULE\n{TITLE}\n{} {}\nSMALL\nNO_CHARGES\n\n@<TRIPOS>ATOM",
        frame.len(),
        bonds(frame).count()
    );
    for Atom { id, residue, name, symbol, x, y, z } in atoms(frame) {
        put!(
            text,
            "{id:7} {name:4} {x:10.4} {y:10.4} {z:10.4} {} {residue} HOH",
            if symbol == "O" { "O.3" } else { "H" }
        );
    }
    put!(text, "@<TRIPOS>BOND");
    bonds(frame).for_each(|(id, a, b)| put!(text, "{id:7} {a:7} {b:7} 1"));
}

fn vasp(text: &mut String, frame: &[Vec3], mode: &str) {
    put!(text, "{TITLE}\n1\n{EDGE} 0 0\n0 {EDGE} 0\n0 0 {EDGE}");
    put!(text, "{}\n{}\n{mode}", "O H ".repeat(frame.len() / 3), "1 2 ".repeat(frame.len() / 3));
    for Vec3 { x, y, z } in frame.iter().map(|position| position / EDGE) {
        put!(text, "{x:12.8}{y:12.8}{z:12.8}");
    }
}

fn cube(text: &mut String, frame: &[Vec3]) {
    put!(text, "{TITLE}\nDensity\n{:5} 0.0 0.0 0.0\n2 1.0 0.0 0.0\n1 0.0 1.0 0.0\n1 0.0 0.0 1.0", frame.len());
    for Atom { symbol, x, y, z, .. } in atoms(frame) {
        let number = if symbol == "O" { 8 } else { 1 };
        let [x, y, z] = [x, y, z].map(|value| value / 0.529_177_2);
        put!(text, "{number:5} {number}.0{x:12.6}{y:12.6}{z:12.6}");
    }
    put!(text, " 1.0E-01\n 2.0E-01");
}

fn xsf(text: &mut String, frame: &[Vec3]) {
    put!(text, "CRYSTAL\nPRIMVEC\n{EDGE} 0 0\n0 {EDGE} 0\n0 0 {EDGE}\nPRIMCOORD\n{} 1", frame.len());
    atoms(frame).for_each(|Atom { symbol, x, y, z, .. }| put!(text, "{symbol} {x:12.5} {y:12.5} {z:12.5}"));
}

/// The rows come in reverse.
fn dump(text: &mut String, frame: &[Vec3]) {
    put!(text, "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS pp pp pp", frame.len());
    put!(text, "0 {EDGE}\n0 {EDGE}\n0 {EDGE}\nITEM: ATOMS id x y z element");
    atoms(frame).rev().for_each(|Atom { id, symbol, x, y, z, .. }| put!(text, "{id} {x:.3} {y:.3} {z:.3} {symbol}"));
}

fn data(text: &mut String, frame: &[Vec3]) {
    put!(text, "{TITLE}\n\n{} atoms\n{} bonds\n2 atom types\n1 bond types\n", frame.len(), bonds(frame).count());
    ["x", "y", "z"].iter().for_each(|axis| put!(text, "0 {EDGE} {axis}lo {axis}hi"));
    put!(text, "\nMasses\n\n1 15.999\n2 1.008\n\nAtoms # full\n");
    for Atom { id, residue, symbol, x, y, z, .. } in atoms(frame).rev() {
        put!(text, "{id} {residue} {} 0.4 {x:.3} {y:.3} {z:.3}", 1 + usize::from(symbol == "H"));
    }
    put!(text, "\nBonds\n");
    bonds(frame).for_each(|(id, a, b)| put!(text, "{id} 1 {a} {b}"));
}

fn psf(text: &mut String, frame: &[Vec3]) {
    put!(text, "PSF EXT\n\n         1 !NTITLE\n* {TITLE}\n\n{:10} !NATOM", frame.len());
    for Atom { id, residue, name, symbol, .. } in atoms(frame) {
        let mass = if symbol == "O" { 15.9994 } else { 1.008 };
        put!(text, "{id:10} SOLV     {residue:<8} TIP3     {name:8} {symbol}T     0.400000 {mass:13.4}           0");
    }
    put!(text, "\n{:10} !NBOND: bonds", bonds(frame).count());
    bonds(frame).for_each(|(id, a, b)| write!(text, "{a:10}{b:10}{}", if id % 4 == 0 { "\n" } else { "" }).unwrap());
    put!(text, "\n\n         0 !NTHETA: angles");
}

fn mmp(text: &mut String, frame: &[Vec3]) {
    put!(text, "mmpformat 050920 required\ngroup ({TITLE})\nmol (All) def");
    for Atom { id, residue, symbol, x, y, z, .. } in atoms(frame) {
        let [x, y, z] = [x, y, z].map(|value| (value * 1000.0).round());
        put!(text, "atom {id} ({}) ({x}, {y}, {z}) def", if symbol == "O" { 8 } else { 1 });
        if symbol == "H" {
            put!(text, "bond1 {}", 3 * residue - 2);
        }
    }
    put!(text, "egroup ({TITLE})\nend1");
}

fn nanometres(frame: &[Vec3]) -> Vec<f32> {
    frame.iter().flat_map(|position| (position / 10.0).to_array()).collect()
}

const GROMACS_BOX: [f32; 9] = [EDGE / 10.0, 0.0, 0.0, 0.0, EDGE / 10.0, 0.0, 0.0, 0.0, EDGE / 10.0];

fn xtc(frame: &[Vec3]) -> Vec<u8> {
    let mut writer = molly::XTCWriter::new(Vec::new());
    let frame =
        molly::Frame { boxvec: GROMACS_BOX, precision: 1000.0, positions: nanometres(frame), ..Default::default() };
    writer.write_frame(&frame).unwrap();
    writer.file
}

fn trr(frame: &[Vec3]) -> Vec<u8> {
    let atoms = frame.len() as u32;
    let mut bytes = [1993u32, 13, 12].map(u32::to_be_bytes).concat();
    bytes.extend(b"GMX_trn_file");
    bytes.extend([0, 0, 36, 0, 0, 0, 0, 12 * atoms, 0, 0, atoms, 0, 0].map(u32::to_be_bytes).concat());
    bytes.extend([0.0; 2].into_iter().chain(GROMACS_BOX).chain(nanometres(frame)).flat_map(f32::to_be_bytes));
    bytes
}

/// `free` lists the atoms that move, from 1, if `control` says that others are fixed.
pub fn dcd(
    control: [u32; 20],
    atoms: usize,
    free: &[u32],
    cell: [f64; 6],
    frames: &[Vec<Vec3>],
    big_endian: bool,
) -> Vec<u8> {
    let word = |word: u32| if big_endian { word.to_be_bytes() } else { word.to_le_bytes() };
    let words = |words: &[u32]| words.iter().copied().flat_map(word).collect::<Vec<u8>>();
    let mut records =
        vec![[b"CORD", &words(&control)[..]].concat(), [&word(1)[..], &[b' '; 80]].concat(), words(&[atoms as u32])];
    records.extend((!free.is_empty()).then(|| words(free)));
    for frame in frames {
        records.push(cell.map(if big_endian { f64::to_be_bytes } else { f64::to_le_bytes }).concat());
        records.extend((0..3).map(|axis| frame.iter().flat_map(|position| word(position[axis].to_bits())).collect()));
    }
    records
        .iter()
        .flat_map(|record| [&word(record.len() as u32)[..], record, &word(record.len() as u32)].concat())
        .collect()
}

pub fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// The data and the encodings of a BinaryCIF array: those given, and then plain 32-bit integers.
pub fn integers(values: Vec<i32>, mut encodings: Vec<Value>) -> (Value, Value) {
    encodings.push(map([("kind", "ByteArray".into()), ("type", 3.into())]));
    (Value::Binary(values.into_iter().flat_map(i32::to_le_bytes).collect()), encodings.into())
}

/// A BinaryCIF file whose one category is `atom_site`.
pub fn binary_cif<const N: usize>(rows: usize, columns: [(&str, (Value, Value)); N]) -> Vec<u8> {
    let column = |(name, (data, encoding)): (&str, _)| {
        map([("name", name.into()), ("data", map([("data", data), ("encoding", encoding)]))])
    };
    let category = map([
        ("name", "_atom_site".into()),
        ("rowCount", rows.into()),
        ("columns", Vec::from(columns.map(column)).into()),
    ]);
    let block = map([("header", TITLE.into()), ("categories", vec![category].into())]);
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, &map([("dataBlocks", vec![block].into())])).unwrap();
    bytes
}
