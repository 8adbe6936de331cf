//! Writing a tree through `serde`.

use serde::{Serialize, Serializer};

use crate::{Node, Value};

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Int(int) => serializer.serialize_i64(*int),
            // The server refuses `30.0` for an integer field, so kubectl sends `30`.
            Value::Float(float) => match self.as_int() {
                Some(int) => serializer.serialize_i64(int),
                None => serializer.serialize_f64(*float),
            },
            Value::Text(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items),
            Value::Map(map) => {
                serializer.collect_map(map.entries().iter().map(|entry| (&*entry.key, &entry.node)))
            }
        }
    }
}
