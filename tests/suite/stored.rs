//! What version 0.1.0 wrote still opens, and what it promised to readers of JSON still holds.
//!
//! That version wrote the progress, the built scenarios and the values in `tests/stored/0.1.0`. They are
//! never to be made afresh.

use crate::support::spikewalk;
use serde_json::Value;
use std::fs;
use std::path::Path;

/// A scratch copy of the samples.
fn samples() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/0.1.0")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    folder
}

fn json(folder: &Path, command: &str) -> Value {
    let arguments: Vec<_> = command.split(' ').chain(["--format", "json"]).collect();
    let output = spikewalk(folder, &arguments).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{command}: {output:?}"))
}

/// A half-done sweep: the name of its output, its arguments, its seed, and the points that must be kept.
struct HalfDone(&'static str, &'static str, Option<u64>, &'static [usize]);

/// Of its six points, one is invalid and two are inconclusive.
const VALIDATE: HalfDone = HalfDone(
    "validate.csv",
    "net.toml --vary drive=0.2,-1,1.24,0.4,1.245,0.3,0.5,0.6,0.1,0.7 --time 3000",
    Some(948_026_226),
    &[0, 3, 5],
);
const OTHERS: [HalfDone; 3] = [
    HalfDone(
        "run.csv",
        "net.toml --mode run --vary drive=0.1:0.8:4:log --points points.csv --at 0:2:3 --replicas 200 --engine queue",
        Some(440_964_828),
        &[0, 1, 2, 3],
    ),
    HalfDone(
        "solve.csv",
        "net.toml --mode solve --vary drive=0.1:1:16 --set leak=1/3 --shard 2/2",
        None,
        &[0, 1, 2, 3],
    ),
    // The two short memories disagree.
    HalfDone("eisman.csv", "root.toml", Some(7), &[1, 3]),
];

impl HalfDone {
    fn arguments(&self) -> Vec<&str> {
        ["sweep"]
            .into_iter()
            .chain(self.1.split(' '))
            .chain(["--output", self.0, "--format", "json"])
            .collect()
    }

    /// Ends the sweep. Each kept point must have its stored numbers, and each other those of a new sweep.
    fn finish(&self, folder: &Path) -> Value {
        let Self(output, arguments, seed, kept) = *self;
        let progress = folder.join(output).with_added_extension("progress");
        let stored = fs::read_to_string(&progress).unwrap();
        let stored: Vec<Value> = stored
            .lines()
            .skip(2)
            .map_while(|line| serde_json::from_str(line.split_once(' ')?.1).ok())
            .collect();
        let told = spikewalk(folder, &self.arguments()).output().unwrap();
        let note = format!("spikewalk 0.1.0 made {} of the points", kept.len());
        assert!(String::from_utf8_lossy(&told.stderr).contains(&note) && !progress.exists(), "{told:?}");

        let resumed: Value = serde_json::from_slice(&fs::read(folder.join(output)).unwrap()).unwrap();
        assert_eq!(resumed["run"]["seed"].as_u64(), seed);
        assert_eq!(resumed["run"]["other_versions"]["0.1.0"], kept.len());
        assert_eq!(resumed["timing"]["damaged_records"], 0);
        let fresh = json(folder, &format!("sweep {arguments} --seed {}", seed.unwrap_or(1)));
        let swept = fresh["run"]["swept"].as_array().unwrap();
        let same_point =
            |a: &Value, b: &Value| swept.iter().flat_map(Value::as_str).all(|name| a[name] == b[name]);
        let [resumed_points, fresh_points] = [&resumed, &fresh]
            .map(|sweep| sweep["results"].as_array().unwrap().chunk_by(same_point).collect::<Vec<_>>());
        assert_eq!(resumed_points.len(), fresh_points.len());
        for (at, (point, fresh)) in resumed_points.into_iter().zip(fresh_points).enumerate() {
            if kept.contains(&at) {
                let numbers = |row: &Value| {
                    Value::from_iter(["theory", "estimate", "low", "high"].map(|key| row[key].clone()))
                };
                let old = stored[at]["rows"].as_array().unwrap().iter().map(|row| row[3].clone());
                assert!(point.iter().map(numbers).eq(old), "{output}: point {at} was not kept");
            } else {
                assert_eq!(point, fresh, "{output}: point {at}");
            }
        }
        resumed
    }
}

#[test]
fn half_done_sweeps_keep_their_seed_and_their_good_points() {
    let folder = samples();
    for sweep in OTHERS.iter().chain([&VALIDATE]) {
        assert_eq!(sweep.finish(folder.path())["timing"]["resumed_points"], sweep.3.len());
    }
}

#[test]
fn points_of_a_net_that_is_now_read_differently_are_done_again() {
    let folder = samples();
    for name in ["rounded", "undirected"] {
        let (command, output) =
            (format!("sweep {name}.toml --mode solve --vary drive=0.01:0.1:8"), format!("{name}.csv"));
        assert!(
            fs::read_to_string(folder.path().join(format!("{output}.progress"))).unwrap().lines().count() > 3
        );
        let arguments: Vec<_> = command.split(' ').chain(["--output", &output, "--format", "json"]).collect();
        spikewalk(&folder, &arguments).assert().success();
        let resumed: Value = serde_json::from_slice(&fs::read(folder.path().join(output)).unwrap()).unwrap();
        assert_eq!(resumed["timing"]["resumed_points"], 0);
        assert_eq!(resumed["results"], json(folder.path(), &command)["results"]);
    }
}

#[cfg(unix)]
#[test]
fn an_upgraded_sweep_can_be_stopped_again() {
    let folder = samples();
    // A limit on the size of files, here in blocks of 512 bytes, stops the sweep as a full disk would.
    let mut kept = Vec::new();
    for blocks in [13, 16] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\" --threads 1");
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_spikewalk")]).args(VALIDATE.arguments());
        let told = String::from_utf8(command.current_dir(&folder).output().unwrap().stderr).unwrap();
        let count =
            told.split_once(" of 10 points are kept").and_then(|(before, _)| before.rsplit(' ').next());
        kept.push(count.unwrap_or_else(|| panic!("{told}")).parse::<u64>().unwrap());
    }
    assert!(3 < kept[0] && kept[0] < kept[1], "{kept:?}");
    assert_eq!(VALIDATE.finish(folder.path())["timing"]["resumed_points"], kept[1]);
}

#[test]
fn old_progress_of_another_sweep_is_left_alone() {
    let folder = samples();
    let read = || fs::read(folder.path().join("validate.csv.progress")).unwrap();
    let before = read();
    let refused = spikewalk(&folder, &VALIDATE.arguments()).args(["--budget", "1e6"]).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("another --budget"), "{refused:?}");
    assert_eq!(read(), before);
}

#[test]
fn built_scenarios_give_the_values_that_they_gave() {
    let folder = samples();
    for name in ["fit", "fit-theorem", "compile", "compile-root", "train-classes", "train-numbers"] {
        let command = if name.starts_with("train") { "predict --data data.csv" } else { "solve" };
        let now = json(folder.path(), &format!("{command} {name}.toml"));
        let mut stored = csv::Reader::from_path(folder.path().join(format!("{name}.values.csv"))).unwrap();
        let column = stored.headers().unwrap().iter().position(|column| column == "theory").unwrap();
        let stored: Vec<_> = stored.records().map(|row| row.unwrap()[column].to_owned()).collect();
        let rows = now["results"].as_array().unwrap();
        assert_eq!(rows.len(), stored.len(), "{name}");
        for (row, old) in rows.iter().zip(stored) {
            match old.parse::<f64>() {
                Ok(old) => {
                    assert!((row["theory"].as_f64().unwrap() / old - 1.0).abs() < 1e-7, "{name}: {row}")
                }
                Err(_) => assert_eq!(row["theory"].as_str().unwrap_or_default(), old, "{name}"),
            }
        }
    }
}

/// Whether there is a value at this path of keys. A list has it if one of its items does.
fn has(value: &Value, path: &[&str]) -> bool {
    match (value, path) {
        (_, []) => true,
        (Value::Array(items), _) => items.iter().any(|item| has(item, path)),
        (_, [key, rest @ ..]) => value.get(key).is_some_and(|inner| has(inner, rest)),
    }
}

#[test]
fn json_results_keep_every_key() {
    let folder = samples();
    // Each command is followed by a line of the keys that it gave.
    let listed = fs::read_to_string(folder.path().join("json-keys.txt")).unwrap();
    let lines: Vec<_> = listed.lines().collect();
    assert_eq!(lines.len(), 22);
    for pair in lines.chunks(2) {
        let result = json(folder.path(), pair[0]);
        for key in pair[1].split_whitespace() {
            assert!(
                has(&result, &key.split('/').skip(1).collect::<Vec<_>>()),
                "`{}` has lost {key}",
                pair[0]
            );
        }
    }
}
