//! Parameters, each declared once with its names, meaning, default and range.
//!
//! `set`, `get`, help, the manual, the panel's control, the range check, the cache key and the field of a session all
//! follow from that declaration.

mod choice;
mod colour;
mod value;

use std::collections::BTreeMap;

pub(crate) use choice::choices;
pub use choice::{Choice, Variant};
pub use colour::Colour;
pub use value::{Domain, Value, ValueType, parse_switch};

/// A name and then its synonyms, with spaces between.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Names(pub &'static str);

impl Names {
    /// The name and its synonyms.
    pub fn all(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ')
    }

    /// The name itself.
    pub fn first(self) -> &'static str {
        self.all().next().unwrap_or_default()
    }

    /// Whether a word is one of them, in any case.
    pub fn contains(self, word: &str) -> bool {
        self.all().any(|name| name.eq_ignore_ascii_case(word))
    }
}

/// What is declared of a parameter.
#[derive(Debug, Clone, Copy)]
pub struct Parameter {
    /// What commands and sessions call it.
    pub names: Names,
    /// What its control is called.
    pub label: &'static str,
    /// A line about it.
    pub about: &'static str,
    /// The values that it may take.
    pub domain: Domain,
    /// Its value until it is set.
    pub default: fn() -> Value,
}

impl Parameter {
    /// The name that sessions hold it by.
    pub fn name(&self) -> &'static str {
        self.names.first()
    }

    /// The value in its stored spelling, unless it is out of range or of another type.
    pub fn check(&self, value: &Value) -> Result<Value, String> {
        self.domain.parse(&value.to_string()).map_err(|cause| format!("{}: {cause}", self.name()))
    }
}

/// The parameter of a list that has a name or synonym.
pub fn find(parameters: &'static [Parameter], name: &str) -> Option<&'static Parameter> {
    parameters.iter().find(|parameter| parameter.names.contains(name))
}

/// A struct whose fields are parameters. [`parameters`] declares one.
pub trait Parameters: Default + Copy + PartialEq + std::hash::Hash {
    /// The declaration of each field.
    const ALL: &'static [Parameter];

    /// The value of the field of a name, if there is one.
    fn get(&self, name: &str) -> Option<Value>;

    /// Gives the field of a name a value that has been checked. Any other name changes nothing.
    fn assign(&mut self, name: &str, value: &Value);

    /// Gives the field of a name a value, unless there is no such field or the value is out of range.
    fn set(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let parameter = find(Self::ALL, name).ok_or_else(|| format!("there is no setting {name:?}"))?;
        self.assign(parameter.name(), &parameter.check(value)?);
        Ok(())
    }

    /// The value of each field, by its name.
    fn values(&self) -> BTreeMap<&'static str, Value> {
        Self::ALL.iter().filter_map(|parameter| Some((parameter.name(), self.get(parameter.name())?))).collect()
    }
}

/// Declares a struct of parameters. A field is written as
///
/// ```text
/// /// A line about it
/// name: type = default, "Label", from MIN to MAX, also "synonyms";
/// ```
///
/// where the range is for numbers, and the synonyms may be left out.
macro_rules! parameters {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident {$(
            #[doc = $about:literal]
            $field:ident: $type:ty = $default:expr, $label:literal
                $(, from $min:literal to $max:literal)? $(, also $synonyms:literal)?;
        )*}
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub struct $name {$(
            #[doc = $about]
            pub $field: $type,
        )*}

        const _: () = {
            #[allow(unused_imports, reason = "a struct may have no fields")]
            use $crate::parameter::{Names, Parameter, Parameters, Value, ValueType};

            #[allow(clippy::derivable_impls, reason = "that depends on the defaults")]
            impl Default for $name {
                fn default() -> Self {
                    Self { $($field: $default,)* }
                }
            }

            #[allow(unused_variables, reason = "a struct may have no fields")]
            impl Parameters for $name {
                const ALL: &'static [Parameter] = &[$(Parameter {
                    names: Names(concat!(stringify!($field) $(, " ", $synonyms)?)),
                    label: $label,
                    about: $about.trim_ascii(),
                    domain: <$type as ValueType>::DOMAIN $(.within($min as f64, $max as f64))?,
                    default: || <$type as ValueType>::into_value($default),
                },)*];

                fn get(&self, name: &str) -> Option<Value> {
                    $(if name == stringify!($field) {
                        return Some(self.$field.into_value());
                    })*
                    None
                }

                fn assign(&mut self, name: &str, value: &Value) {
                    $(if name == stringify!($field) {
                        self.$field = ValueType::from_value(value).unwrap_or(self.$field);
                    })*
                }
            }

            impl std::hash::Hash for $name {
                fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                    self.values().hash(hasher);
                }
            }

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    self.values().serialize(serializer)
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    let mut parameters = Self::default();
                    for (name, value) in std::collections::BTreeMap::<String, Value>::deserialize(deserializer)? {
                        parameters.set(&name, &value).map_err(serde::de::Error::custom)?;
                    }
                    Ok(parameters)
                }
            }
        };
    };
}
pub(crate) use parameters;
