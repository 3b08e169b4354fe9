//! What lies above and below the viewport when there is a use for it.

mod axes;
mod console;
mod plots;
mod sequence;
mod sequence_layout;
mod timeline;

pub(super) use console::{Console, show as console};
use egui::{Frame, Margin};
pub(super) use plots::show as plots;
pub(super) use sequence::SequenceStrip;
pub(super) use timeline::show as timeline;

fn frame() -> Frame {
    Frame::NONE.inner_margin(Margin::symmetric(10, 5))
}
