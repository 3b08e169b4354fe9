//! `label`, whose Python expression becomes a template.

use super::arguments::Arguments;
use super::{Done, Interpreter};
use crate::parameter::Colour;
use crate::scene::{Caption, Datum, Edit, Formula};

const UNREADABLE: &str = "a label can join words and fields by + or %; anything else needs Python";

/// The template that gives the text of a formula. A field is rounded to any `decimals`.
fn template(formula: &Formula, decimals: Option<&str>) -> Option<String> {
    Some(match formula {
        Formula::Constant(value) => words(&value.to_string()),
        Formula::Name(name) => {
            let name = match &**name {
                "resv" => "resi",
                "ID" => "id",
                "rank" => "index",
                name => name,
            };
            format!("{{{name}{}}}", decimals.map(|decimals| format!(":.{decimals}")).unwrap_or_default())
        }
        Formula::Call(function, arguments) => match (&**function, &arguments[..]) {
            ("str" | "float" | "resn.title" | "resn.capitalize", [only]) => template(only, decimals)?,
            ("int", [only]) => template(only, Some("0"))?,
            ("round", [only, Formula::Constant(decimals)]) => template(only, Some(&decimals.to_string()))?,
            ("resn.title" | "resn.capitalize", []) => "{resn}".into(),
            _ => return None,
        },
        Formula::Operation("+", parts) => template(&parts[0], None)? + &template(&parts[1], None)?,
        Formula::Operation("%", parts) => match &**parts {
            [Formula::Constant(Datum::Text(format)), Formula::List(values)] => formatted(format, values)?,
            [Formula::Constant(Datum::Text(format)), value] => formatted(format, std::slice::from_ref(value))?,
            _ => return None,
        },
        Formula::Operation(..) | Formula::List(_) => return None,
    })
}

/// A text in which no brace opens a field.
fn words(text: &str) -> String {
    text.replace('{', "(").replace('}', ")")
}

/// The template of Python's `format % values`.
fn formatted(format: &str, values: &[Formula]) -> Option<String> {
    let mut values = values.iter();
    let mut text = String::new();
    let mut rest = format;
    while let Some((before, after)) = rest.split_once('%') {
        let (flags, conversion) =
            after.split_at(after.find(|letter: char| letter.is_ascii_alphabetic() || letter == '%')?);
        let decimals = flags.split_once('.').map(|(_, decimals)| decimals);
        text += &words(before);
        text += &match &conversion[..1] {
            "%" => "%".into(),
            "f" => template(values.next()?, Some(decimals.unwrap_or("6")))?,
            "d" | "i" => template(values.next()?, Some("0"))?,
            _ => template(values.next()?, None)?,
        };
        rest = &conversion[1..];
    }
    Some(text + &words(rest))
}

impl Interpreter<'_> {
    pub(super) fn label(&mut self, arguments: &Arguments) -> Done {
        let formula = Formula::parse(arguments.get("expression").unwrap_or("''")).map_err(|_| UNREADABLE)?;
        let caption = match template(&formula, None).ok_or(UNREADABLE)? {
            text if text.is_empty() => Caption::None,
            text if text.contains('{') => Caption::Template(text),
            text => Caption::Text(text),
        };
        let Some(selection) = self.frozen(arguments.selection())? else { return Ok(()) };
        self.edit(Edit::Label { selection, caption })
    }

    pub(super) fn colour_labels(&mut self, colour: Option<Colour>, typed: Option<&str>) -> Done {
        let Some(typed) = typed else { return self.edit(Edit::LabelColour { selection: None, colour }) };
        let targets = self.targets(typed);
        let atoms = targets.atoms.map(|atoms| self.frozen(&atoms)).transpose()?.flatten();
        let mut names = targets.measurements.into_iter().chain(atoms);
        names.try_for_each(|name| self.edit(Edit::LabelColour { selection: Some(name), colour }))
    }
}
