//! The JSON Schema of a scenario, made from the reader's own list of keys.

use crate::{
    format::{Form, Key, Kind, Model, Section},
    run::{SETTINGS, has_type},
};
use serde_json::{Map, Value, json};

/// The JSON types of a label, or a list of labels.
const LABELS: [&str; 4] = ["string", "number", "boolean", "array"];

/// A JSON Schema (draft 7) with which an editor can complete and check a scenario file.
pub fn schema() -> Value {
    let case = |model: Model| {
        let names_it = json!({"properties": {"model": one_of(&[model.name()])}, "required": ["model"]});
        json!({"if": names_it, "then": section(model, &model.sections()[0])})
    };
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A spikewalk scenario",
        "type": "object",
        "required": ["model"],
        "properties": {"model": one_of(&Model::ALL.map(Model::name))},
        "allOf": Model::ALL.map(case),
    })
}

/// One of some words. The reader takes them in any case and with space around them, which the pattern allows.
/// The list is there so that an editor can offer them.
fn one_of(words: &[&str]) -> Value {
    let either_case = |letter: char| format!("[{letter}{}]", letter.to_ascii_uppercase());
    let patterns: Vec<String> = words.iter().map(|word| word.chars().map(either_case).collect()).collect();
    json!({"anyOf": [{"enum": words}, {"type": "string", "pattern": format!(r"^\s*({})\s*$", patterns.join("|"))}]})
}

fn section(model: Model, this: &Section) -> Value {
    let one = json!({"type": ["number", "string"]});
    let mut table = match this.name {
        "run" => json!({"properties": settings(), "additionalProperties": false}),
        "wiring.keep" => json!({"additionalProperties": {"type": LABELS}}),
        "limits" | "sweep" => {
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
        Kind::Labels => json!({"type": LABELS}),
        Kind::Switch => json!({"anyOf": [{"type": "boolean"}, one_of(&["true", "false"])]}),
        Kind::Choice(forms) if forms.iter().all(|form| form.arguments.is_empty()) => {
            one_of(&forms.iter().map(|form| form.name).collect::<Vec<_>>())
        }
        Kind::Choice(_) => json!({"type": "string"}),
        Kind::Text | Kind::Neuron => json!({"type": ["number", "string", "boolean"]}),
        Kind::Output | Kind::Number(_) => json!({"type": ["number", "string"]}),
    };
    schema["description"] = json!(key.help);
    if let Kind::Number(forms @ [_, ..]) | Kind::Choice(forms) = key.kind {
        schema["examples"] = forms.iter().map(Form::usage).collect();
    }
    schema
}

/// The settings, in which any number may also be a formula, and any word may have capitals.
fn settings() -> Map<String, Value> {
    let mut settings = SETTINGS.clone();
    for schema in settings.values_mut() {
        let words = allowed_words(schema);
        let mut wider = if has_type(schema, "number") || has_type(schema, "integer") {
            json!({"type": ["number", "string"]})
        } else if has_type(schema, "array")
            && has_type(&schema["items"], "string")
            && !has_type(&schema["items"], "number")
        {
            json!({"type": ["array", "string"], "items": schema["items"]})
        } else if !words.is_empty() {
            one_of(&words)
        } else {
            continue;
        };
        wider["description"] = schema["description"].take();
        *schema = wider;
    }
    settings
}

/// The words in the schema of an enum, as schemars writes it.
fn allowed_words(schema: &Value) -> Vec<&str> {
    let branches = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    schema["const"].as_str().into_iter().chain(branches.flat_map(allowed_words)).collect()
}
