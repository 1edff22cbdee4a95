//! The reference pages and the JSON Schema say what the reader does.

use super::*;
use serde_json::Value;

const SCENARIOS: &str = include_str!("../../../../docs/reference/scenarios.md");
const TABLES: &str = include_str!("../../../../docs/reference/tables.md");

/// The fenced blocks of both pages whose label starts with `language`: the label's rest, and the text.
fn blocks(language: &str) -> Vec<(&'static str, &'static str)> {
    let fenced = [SCENARIOS, TABLES].into_iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    fenced
        .filter_map(|block| block.strip_prefix(language)?.trim_start_matches(' ').split_once('\n'))
        .collect()
}

/// The pages' scenarios, and the files that they name.
pub(crate) fn examples() -> (Vec<&'static str>, Vec<(&'static str, &'static str)>) {
    (blocks("toml").into_iter().map(|block| block.1).collect(), blocks("csv"))
}

#[test]
fn every_example_loads_and_survives_a_round_trip() {
    let (scenarios, files) = examples();
    assert!(scenarios.len() > 5);
    for text in scenarios {
        let scenario = load(text, &files).unwrap_or_else(|error| panic!("{error}"));
        let written = Scenario::parse(&scenario.document().to_toml(), "nowhere").unwrap();
        let shipped = Scenario::unpack(&scenario.pack()).unwrap();
        assert!(content(&scenario) == content(&written) && content(&scenario) == content(&shipped), "{text}");
        assert_eq!(shipped.fingerprint(), scenario.fingerprint());
    }
}

/// The keys and the names of the forms in a schema, apart from the flags under `run`.
fn words(schema: &Value) -> Vec<String> {
    let keys = schema["properties"].as_object().into_iter().flatten().filter(|key| key.0 != "run");
    let keys = keys.flat_map(|(key, inner)| words(inner).into_iter().chain([key.clone()]));
    let forms = schema["examples"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let forms = forms.filter_map(|usage| usage.split('(').next().map(str::to_owned));
    keys.chain(forms).chain(schema.get("items").into_iter().flat_map(words)).collect()
}

#[test]
fn every_key_and_form_is_on_the_page() {
    let schema = spikewalk_scenario::schema();
    let words: Vec<_> =
        schema["allOf"].as_array().unwrap().iter().flat_map(|case| words(&case["then"])).collect();
    assert!(["keep", "weibull", "threshold"].iter().all(|word| words.iter().any(|other| other == word)));
    for word in words {
        assert!(
            ["`", "[", "`\""].iter().any(|opening| SCENARIOS.contains(&format!("{opening}{word}"))),
            "{word}"
        );
    }
}

#[test]
fn the_schema_takes_a_word_in_any_case_as_the_reader_does() {
    gelenbe("neurons = [{ name = 'a', rate = 1, polarity = 'Negative' }]\nrun = { engine = 'Queue' }", &[]);
    let schema = spikewalk_scenario::schema();
    let parts = &schema["allOf"][0]["then"]["properties"];
    for (key, pattern) in [
        (&parts["neurons"]["items"]["properties"]["polarity"], "|[nN][eE][gG][aA][tT][iI][vV][eE])"),
        (&parts["run"]["properties"]["engine"], "|[qQ][uU][eE][uU][eE]|"),
        (&schema["properties"]["model"], "([gG][eE][lL][eE][nN][bB][eE]|"),
    ] {
        assert!(key["anyOf"][1]["pattern"].as_str().unwrap().contains(pattern), "{key}");
    }
}
