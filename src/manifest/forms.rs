//! The shapes that a value may be written in. serde's `untagged` would accept them too, but it
//! reports every mistake as "did not match any variant".

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer,
    de::{
        self, IntoDeserializer, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};
use std::{borrow::Cow, fmt, marker::PhantomData};

/// A setting that is parsed from one piece of text.
pub trait FromText: Sized {
    /// Completes "write …".
    const EXPECTED: &str;
    /// The JSON types that it is written as. Any value may also be a string, for `${VAR}`.
    const TYPES: &[&str] = &["string"];
    /// Words that an editor should offer.
    const WORDS: &[&str] = &[];

    fn from_text(text: &str) -> Option<Self>;

    /// Why a text that looks right is not.
    fn objection(_text: &str) -> Option<&'static str> {
        None
    }
}

/// Separates the problem from the cure in a serde message.
pub const CURE: &str = "\u{1}";

/// `8` and `"8"` mean the same, as do `404` and `"404"`.
#[derive(Debug, Clone)]
pub struct Scalar<T>(pub T);

pub type Text = Scalar<String>;

/// A scalar that is short for a mapping.
#[derive(Debug, Clone)]
pub enum ShortOr<S, L> {
    Short(S),
    Long(L),
}

/// A list, or its only item.
#[derive(Debug, Clone)]
pub struct List<T>(pub Vec<T>);

/// Definitions by name, or a choice among those of an outer level.
#[derive(Debug, Clone)]
pub enum Named<T> {
    Define(IndexMap<String, T>),
    Choose(Vec<Text>),
}

/// What [`Shapes`] can build. Each shape is refused unless the type says otherwise.
trait Shaped<'de>: Sized {
    const EXPECTED: &'static str;

    fn scalar<E: de::Error>(
        value: impl Deserializer<'de, Error = E>,
        text: &str,
    ) -> Result<Self, E>;

    fn list<A: SeqAccess<'de>>(_: A) -> Result<Self, A::Error> {
        Err(de::Error::custom(format!("a list does not fit here{CURE}write {}", Self::EXPECTED)))
    }

    fn mapping<A: MapAccess<'de>>(_: A) -> Result<Self, A::Error> {
        let cure = format!("write {}, in quotes if it holds `: ` or braces", Self::EXPECTED);
        Err(de::Error::custom(format!("a mapping does not fit here{CURE}{cure}")))
    }
}

struct Shapes<T>(PhantomData<T>);

macro_rules! visit_scalars {
    ($($method:ident: $kind:ty),*) => {
        $(fn $method<E: de::Error>(self, value: $kind) -> Result<T, E> {
            T::scalar(value.into_deserializer(), &value.to_string())
        })*
    };
}

impl<'de, T: Shaped<'de>> Visitor<'de> for Shapes<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(T::EXPECTED)
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_str: &str);

    /// YAML has already turned `1.10` into `1.1`, so the text is lost.
    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        Err(E::custom(format!(
            "YAML reads this as the number {value}{CURE}put it in quotes, and write {}",
            T::EXPECTED
        )))
    }

    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        Err(E::custom(format!(
            "the value is missing{CURE}write {}; quote text that starts with #",
            T::EXPECTED
        )))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        T::list(items)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<T, A::Error> {
        T::mapping(entries)
    }
}

impl<'de, T: FromText> Shaped<'de> for Scalar<T> {
    const EXPECTED: &'static str = T::EXPECTED;

    fn scalar<E: de::Error>(_: impl Deserializer<'de, Error = E>, text: &str) -> Result<Self, E> {
        T::from_text(text).map(Self).ok_or_else(|| {
            let objection = T::objection(text).unwrap_or("is not valid here");
            E::custom(format!("`{text}` {objection}{CURE}write {}", T::EXPECTED))
        })
    }
}

impl<'de, S: Shaped<'de>, L: Deserialize<'de>> Shaped<'de> for ShortOr<S, L> {
    const EXPECTED: &'static str = S::EXPECTED;

    fn scalar<E: de::Error>(
        value: impl Deserializer<'de, Error = E>,
        text: &str,
    ) -> Result<Self, E> {
        S::scalar(value, text).map(Self::Short)
    }

    fn mapping<A: MapAccess<'de>>(entries: A) -> Result<Self, A::Error> {
        L::deserialize(MapAccessDeserializer::new(entries)).map(Self::Long)
    }
}

impl<'de, T: Deserialize<'de>> Shaped<'de> for List<T> {
    const EXPECTED: &'static str = "a list";

    fn scalar<E: de::Error>(value: impl Deserializer<'de, Error = E>, _: &str) -> Result<Self, E> {
        T::deserialize(value).map(|only| Self(vec![only]))
    }

    fn list<A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Self)
    }

    fn mapping<A: MapAccess<'de>>(entries: A) -> Result<Self, A::Error> {
        T::deserialize(MapAccessDeserializer::new(entries)).map(|only| Self(vec![only]))
    }
}

impl<'de, T: Deserialize<'de>> Shaped<'de> for Named<T> {
    const EXPECTED: &'static str = "`name: definition` pairs, or a list of names";

    fn scalar<E: de::Error>(_: impl Deserializer<'de, Error = E>, text: &str) -> Result<Self, E> {
        Ok(Self::Choose(vec![Scalar(text.to_owned())]))
    }

    fn list<A: SeqAccess<'de>>(items: A) -> Result<Self, A::Error> {
        List::list(items).map(|names| Self::Choose(names.0))
    }

    fn mapping<A: MapAccess<'de>>(entries: A) -> Result<Self, A::Error> {
        IndexMap::deserialize(MapAccessDeserializer::new(entries)).map(Self::Define)
    }
}

macro_rules! written_form {
    ($form:ident<$($parameter:ident: $bound:ident),*>, |$generator:ident| $schema:tt) => {
        impl<'de, $($parameter),*> Deserialize<'de> for $form<$($parameter),*> where Self: Shaped<'de> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(Shapes(PhantomData))
            }
        }

        impl<$($parameter: $bound),*> JsonSchema for $form<$($parameter),*> {
            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

written_form!(Scalar<T: FromText>, |_generator| {
    match T::WORDS {
        [] => json_schema!({"type": T::TYPES}),
        words => json_schema!({"anyOf": [{"enum": words}, {"type": "string", "pattern": "\\$\\{"}]}),
    }
});
written_form!(ShortOr<S: JsonSchema, L: JsonSchema>, |generator| {
    json_schema!({"anyOf": [generator.subschema_for::<S>(), generator.subschema_for::<L>()]})
});
written_form!(List<T: JsonSchema>, |generator| {
    json_schema!({"anyOf": [generator.subschema_for::<Vec<T>>(), generator.subschema_for::<T>()]})
});
written_form!(Named<T: JsonSchema>, |generator| {
    let definitions = generator.subschema_for::<IndexMap<String, T>>();
    json_schema!({"anyOf": [definitions, generator.subschema_for::<List<Text>>()]})
});

/// The items of a list that may be left out.
pub fn items<T>(list: Option<List<T>>) -> impl Iterator<Item = T> {
    list.into_iter().flat_map(|list| list.0)
}

pub fn texts(list: Option<List<Text>>) -> impl Iterator<Item = String> {
    items(list).map(|text| text.0)
}

pub fn value<T>(scalar: Option<Scalar<T>>) -> Option<T> {
    scalar.map(|scalar| scalar.0)
}
