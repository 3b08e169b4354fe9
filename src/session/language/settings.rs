//! What `set`, `unset` and `get` know. The list follows from the styles and from the structs of parameters.

use super::arguments::{Parsed, real, single};
use super::unknown;
use crate::parameter::{Choice, Domain, Parameter, Parameters, Value, ValueType};
use crate::scene::{
    self, DashParameters, Edit, Editor, MapChange, MapParameters, PictureSettings, Property, ViewSettings,
    style_parameters,
};
use crate::session::{Command, WindowSettings};
use crate::shapes::Style;

/// Something that can be set.
#[derive(Debug, Clone, Copy)]
pub enum Setting {
    /// The opacity of atoms in every style, or of a map.
    Opacity,
    /// One minus the opacity of atoms in one style.
    Transparency(Style),
    /// The colours of atoms in one style.
    Colour(Style),
    /// A parameter of the styles that have one of its name.
    Style(&'static Parameter),
    /// A field of [`MapParameters`].
    Map(&'static Parameter),
    /// The colour of labels, and of the values of measurements.
    LabelColour,
    /// A field of [`DashParameters`].
    Dash(&'static Parameter),
    /// A field of [`ViewSettings`] or of [`PictureSettings`].
    View(&'static Parameter),
    /// A field of [`WindowSettings`].
    Window(&'static Parameter),
}

impl Setting {
    /// All of them, in the order of the manual.
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::Opacity];
        all.extend(Style::ALL.iter().copied().map(Self::Transparency));
        all.extend(Style::ALL.iter().copied().map(Self::Colour));
        for parameter in style_parameters() {
            let is_listed =
                all.iter().any(|known| matches!(known, Self::Style(known) if known.name() == parameter.name()));
            all.extend((!is_listed).then_some(Self::Style(parameter)));
        }
        all.extend(MapParameters::ALL.iter().map(Self::Map));
        all.extend(DashParameters::ALL.iter().map(Self::Dash));
        all.push(Self::LabelColour);
        all.extend(ViewSettings::ALL.iter().chain(PictureSettings::ALL).map(Self::View));
        all.extend(WindowSettings::ALL.iter().map(Self::Window));
        all
    }

    /// The setting of a name or a synonym, in any case. An error calls it a `kind`, and may suggest one of `others`.
    pub(in crate::session) fn named(name: &str, kind: &str, others: impl Iterator<Item = String>) -> Parsed<Self> {
        let all = Self::all();
        let is_called = |setting: &&Self| setting.names().iter().any(|known| known.eq_ignore_ascii_case(name));
        all.iter().find(is_called).copied().ok_or_else(|| {
            let known: Vec<_> = all.iter().map(|setting| setting.name()).chain(others).collect();
            unknown(kind, &name.to_ascii_lowercase(), known.iter().map(String::as_str))
        })
    }

    /// What is declared of it, if it is a field of a struct.
    pub fn parameter(self) -> Option<&'static Parameter> {
        match self {
            Self::Opacity | Self::Transparency(_) | Self::Colour(_) | Self::LabelColour => None,
            Self::Style(parameter)
            | Self::Map(parameter)
            | Self::Dash(parameter)
            | Self::View(parameter)
            | Self::Window(parameter) => Some(parameter),
        }
    }

    /// Its name, and then its synonyms.
    pub fn names(self) -> Vec<String> {
        match self {
            Self::Opacity => vec!["opacity".into()],
            Self::Transparency(Style::Surface) => vec!["transparency".into(), "surface_transparency".into()],
            Self::Transparency(style) => vec![format!("{}_transparency", style.traits().prefix)],
            Self::Colour(style) => ["color", "colour"].map(|word| format!("{}_{word}", style.traits().prefix)).into(),
            Self::LabelColour => vec!["label_color".into(), "label_colour".into()],
            _ => self.parameter().iter().flat_map(|parameter| parameter.names.all()).map(String::from).collect(),
        }
    }

    /// Its name.
    pub fn name(self) -> String {
        self.names().swap_remove(0)
    }

    /// A line about it.
    pub(super) fn about(self) -> String {
        match self {
            Self::Opacity => "The opacity of atoms in every style, or of a map".into(),
            Self::Transparency(Style::Surface) => "The transparency of surfaces, or of a map".into(),
            Self::Transparency(style) => format!("The transparency of {} alone", style.name()),
            Self::Colour(style) => format!("The colour of {} alone, which `color` does not change", style.name()),
            Self::LabelColour => "The colour of labels and values: of all, of some atoms, or of a measurement".into(),
            _ => self.parameter().map(|parameter| parameter.about.into()).unwrap_or_default(),
        }
    }

    /// The values that it takes, in words.
    pub(super) fn values(self) -> String {
        match self.parameter().map(|parameter| parameter.domain) {
            None if matches!(self, Self::Colour(_)) => "as for `color`".into(),
            None if matches!(self, Self::LabelColour) => "a colour".into(),
            None => "0 to 1".into(),
            Some(Domain::Switch) => "on, off".into(),
            Some(Domain::Number { min, max, .. }) => format!("{min} to {max}"),
            Some(Domain::Colour) => "a colour".into(),
            Some(Domain::Choice { variants, .. }) => {
                variants.iter().map(|variant| variant.names.first()).collect::<Vec<_>>().join(", ")
            }
        }
    }

    /// Its value until it is set, in words.
    pub(super) fn default(self) -> String {
        match self {
            Self::Opacity => "1".into(),
            Self::Transparency(_) => "0".into(),
            Self::Colour(_) => "none".into(),
            Self::LabelColour => "by the background".into(),
            Self::Style(parameter) if style_parameters().filter(|own| own.name() == parameter.name()).count() > 1 => {
                let of_style = |style: &Style| {
                    let own = style.parameters().iter().find(|own| own.name() == parameter.name())?;
                    Some(format!("{} for {}", (own.default)(), style.name()))
                };
                Style::ALL.iter().filter_map(of_style).collect::<Vec<_>>().join(", ")
            }
            _ => self.parameter().map(|parameter| (parameter.default)().to_string()).unwrap_or_default(),
        }
    }

    /// The command that gives it a value, or else its default, for some atoms or a map, or else for all.
    pub(in crate::session) fn command(self, text: Option<&str>, selection: Option<String>) -> Parsed<Command> {
        let text = text.filter(|text| !text.eq_ignore_ascii_case("default"));
        let given = |parameter: &Parameter| text.map(|text| parameter.domain.parse(text)).transpose();
        let value = |parameter: &Parameter| Ok::<_, String>(given(parameter)?.unwrap_or_else(parameter.default));
        let or_all = || selection.clone().unwrap_or("all".into());
        let opacity = |style, opacity: Option<f32>| Edit::Rule {
            style,
            selection: Some(or_all()),
            property: Property::Opacity(opacity.unwrap_or(1.0)),
        };
        Ok(Command::Edit(match self {
            Self::Opacity => opacity(None, text.map(single).transpose()?),
            Self::Transparency(style) => {
                opacity(Some(style), text.map(real).transpose()?.map(|transparency| (1.0 - transparency) as f32))
            }
            Self::Colour(style) => {
                let property = Property::Colouring(text.map(str::parse).transpose()?);
                Edit::Rule { style: Some(style), selection, property }
            }
            Self::Style(parameter) => {
                let property = Property::Parameter { name: parameter.name().into(), value: given(parameter)? };
                Edit::Rule { style: None, selection, property }
            }
            Self::Map(parameter) => Edit::Map(or_all(), MapChange::Parameter(parameter.name(), value(parameter)?)),
            Self::LabelColour => Edit::LabelColour { selection, colour: text.map(str::parse).transpose()? },
            Self::Dash(parameter) => {
                Edit::Dashes { measurement: selection, name: parameter.name(), value: value(parameter)? }
            }
            Self::View(parameter) => Edit::Set(parameter.name(), value(parameter)?),
            Self::Window(parameter) => return Ok(Command::Set(parameter.name(), value(parameter)?)),
        }))
    }

    /// What it is now, for some atoms or a map, or else for all.
    pub(in crate::session) fn value(
        self,
        editor: &Editor,
        window: WindowSettings,
        selection: Option<&str>,
    ) -> Result<Value, scene::Error> {
        /// Rounding to so many parts takes away what subtracting from 1 has added.
        const PARTS: f32 = 1e6;
        let named = selection;
        let selection = selection.unwrap_or("all");
        let field = |value: Option<Value>, parameter: &Parameter| value.unwrap_or_else(parameter.default);
        Ok(match self {
            Self::Opacity => editor.opacity(None, selection)?.into_value(),
            Self::Transparency(style) => {
                (((1.0 - editor.opacity(Some(style), selection)?) * PARTS).round() / PARTS).into_value()
            }
            Self::Colour(style) => Value::Text(editor.style_colouring(style, selection)?),
            Self::Style(parameter) => editor.style_parameter(parameter.name(), selection)?,
            Self::Map(parameter) => editor.map_parameter(parameter, selection)?,
            Self::LabelColour => {
                editor.label_colour(named)?.map_or(Value::Text("default".into()), ValueType::into_value)
            }
            Self::Dash(parameter) => {
                let dashes = match selection {
                    "all" => editor.document.dashes,
                    name => editor.document.measurement(name)?.style.dashes,
                };
                field(dashes.get(parameter.name()), parameter)
            }
            Self::View(parameter) => field(editor.document.setting(parameter.name()), parameter),
            Self::Window(parameter) => field(window.get(parameter.name()), parameter),
        })
    }
}
