//! A matching of maximum weight, by dynamic programming along a breadth-first order of the vertices.
//!
//! The state at a vertex is which of the next 64 are matched already. A molecule is narrow in that order, so the states
//! are few and the result is exact. Where they are many, the best are kept.

/// The most states that are kept at each vertex.
const MAX_STATES: usize = 256;

/// An edge that may be chosen.
pub(super) struct WeightedEdge {
    /// Its vertices, the lower first.
    pub ends: [u32; 2],
    pub weight: f32,
    /// What the caller knows it by.
    pub id: usize,
}

#[derive(Clone, Copy)]
struct State {
    /// A bit for each vertex from the current one on.
    matched: u64,
    weight: f32,
    /// The index of the last choice that led here.
    choice: Option<usize>,
}

struct Choice {
    id: usize,
    previous: Option<usize>,
}

/// The ids of those edges that share no vertex and weigh the most together.
pub(super) fn heaviest_matching(mut edges: Vec<WeightedEdge>) -> Vec<usize> {
    edges.retain(|edge| edge.weight > 0.0 && edge.ends[1] - edge.ends[0] < u64::BITS);
    edges.sort_by_key(|edge| edge.ends);
    let mut choices = Vec::new();
    let mut states = vec![State { matched: 0, weight: 0.0, choice: None }];
    let mut vertex = 0;
    for from_vertex in edges.chunk_by(|a, b| a.ends[0] == b.ends[0]) {
        let passed = from_vertex[0].ends[0] - vertex;
        vertex += passed;
        states.iter_mut().for_each(|state| state.matched = state.matched.unbounded_shr(passed));
        states.sort_by(|a, b| a.matched.cmp(&b.matched).then(b.weight.total_cmp(&a.weight)));
        states.dedup_by_key(|state| state.matched);
        states.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        states.truncate(MAX_STATES);
        for index in 0..states.len() {
            let State { matched, weight, choice } = states[index];
            for edge in from_vertex {
                let ends = 1 | 1 << (edge.ends[1] - vertex);
                if matched & ends == 0 {
                    states.push(State {
                        matched: matched | ends,
                        weight: weight + edge.weight,
                        choice: Some(choices.len()),
                    });
                    choices.push(Choice { id: edge.id, previous: choice });
                }
            }
        }
    }
    let best = states.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).and_then(|state| state.choice);
    std::iter::successors(best, |&choice| choices[choice].previous).map(|choice| choices[choice].id).collect()
}
