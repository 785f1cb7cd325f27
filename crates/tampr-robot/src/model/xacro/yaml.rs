//! `xacro.load_yaml`. As in Python, a key may be repeated and the last one counts. Vendors' files rely on that.

use std::fmt;
use std::rc::Rc;

use serde::de::{DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::Expander;
use super::value::Value;
use crate::read_text;

/// The units that a number may be tagged with.
const UNITS: [(&str, f64); 6] = [
    ("radians", 1.0),
    ("degrees", std::f64::consts::PI / 180.0),
    ("meters", 1.0),
    ("millimeters", 0.001),
    ("foot", 0.3048),
    ("inches", 0.0254),
];

impl Expander<'_> {
    pub(super) fn load_yaml(&mut self, name: &str) -> Result<Value, String> {
        let file = self.find(name)?;
        let text = read_text(&file).map_err(|error| error.to_string())?;
        self.spend(text.len())?;
        let value = Reader(self).deserialize(serde_norway::Deserializer::from_str(&text));
        value.map_err(|error| format!("{} is not valid YAML: {error}", file.display()))
    }
}

struct Reader<'a, 'b>(&'a mut Expander<'b>);

impl<'de> DeserializeSeed<'de> for Reader<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.0.spend(100).map_err(Error::custom)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_, '_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a text, a list or a table")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Bool(truth))
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Value, E> {
        Ok(Value::Int(whole))
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Value, E> {
        Ok(whole.try_into().map_or(Value::Float(whole as f64), Value::Int))
    }

    fn visit_f64<E>(self, real: f64) -> Result<Value, E> {
        Ok(Value::Float(real))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.0.spend(text.len()).map(|()| text.into()).map_err(Error::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(Reader(self.0)).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = table.next_key_seed(Reader(self.0))? {
            match table.next_value_seed(Reader(self.0))? {
                Value::Dict(merged) if key == "<<".into() => drop(entries.splice(..0, merged.iter().cloned())),
                value => entries.push((key, value)),
            }
        }
        Ok(Value::Dict(Rc::new(entries)))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        let (tag, content) = tagged.variant::<String>()?;
        let unit = UNITS.iter().find(|(name, _)| *name == tag);
        let (_, factor) = unit.ok_or_else(|| Error::custom(format!("`!{tag}` is not a unit")))?;
        let source = content.newtype_variant_seed(Reader(self.0))?.to_string();
        let number = self.0.expression(&source, 0).and_then(|value| value.real()).map_err(Error::custom)?;
        Ok(Value::Float(number * factor))
    }
}
