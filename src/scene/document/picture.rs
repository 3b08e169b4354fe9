//! What is added to a picture once it is drawn.

use crate::parameter::{choices, parameters};

choices! {
    /// What becomes of a label whose atoms lie behind something opaque.
    HiddenLabels "way to treat hidden labels" {
        Hide "hide" "Labels of atoms that cannot be seen are left out",
        Fade "fade" "Labels of atoms that cannot be seen are faint",
        Show "show" "Labels are written whatever is in front of their atoms",
    }
}

parameters! {
    /// The settings that the renderer has no use for.
    pub struct PictureSettings {
        /// What becomes of labels whose atoms lie behind something opaque
        hidden_labels: HiddenLabels = HiddenLabels::Hide, "If hidden";
        /// Shows a bar of a round length, which is true at the depth of the view's middle
        scale_bar: bool = false, "Scale bar";
    }
}
