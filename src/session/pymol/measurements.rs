//! `distance`, `angle` and `dihedral`.

use super::arguments::Arguments;
use super::names::document_name;
use super::{Done, Interpreter};
use crate::parameter::Value;
use crate::scene::{Cutoff, Edit, MeasurementKind};

/// The cutoff that stands for none, in angstroms.
const ANY_DISTANCE: f64 = 1000.0;

impl Interpreter<'_> {
    pub(super) fn distance(&mut self, arguments: &Arguments) -> Done {
        let (name, typed) = match ["name", "selection1", "selection2"].map(|name| arguments.get(name)) {
            [name, Some(first), Some(second)] => (name, [first, second]),
            [Some(first), Some(second), None] => (None, [first, second]),
            _ => return Err("it needs two selections".into()),
        };
        let typed = [typed[0], if typed[1] == "same" { typed[0] } else { typed[1] }];
        let mut are_single = true;
        for typed in typed {
            are_single &= self.selected(typed)?.files.iter().map(|file| file.atoms.count()).sum::<usize>() == 1;
        }
        let (Some(first), Some(second)) = (self.frozen(typed[0])?, self.frozen(typed[1])?) else {
            self.warn("a selection of this distance has no atoms");
            self.state.groups.entry(document_name(name.unwrap_or("dist"))).or_default();
            return Ok(());
        };
        let sides = [first, second];
        let cutoff = arguments.maybe("cutoff")?.filter(|&cutoff| cutoff > 0.0);
        let pairs =
            |sides, polar| MeasurementKind::Pairs { sides, cutoff: Cutoff(cutoff.unwrap_or(ANY_DISTANCE)), polar };
        let kind = match arguments.number("mode", 0.0)? as u8 {
            0 | 3 if are_single && cutoff.is_none() => MeasurementKind::Points(sides.into()),
            0 | 3 => pairs(sides, false),
            2 if cutoff.is_none() => MeasurementKind::Contacts(sides),
            2 => pairs(sides, true),
            4 => MeasurementKind::Points(sides.into()),
            _ => return Err("Lozenge has the modes 0, 2, 3 and 4; its command `interactions` finds stacking".into()),
        };
        self.measure(name, "dist", kind, arguments)
    }

    /// An angle or a dihedral, between so many atoms.
    pub(super) fn angle(&mut self, arguments: &Arguments, stem: &str, atoms: usize) -> Done {
        let points = (1..=atoms).map(|place| self.frozen_some(arguments.text(&format!("selection{place}"))?));
        let kind = MeasurementKind::Points(points.collect::<Done<_>>()?);
        self.measure(arguments.get("name"), stem, kind, arguments)
    }

    /// A name that is used again gains a part.
    fn measure(
        &mut self,
        name: Option<&str>,
        stem: &str,
        kind: MeasurementKind<String>,
        arguments: &Arguments,
    ) -> Done {
        let object = name.map_or_else(|| self.unused_name(stem), document_name);
        if arguments.is_on("reset", false)? {
            self.discard(&object)?;
        }
        let name = self.name_of_part(&object);
        self.execute(Edit::Measure { name: Some(name.clone()), kind })?;
        self.edit(Edit::MeasureAsShown { name: name.clone(), on: true })?;
        for setting in ["width", "length", "gap"] {
            if let Some(value) = arguments.get(setting) {
                self.change_setting(&format!("dash_{setting}"), Some(value), Some(&name))?;
            }
        }
        let value = Value::Switch(arguments.is_on("label", true)?);
        self.edit(Edit::Dashes { measurement: Some(name), name: "dash_labels", value })
    }
}
