//! JSON Schemas of the types that JSON carries as strings.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::{Bytes, GateId, Millis, TaskId, Text};

macro_rules! string_schema {
    ($name:ident $(, $key:literal: $value:literal)*) => {
        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"type": "string" $(, $key: $value)*})
            }
        }
    };
}

string_schema!(Text);
string_schema!(TaskId, "format": "uuid");
string_schema!(GateId, "pattern": "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\\.[0-9]{1,9}$");
string_schema!(Millis, "format": "date-time");
string_schema!(
    Bytes,
    "contentEncoding": "base64",
    "pattern": "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?$"
);
