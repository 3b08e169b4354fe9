//! Positions and distances in a periodic box.

pub(crate) mod compact;
pub(crate) mod images;
pub(crate) mod metric;
