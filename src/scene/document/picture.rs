//! The shape of exported pictures, and what is added to a picture once it is drawn.

use crate::parameter::{Choice, choices, parameters};

choices! {
    /// What becomes of a label whose atoms lie behind something opaque.
    HiddenLabels "way to treat hidden labels" {
        Hide "hide" "Labels of atoms that cannot be seen are left out",
        Fade "fade" "Labels of atoms that cannot be seen are faint",
        Show "show" "Labels are written whatever is in front of their atoms",
    }
}

choices! {
    /// The width of exported pictures to their height.
    PictureShape "shape" {
        Window "window" "That of the window's picture with no strips open, or of --size",
        Wide "16:9" "For a slide or a video",
        Photograph "3:2" "A little wider than 4:3",
        Standard "4:3" "For a panel of a figure",
        Square "1:1" "As high as it is wide",
        Upright "3:4" "Higher than it is wide",
    }
}

impl PictureShape {
    /// The width over the height, unless it is the window's.
    pub fn aspect(self) -> Option<f64> {
        let (width, height) = self.name().split_once(':')?;
        Some(width.parse::<f64>().ok()? / height.parse::<f64>().ok()?)
    }
}

parameters! {
    /// The settings that the renderer has no use for.
    pub struct PictureSettings {
        /// What becomes of labels whose atoms lie behind something opaque
        hidden_labels: HiddenLabels = HiddenLabels::Hide, "If hidden";
        /// Shows a bar of a round length, which is true at the depth of the view's middle
        scale_bar: bool = false, "Scale bar";
        /// Writes the simulation's time in a corner; or where the file has none, the step or the frame
        time_stamp: bool = false, "Write the time";
        /// The shape of exported pictures, where a side is left out
        picture_shape: PictureShape = PictureShape::Window, "Shape";
    }
}
