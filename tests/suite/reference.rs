//! The reference pages keep up with the command line, and its aids for editors and shells work.

use crate::support::{bundled, spikewalk};
use serde_json::Value;
use std::collections::BTreeSet;

const COMMANDS: &str = include_str!("../../docs/reference/commands.md");
const RESULTS: &str =
    concat!(include_str!("../../docs/reference/results.md"), include_str!("../../docs/reference/inspect.md"));

fn printed(arguments: &[&str]) -> String {
    String::from_utf8(spikewalk(".", arguments).output().unwrap().stdout).unwrap()
}

fn commands() -> Vec<String> {
    let help = printed(&["--help"]);
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next()).take_while(|name| *name != "help");
    names.map(String::from).collect()
}

fn flags(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
    words.filter(|word| word.starts_with("--") && word.ends_with(char::is_alphabetic)).collect()
}

#[test]
fn every_command_has_an_example_and_the_page_has_exactly_their_flags() {
    let mut all = printed(&["--help"]);
    for command in commands() {
        let help = printed(&[&command, "--help"]);
        let example = help.split_once("Example:").unwrap_or_default().1;
        assert!(example.contains(&format!("spikewalk {command}")), "{command} has no example");
        assert!(COMMANDS.contains(&format!("`{command}")), "{command} is not on the page");
        all += &help;
    }
    assert_eq!(flags(&all), flags(COMMANDS));
}

#[test]
fn every_key_of_the_results_is_on_the_page() {
    fn check(value: &Value) {
        value.as_array().into_iter().flatten().for_each(check);
        for (key, value) in value.as_object().into_iter().flatten() {
            let is_swept = key == "drive";
            assert!(is_swept || RESULTS.contains(&format!("`{key}`")), "`{key}` is not on the page");
            if !["parameters", "set", "settings"].contains(&key.as_str()) {
                check(value);
            }
        }
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(bundled("single-neuron"), folder.path().join("one.toml")).unwrap();
    std::fs::copy(bundled("square-root"), folder.path().join("root.toml")).unwrap();
    std::fs::write(folder.path().join("wrong.csv"), "name,q\na,0.9\n").unwrap();
    let samples: String = (0..12).map(|x| format!("{x},{}\n", 2 * x)).collect();
    std::fs::write(folder.path().join("xy.csv"), format!("x,y\n{samples}")).unwrap();
    for command in [
        "validate one.toml --expect wrong.csv --precision 0.05",
        "run root.toml --precision 0.05",
        "solve one.toml --sensitivities",
        "sweep one.toml --vary drive=0.5,1 --mode solve",
        "distribution one.toml --time 100",
        "compare one.toml --change drive=1.1 --precision 0.05",
        "inspect root.toml",
        "fit xy.csv --output fitted.toml",
        "train --data xy.csv --target y --iterations 5 --starts 1 --output trained.toml",
        "predict trained.toml --data xy.csv",
    ] {
        let arguments: Vec<_> = command.split(' ').chain(["--format", "json"]).collect();
        let output = spikewalk(&folder, &arguments).output().unwrap();
        check(&serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{command}: {output:?}")));
    }
}

#[test]
fn the_schema_is_json_and_completions_know_every_command() {
    let schema: Value = serde_json::from_str(&printed(&["schema"])).unwrap();
    assert!(schema["$schema"].is_string() && schema.to_string().contains("excite_rate"));
    let commands = commands();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = printed(&["completions", shell]);
        assert!(commands.iter().all(|command| script.contains(command)) && script.contains("precision"));
    }
}
