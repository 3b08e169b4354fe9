//! The three buttons under a question about work that may be lost.

use egui::Ui;

use crate::ui::widgets::{button, left_to_right, primary_button, right_to_left};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Decision {
    /// Goes on in a way that loses nothing.
    Safe,
    /// Does nothing.
    Stay,
    /// Goes on, and loses it.
    Destructive,
}

#[derive(Clone, Copy)]
pub(super) struct ButtonText {
    pub label: &'static str,
    pub tip: &'static str,
}

/// Any of the buttons closes the dialog. The destructive one stands apart.
pub(super) fn decide(ui: &mut Ui, safe: ButtonText, stay: ButtonText, destructive: ButtonText) -> Option<Decision> {
    ui.add_space(10.0);
    let decision = right_to_left(ui, |ui| {
        let safe = primary_button(ui, safe.label, safe.tip).clicked().then_some(Decision::Safe);
        let stay = button(ui, stay.label, stay.tip).clicked().then_some(Decision::Stay);
        let is_destructive = left_to_right(ui, |ui| button(ui, destructive.label, destructive.tip)).clicked();
        safe.or(stay).or(is_destructive.then_some(Decision::Destructive))
    });
    decision.inspect(|_| ui.close())
}
