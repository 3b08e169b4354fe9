//! Hall symbols, which spell out a space group's generators: S. R. Hall, Acta Cryst. A37 (1981), 517–525.

use std::collections::HashSet;

use glam::{DAffine3, DMat3, DVec3};

use super::operator::parse_triplet;

/// A space group has at most 192 operators in its conventional cell. A change of basis may give it a larger cell.
const MAX_OPERATORS: usize = 1024;
/// A symbol has at most so many rotations.
const MAX_ROTATIONS: usize = 4;
/// The numbers in an operator are rounded to fractions of this, so that equal operators compare equal.
const DENOMINATOR: f64 = 5040.0;
/// A shift of the origin, as in `(0 0 4)`, is given in twelfths.
const SHIFT_DENOMINATOR: f64 = 12.0;
const Z_AXIS: usize = 2;

/// The operators of the group that a symbol generates, with the identity first.
pub fn operators(symbol: &str) -> Option<Vec<DAffine3>> {
    let symbol = symbol.to_ascii_lowercase().replace('_', " ");
    let (symbol, basis) = match symbol.split_once('(') {
        Some((symbol, basis)) => (symbol, change_of_basis(basis.trim_end().strip_suffix(')')?)?),
        None => (&*symbol, DAffine3::IDENTITY),
    };
    let (is_centrosymmetric, symbol) = without_minus(symbol.trim_start());
    let mut letters = symbol.chars();
    // In a larger cell, the edges of the former one are centring vectors too.
    let translations = centring(letters.next()?)?.into_iter().chain(DVec3::AXES);
    let words: Vec<_> = letters.as_str().split_whitespace().collect();
    if !(1..=MAX_ROTATIONS).contains(&words.len()) {
        return None;
    }

    let mut generators = Vec::new();
    let mut previous = None;
    for (place, word) in words.into_iter().enumerate() {
        let rotation = Rotation::parse(word, place, previous)?;
        generators.push(rotation.operator);
        previous = Some(rotation);
    }
    generators.extend(is_centrosymmetric.then(|| DAffine3::from_mat3(-DMat3::IDENTITY)));
    generators.extend(translations.map(DAffine3::from_translation));
    generators.iter_mut().for_each(|generator| *generator = basis * *generator * basis.inverse());
    closure(&generators)
}

fn without_minus(text: &str) -> (bool, &str) {
    text.strip_prefix('-').map_or((false, text), |rest| (true, rest))
}

fn change_of_basis(text: &str) -> Option<DAffine3> {
    if text.contains(',') {
        return parse_triplet(text);
    }
    let shift: Vec<f64> = text.split_whitespace().map(|number| number.parse().ok()).collect::<Option<_>>()?;
    Some(DAffine3::from_translation(DVec3::from_array(shift.try_into().ok()?) / SHIFT_DENOMINATOR))
}

/// Translations that generate a lattice's centring.
fn centring(lattice: char) -> Option<Vec<DVec3>> {
    let [a, b, c] = DVec3::AXES.map(|axis| (1.0 - axis) / 2.0);
    Some(match lattice {
        'p' => vec![],
        'a' => vec![a],
        'b' => vec![b],
        'c' => vec![c],
        'f' => vec![a, b],
        'i' => vec![DVec3::splat(0.5)],
        'r' => vec![DVec3::new(2.0, 1.0, 1.0) / 3.0],
        's' => vec![DVec3::new(1.0, 1.0, 2.0) / 3.0],
        't' => vec![DVec3::new(1.0, 2.0, 1.0) / 3.0],
        _ => return None,
    })
}

/// The direction of a rotation's axis, relative to one of the cell's edges.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Edge,
    /// `'`: the difference of the other two edges.
    FaceDifference,
    /// `"`: their sum.
    FaceSum,
    /// `*`: the sum of all three.
    BodyDiagonal,
}

/// One word of a symbol, such as `-2yac` or `61`.
#[derive(Clone, Copy)]
struct Rotation {
    order: u32,
    edge: usize,
    operator: DAffine3,
}

impl Rotation {
    /// An axis that is left out follows from the word's `place`, from 0, and from the word before it.
    fn parse(word: &str, place: usize, previous: Option<Self>) -> Option<Self> {
        let (is_improper, word) = without_minus(word);
        let mut letters = word.chars();
        let order = letters.next()?.to_digit(10)?;
        let mut edge = None;
        let mut direction = None;
        let mut screw = 0;
        let mut translation = DVec3::ZERO;
        for letter in letters {
            let index_after = |first: char| letter as usize - first as usize;
            match letter {
                'x'..='z' => edge = Some(index_after('x')),
                '\'' => direction = Some(Direction::FaceDifference),
                '"' => direction = Some(Direction::FaceSum),
                '*' => direction = Some(Direction::BodyDiagonal),
                'a'..='c' => translation[index_after('a')] += 0.5,
                'u'..='w' => translation[index_after('u')] += 0.25,
                'n' => translation += 0.5,
                'd' => translation += 0.25,
                _ => screw = letter.to_digit(10).filter(|&screw| screw < order)?,
            }
        }
        let previous_edge = previous.map_or(Z_AXIS, |previous| previous.edge);
        let (direction, edge) = match (direction, edge, place, order, previous.map(|previous| previous.order)) {
            (Some(direction), edge, ..) => (direction, edge.unwrap_or(previous_edge)),
            (None, Some(edge), ..) => (Direction::Edge, edge),
            (None, None, 0, ..) | (None, None, _, 1, _) => (Direction::Edge, Z_AXIS),
            (None, None, 1, 2, Some(2 | 4)) => (Direction::Edge, 0),
            (None, None, 1, 2, Some(3 | 6)) => (Direction::FaceDifference, Z_AXIS),
            (None, None, 2, 3, _) => (Direction::BodyDiagonal, Z_AXIS),
            _ => return None,
        };
        let matrix = rotation_matrix(order, direction, edge)? * if is_improper { -1.0 } else { 1.0 };
        translation[edge] += f64::from(screw) / f64::from(order);
        Some(Self { order, edge, operator: DAffine3::from_mat3_translation(matrix, translation) })
    }
}

fn rotation_matrix(order: u32, direction: Direction, edge: usize) -> Option<DMat3> {
    let about_z = parse_triplet(match (order, direction) {
        (1, Direction::Edge) => "x,y,z",
        (2, Direction::Edge) => "-x,-y,z",
        (3, Direction::Edge) => "-y,x-y,z",
        (4, Direction::Edge) => "-y,x,z",
        (6, Direction::Edge) => "x-y,x,z",
        (2, Direction::FaceDifference) => "-y,-x,-z",
        (2, Direction::FaceSum) => "y,x,-z",
        (3, Direction::BodyDiagonal) => "z,x,y",
        _ => return None,
    })?;
    let [x, y, z] = [1, 2, 3].map(|step| DVec3::AXES[(edge + step) % 3]);
    let z_to_edge = DMat3::from_cols(x, y, z);
    Some(z_to_edge * about_z.matrix3 * z_to_edge.transpose())
}

/// All products of some generators, less whole translations, unless they are too many for a space group.
fn closure(generators: &[DAffine3]) -> Option<Vec<DAffine3>> {
    let keeps_lattice = |generator: &DAffine3| {
        let is_whole = |value: &f64| (value - value.round()).abs() < 1.0 / DENOMINATOR;
        generator.is_finite() && generator.matrix3.to_cols_array().iter().all(is_whole)
    };
    if !generators.iter().all(keeps_lattice) {
        return None;
    }
    let key = |operator: &DAffine3| operator.to_cols_array().map(|value| (value * DENOMINATOR).round() as i64);
    let mut operators = vec![DAffine3::IDENTITY];
    let mut known = HashSet::from([key(&DAffine3::IDENTITY)]);
    for generator_count in 1..=generators.len() {
        let mut next = 0;
        while let Some(&operator) = operators.get(next) {
            for &generator in &generators[..generator_count] {
                let product = reduced(generator * operator);
                if known.insert(key(&product)) {
                    operators.push(product);
                }
            }
            if operators.len() > MAX_OPERATORS {
                return None;
            }
            next += 1;
        }
    }
    Some(operators)
}

/// An operator without its errors of rounding and its whole translations.
fn reduced(operator: DAffine3) -> DAffine3 {
    let matrix = DMat3::from_cols_array(&operator.matrix3.to_cols_array().map(f64::round));
    let translation = operator.translation.map(|shift| (shift * DENOMINATOR).round().rem_euclid(DENOMINATOR));
    DAffine3::from_mat3_translation(matrix, translation / DENOMINATOR)
}
