//! The part of the panel that lists the rules for colours, opacity and sizes, and removes them.

use egui::Ui;

use crate::parameter::Choice;
use crate::scene::{Colouring, Document, Edit, Property, Rule, Scope};
use crate::ui::UiContext;
use crate::ui::widgets::{
    Icon, colour_chip, icon_button, left_to_right, pluralise, right_to_left, section, small, truncated_label,
};

/// The most rules that are listed, newest first.
const MAX_LISTED: usize = 12;

pub(super) fn show(ui: &mut Ui, cx: &mut UiContext) {
    let document = cx.app.document();
    // A layer's own controls show the rules that are for all of it and nothing else.
    let is_listed = |rule: &Rule| !matches!(rule.scope, Scope::Layer(_)) || rule.selection.expression().text() != "all";
    let mut rules = document.rules.iter().enumerate().rev().filter(|(_, rule)| is_listed(rule)).peekable();
    if rules.peek().is_none() {
        return;
    }
    section(ui, "Overrides", |_| ());
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, rule) in rules.by_ref().take(MAX_LISTED) {
            ui.push_id(("rule", index), |ui| {
                right_to_left(ui, |ui| {
                    let remove = icon_button(
                        ui,
                        Icon::Trash2,
                        false,
                        &format!("Remove override {index}"),
                        "Remove this override",
                    );
                    cx.send_if(remove.clicked().then_some(Edit::RemoveRule(index)));
                    left_to_right(ui, |ui| {
                        property(ui, &rule.property);
                        truncated_label(ui, small(subject(document, rule)));
                    });
                });
            });
        }
    });
    if let older @ 1.. = rules.count() {
        ui.label(small(format!("and {}", pluralise(older as u64, "older one"))));
    }
}

fn property(ui: &mut Ui, property: &Property) {
    let words = match property {
        Property::Colouring(Some(Colouring::Uniform(colour))) => return colour_chip(ui, *colour),
        Property::Colouring(Some(Colouring::Carbons(colour))) => {
            colour_chip(ui, *colour);
            "Carbons".into()
        }
        Property::Colouring(Some(Colouring::Scheme(scheme))) => format!("By {}", scheme.name()),
        Property::Colouring(Some(Colouring::Column { name, .. })) => format!("By {name:.16}"),
        Property::Colouring(Some(Colouring::Field(colouring))) => format!("By {:.16}", colouring.field.to_string()),
        Property::Colouring(Some(Colouring::Listed(_))) => "Atom by atom".into(),
        Property::Colouring(None) => "Default colours".into(),
        Property::Opacity(opacity) => format!("Opacity {:.0}%", 100.0 * opacity),
        Property::Parameter { name, value } => {
            let label = crate::scene::style_parameters()
                .find(|parameter| parameter.name() == name)
                .map_or(&**name, |parameter| parameter.label);
            format!("{label} {}", value.as_ref().map_or("default".into(), ToString::to_string))
        }
    };
    ui.label(words);
}

/// The atoms of a rule, and its layers unless it is for all.
fn subject(document: &Document, rule: &Rule) -> String {
    let layers = match rule.scope {
        Scope::All => None,
        Scope::Style(style) => Some(style.name()),
        Scope::Layer(id) => document.layers.iter().find(|layer| layer.id == id).map(|layer| &*layer.title),
    };
    let atoms = rule.selection.text_in(document);
    layers.map_or_else(|| format!("{atoms:.80}"), |layers| format!("{layers}  ·  {atoms:.80}"))
}
