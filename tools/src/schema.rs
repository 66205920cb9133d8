use guildhall_protocol::text::excerpt;
use serde_json::Value;

const FAULTS_SHOWN: usize = 5;

/// A compiled JSON Schema. It fetches nothing that it refers to.
pub struct Schema(jsonschema::Validator);

impl Schema {
    pub fn new(schema: &Value) -> Result<Self, String> {
        jsonschema::validator_for(schema).map(Self).map_err(|error| excerpt(&error.to_string(), 300))
    }

    pub fn parse(schema: &str) -> Result<Self, String> {
        Self::new(&serde_json::from_str(schema).map_err(|error| format!("it is not JSON: {error}"))?)
    }

    /// Says what is wrong and where, in words for a model or a person.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let faults = self.0.iter_errors(value).take(FAULTS_SHOWN).map(|error| {
            let place = error.instance_path().to_string();
            let fault = excerpt(&error.to_string(), 300);
            if place.is_empty() { fault } else { format!("at {place}: {fault}") }
        });
        let faults: Vec<String> = faults.collect();
        if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
    }

    pub fn check_text(&self, text: &str) -> Result<Value, String> {
        let value = serde_json::from_str(text).map_err(|error| format!("not JSON: {error}"))?;
        self.check(&value).map(|()| value)
    }
}
