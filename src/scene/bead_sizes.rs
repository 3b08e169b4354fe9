//! The sizes of ball-and-stick for a model in reduced units, whose beads would else be hidden within their sticks.

use std::sync::Arc;

use super::{File, Layer, Property, Rule, Scope, Selection};
use crate::model::{Element, Structure};
use crate::parameter::Value;
use crate::shapes::Style;

/// Beads with a smaller radius than this are too small for the sizes that suit atoms.
const MIN_USUAL_RADIUS: f32 = 1.0;
/// The radii of their balls and of their sticks, as shares of their own.
const BALL_SHARE: f64 = 0.65;
const STICK_SHARE: f64 = 0.25;

/// The rules that go with the first layers of a file.
pub(super) fn rules(file: &File, structure: &Structure, layers: &[Layer]) -> Vec<Arc<Rule>> {
    let bead = structure.elements.iter().position(|&element| element == Element::X);
    let radius = bead.map(|bead| structure.radius(bead)).filter(|&radius| radius < MIN_USUAL_RADIUS);
    let is_bead_model = !structure.types.is_empty() && layers.iter().any(|layer| layer.style == Style::BallAndStick);
    let Some(radius) = radius.filter(|_| is_bead_model) else { return Vec::new() };
    let stick_radius = (100.0 * STICK_SHARE * f64::from(radius)).round().max(1.0) / 100.0;
    let rule = |(name, size): (&str, f64)| Rule {
        scope: Scope::Style(Style::BallAndStick),
        selection: Selection::in_file("elem X", file.id),
        property: Property::Parameter { name: name.into(), value: Some(Value::Number(size)) },
    };
    [("sphere_scale", BALL_SHARE), ("stick_radius", stick_radius)].map(rule).map(Arc::new).into()
}
