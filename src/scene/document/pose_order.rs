//! The order in which a file's poses are listed and stepped through.

use serde::{Deserialize, Serialize};

use crate::formats::PoseTable;

/// By one of their scores.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PoseOrder {
    /// Its name.
    pub score: String,
    /// Whether the highest comes first.
    pub is_descending: bool,
}

impl PoseOrder {
    /// The frames in an order, or else in that of their file. Those that lack the score come last.
    pub fn frames(order: Option<&Self>, table: &PoseTable) -> Vec<usize> {
        let mut frames = Vec::from_iter(0..table.titles.len());
        if let Some(Self { score, is_descending }) = order
            && let Some(score) = table.scores.iter().find(|known| known.name == *score)
        {
            let key = |frame: usize| match score.values[frame] {
                value if value.is_nan() => f64::INFINITY,
                value if *is_descending => -value,
                value => value,
            };
            frames.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
        }
        frames
    }
}
