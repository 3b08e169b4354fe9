//! Files as runs of frames: which belong together, and where their records are.

mod frame_files;
mod frame_table;
mod indexed_file;
pub(super) mod series;
pub(super) mod source;
