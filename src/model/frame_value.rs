//! Numbers that belong to a frame as a whole, such as its step and its energy.

use std::collections::HashSet;

use super::Structure;

/// A number that a file gives for a frame.
#[derive(Debug, Clone, PartialEq)]
pub struct FrameValue {
    /// What the file calls it, or [`Self::STEP`].
    pub name: String,
    /// It is finite, and in the file's own unit.
    pub value: f64,
}

impl FrameValue {
    /// The name of a simulation's or a relaxation's step.
    pub const STEP: &str = "step";
    /// The most that a frame keeps.
    pub const MAX_COUNT: usize = 256;

    /// A value, if there is a finite one.
    pub fn new(name: &str, value: Option<f64>) -> Option<Self> {
        value.filter(|value| value.is_finite()).map(|value| Self { name: name.into(), value })
    }

    /// The values of a frame of which only the step is told.
    pub fn of_step(step: impl Into<f64>) -> Vec<Self> {
        vec![Self { name: Self::STEP.into(), value: step.into() }]
    }
}

/// A number of a frame as it is shown.
#[derive(Debug, Clone, PartialEq)]
pub struct ShownValue<'a> {
    /// What it is called.
    pub name: &'a str,
    /// The number.
    pub value: f64,
    /// It is empty if there is none, or the file does not say.
    pub unit: String,
}

impl Structure {
    /// The step of the simulation or the relaxation.
    pub fn step(&self) -> Option<f64> {
        self.frame_values.iter().find(|value| value.name == FrameValue::STEP).map(|step| step.value)
    }

    /// All its numbers: those of the file, and then its time, the size of its cell and the number of its atoms.
    pub fn shown_values(&self) -> Vec<ShownValue<'_>> {
        let shown = |name, value, unit: &str| ShownValue { name, value, unit: unit.into() };
        let written = self.frame_values.iter().filter(|written| written.name != "time" || self.time.is_none());
        let mut all = Vec::from_iter(written.map(|written| shown(&written.name, written.value, "")));
        all.extend(self.time.map(|time| shown("time", time, "ps")));
        if let Some(cell) = self.cell {
            let length = self.unit.symbol();
            let volume = if length.is_empty() { String::new() } else { format!("{length}³") };
            all.push(shown("volume", cell.volume() * self.unit.shown(1.0).powi(3), &volume));
            for (edge, name) in ["cell_a", "cell_b", "cell_c"].into_iter().enumerate() {
                all.push(shown(name, self.unit.shown(cell.vectors.col(edge).length()), length));
            }
        }
        all.push(shown("atoms", self.len() as f64, ""));
        let mut names = HashSet::new();
        all.retain(|value| names.insert(value.name));
        all
    }

    /// The number of a name, or else of that name in another letter case.
    pub fn shown_value(&self, name: &str) -> Option<ShownValue<'_>> {
        let alike = self.shown_values().into_iter().filter(|value| value.name.eq_ignore_ascii_case(name));
        alike.min_by_key(|value| value.name != name)
    }
}
