//! The 256 ways in which the corners of a cell can be inside or outside, and the patches of surface in each.
//!
//! Edges 0 to 3 run along x, 4 to 7 along y and 8 to 11 along z. Among each four, bit 0 steps along the next axis, and
//! bit 1 along the one after that.

use std::sync::LazyLock;

/// The cases, by a bit for each corner that is inside.
pub static CASES: LazyLock<[CellCase; 256]> = LazyLock::new(|| std::array::from_fn(CellCase::new));

/// How the surface crosses a cell.
pub struct CellCase {
    /// The edges that each patch crosses, as bits. Patches that are not there come last.
    patches: [u16; 4],
    /// The patch that crosses each edge.
    patch_of: [u8; 12],
    /// The axes along which the edge from the first corner is crossed, as bits.
    crossed_axes: u8,
}

/// The two corners of an edge.
pub fn edge_ends(edge: usize) -> [usize; 2] {
    let from = [0, 2, 4, 6, 0, 4, 1, 5, 0, 1, 2, 3][edge];
    [from, from | 1 << (edge / 4)]
}

impl CellCase {
    fn new(code: usize) -> Self {
        // The corner that is inside, of an edge that is crossed.
        let inner = |edge: usize| {
            let [from, to] = edge_ends(edge);
            (code >> from & 1 != code >> to & 1).then_some(if code >> from & 1 == 1 { from } else { to })
        };
        // A face with four crossed edges keeps its inner corners apart, as it does when seen from the next cell.
        let mut labels: [usize; 12] = std::array::from_fn(|edge| edge);
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let is_on_face = |&edge: &usize| edge_ends(edge).iter().all(|corner| corner >> axis & 1 == side);
            let crossed: Vec<usize> = (0..12).filter(is_on_face).filter(|&edge| inner(edge).is_some()).collect();
            for (&a, &b) in crossed.iter().flat_map(|a| crossed.iter().map(move |b| (a, b))) {
                if crossed.len() == 2 || inner(a) == inner(b) {
                    labels = labels.map(|label| if label == labels[b] { labels[a] } else { label });
                }
            }
        }

        let mut case = Self { patches: [0; 4], patch_of: [0; 12], crossed_axes: 0 };
        let is_first = |&edge: &usize| inner(edge).is_some() && labels[edge] == edge;
        for (patch, label) in (0..12).filter(is_first).enumerate() {
            for edge in (0..12).filter(|&edge| labels[edge] == label) {
                case.patches[patch] |= 1 << edge;
                case.patch_of[edge] = patch as u8;
                case.crossed_axes |= u8::from(edge % 4 == 0) << (edge / 4);
            }
        }
        case
    }

    /// The edges that each patch crosses, as bits.
    pub fn patches(&self) -> impl Iterator<Item = u16> {
        self.patches.into_iter().take_while(|&edges| edges != 0)
    }

    /// The patch that crosses an edge.
    pub fn patch_of(&self, edge: usize) -> u32 {
        self.patch_of[edge].into()
    }

    /// The axes along which the edge from the first corner is crossed.
    pub fn crossed_axes(&self) -> impl Iterator<Item = usize> {
        set_bits(self.crossed_axes.into())
    }
}

/// The places of the bits that are set, from the lowest.
#[inline]
pub fn set_bits(bits: u16) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
