//! Layers, and the rules that override their colours, opacity and sizes.
//!
//! A rule holds a selection and not its atoms, so it applies anew in each frame, and to layers that are added later.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{Colouring, Document, FileId, Selection};
use crate::parameter::{Choice, Parameter, Value};
use crate::shapes::Style;

/// Stands for one layer for as long as its document lasts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LayerId(pub u32);

impl LayerId {
    /// The id after this one.
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

/// Some atoms of one file in one style.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layer {
    /// What rules know it by.
    pub id: LayerId,
    /// What a list calls it, such as "Ligands" or the selection as it was typed.
    pub title: String,
    /// Its file.
    pub file: FileId,
    /// Its atoms.
    pub selection: Selection,
    /// Atoms that have since been hidden from it.
    pub except: Vec<Selection>,
    /// How they are drawn.
    pub style: Style,
    /// Their colours where no rule gives any.
    pub colouring: Colouring,
    /// Whether it is drawn.
    pub visible: bool,
    /// Whether the slab and the free plane pass it by.
    pub is_spared: bool,
    /// What it shows in the style of arrows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrows: Option<Arrows>,
}

impl Layer {
    /// Its arrows, while that is its style.
    pub fn drawn_arrows(&self) -> Option<&Arrows> {
        self.arrows.as_ref().filter(|_| self.style == Style::Arrows)
    }
}

/// A vector of a file's atoms, and the size of its arrows, which holds for all frames.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Arrows {
    /// The vector's name.
    pub vector: String,
    /// The length in the scene of the arrow of a unit vector, at an `arrow_scale` of 1.
    pub scale: f64,
    /// The radius of a shaft in the scene, at an `arrow_width` of 1.
    pub radius: f32,
}

/// No document holds a NaN.
impl Eq for Arrows {}

impl Hash for Arrows {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.vector, self.scale.to_bits(), self.radius.to_bits()).hash(hasher);
    }
}

/// The layers that a rule applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// All of them.
    All,
    /// Those of one style. Such a colour stays when all layers are coloured later.
    Style(Style),
    /// One layer.
    Layer(LayerId),
}

impl Scope {
    /// Whether a layer is among them.
    pub fn includes(self, layer: &Layer) -> bool {
        match self {
            Self::All => true,
            Self::Style(style) => style == layer.style,
            Self::Layer(id) => id == layer.id,
        }
    }
}

/// What a rule gives its atoms.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    /// Their colours; or none, to take back the colours of one style.
    Colouring(Option<Colouring>),
    /// From 0 to 1.
    Opacity(f32),
    /// A parameter of every style that has one of this name.
    Parameter {
        /// Its name.
        name: String,
        /// Its value, or none for each style's default.
        value: Option<Value>,
    },
}

/// No document holds a NaN.
impl Eq for Property {}

impl Property {
    /// Whether it is what atoms have when no rule applies to them.
    pub fn is_default(&self) -> bool {
        matches!(self, Self::Colouring(None) | Self::Opacity(1.0) | Self::Parameter { value: None, .. })
    }

    /// Whether both set the same thing, so that the later one hides the earlier.
    pub fn is_same_kind(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Parameter { name, .. }, Self::Parameter { name: other, .. }) => name == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// The parameters of all styles. Styles that share a name each give their own.
pub fn style_parameters() -> impl Iterator<Item = &'static Parameter> {
    Style::ALL.iter().rev().flat_map(|style| style.parameters())
}

/// A property of some atoms in some layers. Where rules overlap, the later one counts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// The layers.
    pub scope: Scope,
    /// The atoms.
    pub selection: Selection,
    /// What they are given.
    pub property: Property,
}

impl Rule {
    /// Whether it applies to all atoms of a layer in every frame, as far as that shows without reading them.
    pub fn covers(&self, layer: &Layer) -> bool {
        self.scope.includes(layer) && self.selection.covers_in(layer.file, &layer.selection)
    }
}

/// What the controls of a layer show. Rules for a part of it may hide these values there.
impl Document {
    fn rules_covering<'a>(&'a self, layer: &Layer) -> impl Iterator<Item = &'a Rule> {
        self.rules.iter().rev().map(|rule| &**rule).filter(|rule| rule.covers(layer))
    }

    /// The colouring of a layer as a whole.
    pub fn layer_colouring<'a>(&'a self, layer: &'a Layer) -> &'a Colouring {
        let colourings = self.rules_covering(layer).filter_map(|rule| match &rule.property {
            Property::Colouring(colouring) => Some((rule.scope, colouring.as_ref())),
            _ => None,
        });
        let colourings: Vec<_> = colourings.collect();
        let of_style = colourings.iter().find(|(scope, _)| matches!(scope, Scope::Style(_)));
        let has_style_colour = of_style.is_some_and(|(_, colouring)| colouring.is_some());
        let counts = |scope: Scope| match scope {
            Scope::All => !has_style_colour,
            Scope::Style(_) => has_style_colour,
            Scope::Layer(_) => true,
        };
        let newest = colourings.into_iter().find(|(scope, _)| counts(*scope));
        newest.and_then(|(_, colouring)| colouring).unwrap_or(&layer.colouring)
    }

    /// The opacity of a layer as a whole.
    pub fn layer_opacity(&self, layer: &Layer) -> f32 {
        let opacity = |rule: &Rule| if let Property::Opacity(opacity) = rule.property { Some(opacity) } else { None };
        self.rules_covering(layer).find_map(opacity).unwrap_or(1.0)
    }

    /// A parameter of a layer as a whole.
    pub fn layer_parameter(&self, layer: &Layer, parameter: &Parameter) -> Value {
        let newest = self.rules_covering(layer).find_map(|rule| match &rule.property {
            Property::Parameter { name, value } if name == parameter.name() => Some(value.clone()),
            _ => None,
        });
        newest.flatten().unwrap_or_else(parameter.default)
    }
}
