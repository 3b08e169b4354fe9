//! The 256 ways in which the corners of a cell can be inside or outside, and the patches of surface in each.
//!
//! Edges 0 to 3 run along x, 4 to 7 along y and 8 to 11 along z. Among each four, bit 0 steps along the next axis, and
//! bit 1 along the one after that.

use std::sync::LazyLock;

/// The cases, by a bit for each corner that is inside.
pub static CASES: LazyLock<[CellCase; 256]> = LazyLock::new(|| std::array::from_fn(CellCase::new));

/// The edges of a cell.
pub const EDGES: usize = 12;
/// The most patches in a cell.
const MAX_PATCHES: usize = 4;

/// How the surface crosses a cell.
pub struct CellCase {
    /// In how many patches.
    pub patches: u8,
    /// The edges that each patch crosses, as bits.
    edges: [u16; MAX_PATCHES],
    /// The patch that crosses each edge.
    patch_of: [u8; EDGES],
}

/// The two corners of an edge.
#[inline(always)]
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
        let mut labels: [usize; EDGES] = std::array::from_fn(|edge| edge);
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let is_on_face = |&edge: &usize| edge_ends(edge).iter().all(|corner| corner >> axis & 1 == side);
            let crossed: Vec<usize> = (0..EDGES).filter(is_on_face).filter(|&edge| inner(edge).is_some()).collect();
            for (&a, &b) in crossed.iter().flat_map(|a| crossed.iter().map(move |b| (a, b))) {
                if crossed.len() == 2 || inner(a) == inner(b) {
                    labels = labels.map(|label| if label == labels[b] { labels[a] } else { label });
                }
            }
        }

        let mut case = Self { patches: 0, edges: [0; MAX_PATCHES], patch_of: [0; EDGES] };
        let is_first = |&edge: &usize| inner(edge).is_some() && labels[edge] == edge;
        for (patch, label) in (0..EDGES).filter(is_first).enumerate() {
            for edge in (0..EDGES).filter(|&edge| labels[edge] == label) {
                case.edges[patch] |= 1 << edge;
                case.patch_of[edge] = patch as u8;
            }
            case.patches += 1;
        }
        case
    }

    /// The edges that a patch crosses, as bits.
    #[inline(always)]
    pub fn edges_of(&self, patch: u8) -> u16 {
        self.edges[usize::from(patch) % MAX_PATCHES]
    }

    /// The patch that crosses an edge.
    #[inline(always)]
    pub fn patch_of(&self, edge: usize) -> u32 {
        self.patch_of[edge].into()
    }
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub fn set_bits(bits: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
