//! Closed sets of values, each with one spelling for commands, options, sessions and menus.

use super::Names;

/// One value of a closed set.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Variant {
    /// What it is called.
    pub names: Names,
    /// A line about it.
    pub about: &'static str,
}

/// A value from a short list. [`choices`] declares one.
pub trait Choice: Copy + PartialEq + 'static {
    /// What one of them is called, such as "style".
    const KIND: &'static str;
    /// Each value.
    const ALL: &'static [Self];
    /// The names of each value, in the same order.
    const VARIANTS: &'static [Variant];

    /// The names of this value, and a line about it.
    fn variant(self) -> Variant;

    /// The name of this value.
    fn name(self) -> &'static str {
        self.variant().names.first()
    }

    /// The names of all values.
    fn names() -> Vec<&'static str> {
        Self::ALL.iter().map(|value| value.name()).collect()
    }

    /// The value of a name or synonym, in any case.
    fn named(name: &str) -> Result<Self, String> {
        position(Self::KIND, Self::VARIANTS, name).map(|index| Self::ALL[index])
    }
}

/// The index of the variant that has a name or synonym, in any case.
pub(super) fn position(kind: &str, variants: &[Variant], name: &str) -> Result<usize, String> {
    variants.iter().position(|variant| variant.names.contains(name)).ok_or_else(|| {
        let known: Vec<_> = variants.iter().map(|variant| variant.names.first()).collect();
        format!("{name:?} is no {kind}; choose from {}", known.join(", "))
    })
}

/// Declares an enumeration together with its [`Choice`] table. Each line about a value is also its documentation.
/// Sessions hold a value by its first name.
macro_rules! choices {
    ($(#[$attribute:meta])* $name:ident $kind:literal { $($variant:ident $names:literal $about:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $(#[doc = $about] $variant,)* }

        impl $crate::parameter::Choice for $name {
            const KIND: &'static str = $kind;
            const ALL: &'static [Self] = &[$(Self::$variant),*];
            const VARIANTS: &'static [$crate::parameter::Variant] =
                &[$($crate::parameter::Variant { names: $crate::parameter::Names($names), about: $about }),*];

            fn variant(self) -> $crate::parameter::Variant {
                Self::VARIANTS[self as usize]
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str($crate::parameter::Choice::name(*self))
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::parameter::Choice::named(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use choices;
