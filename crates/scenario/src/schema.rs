//! The JSON Schema of a scenario, made from the reader's own list of keys.

use crate::{
    Model,
    format::{Form, Key, Kind, Section},
    run::{SETTINGS, has_type},
};
use serde_json::{Map, Value, json};

/// A JSON Schema (draft 7) with which an editor can complete and check a scenario file.
pub fn schema() -> Value {
    let case = |model: Model| {
        let names_it = json!({"properties": {"model": {"const": model.name()}}, "required": ["model"]});
        json!({"if": names_it, "then": section(model, &model.sections()[0])})
    };
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A spikewalk scenario",
        "type": "object",
        "required": ["model"],
        "properties": {"model": {"enum": Model::ALL.map(Model::name)}},
        "allOf": Model::ALL.map(case),
    })
}

fn section(model: Model, this: &Section) -> Value {
    let one = json!({"type": ["number", "string"]});
    let mut table = match this.name {
        "run" => json!({"properties": settings(), "additionalProperties": false}),
        "limits" | "sweep" | "wiring.keep" => {
            json!({"additionalProperties": {"type": ["number", "string", "array"], "items": one}})
        }
        "edges" => json!({}),
        _ if this.is_open() => json!({"additionalProperties": one}),
        name => {
            let entry = |word: &'static str| {
                let inner = || {
                    model
                        .section(format!("{name}.{word}").trim_start_matches('.'))
                        .map(|inner| section(model, inner))
                };
                (word.to_owned(), this.keys().find(|known| known.name == word).map(key).or_else(inner).into())
            };
            let properties: Map<_, _> = model.words(name).into_iter().map(entry).collect();
            let required: Vec<_> = this.keys().filter(|key| key.required).map(|key| key.name).collect();
            json!({"properties": properties, "required": required, "additionalProperties": false})
        }
    };
    table["type"] = json!("object");
    let mut schema = if this.has_rows { json!({"type": ["array", "string"], "items": table}) } else { table };
    schema["description"] = json!(this.help);
    schema
}

fn key(key: &Key) -> Value {
    let mut schema = match key.kind {
        Kind::Labels => json!({"type": ["string", "number", "boolean", "array"]}),
        Kind::Choice(forms) if forms.iter().all(|form| form.arguments.is_empty()) => {
            json!({"enum": forms.iter().map(|form| form.name).collect::<Vec<_>>()})
        }
        Kind::Choice(_) => json!({"type": "string"}),
        Kind::Text | Kind::Neuron | Kind::Number(_) => json!({"type": ["number", "string"]}),
    };
    schema["description"] = json!(key.help);
    if let Kind::Number(forms @ [_, ..]) | Kind::Choice(forms) = key.kind {
        schema["examples"] = forms.iter().map(Form::usage).collect();
    }
    schema
}

/// The settings, in which any number may also be a formula.
fn settings() -> Map<String, Value> {
    let mut settings = SETTINGS.clone();
    for schema in
        settings.values_mut().filter(|schema| has_type(schema, "number") || has_type(schema, "integer"))
    {
        *schema = json!({"type": ["number", "string"], "description": schema["description"]});
    }
    settings
}
