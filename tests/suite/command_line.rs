//! The command line's contract: formats, exit statuses, repeatability, and care for users' files.

use crate::support::{bundled, spikewalk};
use serde_json::Value;
use std::fs;
use std::process::Output;

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn untimed(output: &Output) -> Value {
    let mut json: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(json.as_object_mut().unwrap().remove("timing").is_some());
    json
}

fn json(arguments: &[&str]) -> Value {
    untimed(&spikewalk(".", arguments).args(["--format", "json"]).output().unwrap())
}

#[test]
fn a_seed_gives_the_same_results_on_any_number_of_threads() {
    let net = bundled("tables");
    for more in [["--engine", "auto"], ["--engine", "queue"], ["--engine", "uniform"], ["--at", "0.5,2"]] {
        let on = |threads| json(&[&["run", &net, "--seed", "5", "--threads", threads][..], &more].concat());
        let one = on("1");
        assert!(one == on("2") && one == on("7"), "{more:?}");
    }
}

#[test]
fn a_run_without_a_seed_reports_one_that_repeats_it() {
    let arguments = ["run", &bundled("single-neuron"), "--time", "500"];
    let (first, second) = (json(&arguments), json(&arguments));
    assert_ne!(first["results"], second["results"]);
    assert_eq!(first, json(&[&arguments[..], &["--seed", &first["run"]["seed"].to_string()]].concat()));

    let csv = spikewalk(".", &arguments).args(["--format", "csv"]).output().unwrap();
    assert!(text(&csv.stderr).contains("seed"));
}

#[test]
fn csv_and_json_hold_the_same_rows_with_empty_cells_empty() {
    let arguments = ["validate", &bundled("saturated"), "--seed", "1"];
    let folder = tempfile::tempdir().unwrap();
    spikewalk(&folder, &arguments).args(["--output", "rows.CSV"]).assert().success().stdout("");
    let mut reader = csv::Reader::from_path(folder.path().join("rows.CSV")).unwrap();
    let (header, rows) = (reader.headers().unwrap().clone(), json(&arguments)["results"].clone());
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(records.len(), 6);
    for (record, row) in records.iter().zip(rows.as_array().unwrap()) {
        for (column, cell) in header.iter().zip(record) {
            let value =
                if cell.is_empty() { Value::Null } else { serde_json::from_str(cell).unwrap_or(cell.into()) };
            assert_eq!(value, row[column]);
        }
    }
    assert_eq!((&rows[1]["estimate"], &rows[1]["note"]), (&Value::Null, &"saturated".into()));
}

#[test]
fn the_exit_status_gives_the_verdict_on_a_users_theory() {
    let (folder, net) = (tempfile::tempdir().unwrap(), bundled("bipolar"));
    let validate = |table: &str, more: &[&str]| {
        fs::write(folder.path().join("mine.csv"), table).unwrap();
        let output = spikewalk(&folder, &["validate", &net, "--seed", "1", "--expect", "mine.csv"])
            .args(more)
            .output();
        let output = output.unwrap();
        (output.status.code().unwrap(), [text(&output.stdout), text(&output.stderr)].concat())
    };
    assert_eq!(validate("name,q,potential,value\nminus,0.2,-0.25,\ny,,,0.25\n", &[]).0, 0);
    assert_eq!(validate("name,q\nminus,0.3\n", &["--time", "5"]).0, 3);
    let cases = [
        ("name,q\nminus,0.2\nplus,0.3\n", 1, "q(plus): theory 0.3"),
        ("name,potential\nminus,0.25\n", 1, "potential(minus)"),
        ("name,value\ny,0.3\n", 1, "value(y)"),
        ("name,q\nminsu,0.2\n", 2, "did you mean `minus`"),
        ("name,frequency\nminus,0.2\n", 2, "no `frequency`"),
        ("name,q\nminus,\n", 2, "predicts nothing"),
    ];
    for (table, status, message) in cases {
        let (code, said) = validate(table, &[]);
        assert!(code == status && said.contains(message), "{table}: {code} {said}");
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let cases = [
        ["--time", "0"],
        ["--time", "nan"],
        ["--time", "inf"],
        ["--warmup", "-1"],
        ["--precision", "0"],
        ["--replicas", "0"],
        ["--replicas", "99999999999"],
        ["--threads", "0"],
        ["--budget", "0"],
        ["--at", "2,1"],
        ["--set", "drive"],
    ];
    for case in cases {
        let output = spikewalk(".", &["run", &bundled("single-neuron")]).args(case).output().unwrap();
        assert!(
            output.status.code() == Some(2) && text(&output.stderr).contains(&case[0][2..]),
            "{output:?}"
        );
    }
}

#[test]
fn any_text_is_a_name_and_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["lambda", "inf", "nan", "NA", "007", "n1", "n10", "=1+1"];
    let neurons: Vec<_> =
        names.iter().map(|name| format!("{{ name = '{name}', rate = 2, excitation = 1 }}")).collect();
    fs::write(
        folder.path().join("net.toml"),
        format!("model = 'gelenbe'\nneurons = [{}]", neurons.join(",")),
    )
    .unwrap();
    let output = spikewalk(&folder, &["solve", "net.toml", "--format", "csv"]).output().unwrap();
    let written: Vec<_> =
        text(&output.stdout).lines().filter_map(|line| line.strip_suffix(",q,0.5,,,,")).collect();
    assert_eq!(written, [&names[..7], &["'=1+1"]].concat());
}

#[test]
fn no_input_or_earlier_result_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    spikewalk(&folder, &["example", "tables", "--into", "."]).assert().success();
    fs::write(folder.path().join("old.csv"), "kept").unwrap();
    let contents = || {
        let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        files.map(|path| (fs::read(&path).unwrap(), path)).collect::<std::collections::BTreeSet<_>>()
    };
    let before = contents();
    // Each would run for days if the output were not checked first.
    for output in ["tables.toml", "./tables-synapses.csv", "missing/out.csv", ".", "new/", "out.xlsx"] {
        spikewalk(&folder, &["run", "tables.toml", "--time", "1e15", "--output", output]).assert().code(2);
    }
    spikewalk(&folder, &["run", "tables.toml", "--time", "-1", "--output", "old.csv"]).assert().code(2);
    assert_eq!(before, contents());
}

#[test]
fn a_long_transient_is_shown_in_order_of_time() {
    let arguments =
        ["run", &bundled("gene-regulation"), "--at", "0:40:21", "--replicas", "20", "--format", "Table"];
    let output = spikewalk(".", &arguments).output().unwrap();
    let times = text(&output.stdout).lines().filter_map(|line| line.split_whitespace().next()?.parse().ok());
    assert_eq!(times.collect::<Vec<u32>>(), (0..=20).flat_map(|step| [2 * step; 2]).collect::<Vec<_>>());
}

#[test]
fn a_flood_of_spikes_in_flight_ends_with_its_cause_and_the_results_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let net = "model = 'gelenbe'\nneurons = [{ name = 'a', rate = 1e9, excitation = 1e8 }]\n\
        synapses = [{ from = 'a', to = 'a', excite = 0.5, delay = 1e6 }]";
    fs::write(folder.path().join("net.toml"), net).unwrap();
    let output =
        spikewalk(&folder, &["run", "net.toml", "--replicas", "1", "--format", "json"]).output().unwrap();
    assert!(output.status.code() == Some(2) && text(&output.stderr).contains("in flight"), "{output:?}");
    // No spike comes back in that time, so the neuron is a lone queue.
    assert!((untimed(&output)["results"][0]["estimate"].as_f64().unwrap() - 0.1).abs() < 0.02);
}

#[test]
fn no_command_writes_over_a_table_that_it_reads() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("p.toml"), "model = 'gelenbe'\nparameters = { x = 1 }\nneurons = 'n.csv'")
        .unwrap();
    fs::write(folder.path().join("n.csv"), "name,rate\na,x\n").unwrap();
    fs::write(folder.path().join("x.csv"), "x\n1\n2\n").unwrap();
    for (command, table) in [
        ("trace p.toml --time 1", "n.csv"),
        ("distribution p.toml", "n.csv"),
        ("inspect p.toml", "n.csv"),
        ("solve p.toml", "n.csv"),
        ("sweep p.toml --points x.csv", "n.csv"),
        ("sweep p.toml --points x.csv", "x.csv"),
        ("validate p.toml --expect x.csv", "x.csv"),
    ] {
        for flag in ["--output", "--report"] {
            let arguments: Vec<_> = command.split(' ').chain([flag, table]).collect();
            let output = spikewalk(&folder, &arguments).output().unwrap();
            assert!(text(&output.stderr).contains("is an input"), "{arguments:?}: {output:?}");
        }
    }
}

#[cfg(target_os = "linux")]
mod system {
    use super::*;
    use std::process::{Child, Command, Stdio};

    fn spawn(arguments: &[&str]) -> Child {
        // Tests that run as a background job ignore SIGINT, and the command would inherit that.
        let mut command = Command::new("env");
        command.args(["--default-signal=INT", env!("CARGO_BIN_EXE_spikewalk")]);
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// The clock ticks of processor time that a process has had.
    fn ticks(child: &Child) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        stat.split(' ').nth(13).unwrap().parse().unwrap()
    }

    #[test]
    fn ctrl_c_prints_what_there_is() {
        for engine in ["auto", "queue"] {
            let net = bundled("single-neuron");
            let child = spawn(&["run", &net, "--time", "1e15", "--engine", engine, "--format", "json"]);
            while ticks(&child) < 150 {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
            let output = child.wait_with_output().unwrap();
            assert_eq!(output.status.code(), Some(130));
            let json = untimed(&output);
            assert!(
                json["interrupted"] == true
                    && (json["results"][0]["estimate"].as_f64().unwrap() - 0.5).abs() < 0.05
            );
        }
    }

    #[test]
    fn a_full_disk_is_a_clear_error() {
        let full = spawn(&["solve", &bundled("single-neuron"), "--output", "/dev/full"]);
        let output = full.wait_with_output().unwrap();
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains("No space"), "{output:?}");
    }

    #[test]
    fn a_trace_that_fills_its_disk_keeps_whole_rows_and_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("spikes.csv"), "kept").unwrap();
        // A limit on the size of files stands in for the disk.
        let script = r#"trap '' XFSZ; ulimit -f 200; exec "$0" trace "$1" --time 1e15 --output spikes.csv"#;
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_spikewalk"), &bundled("single-neuron")];
        let output = Command::new("sh").current_dir(&folder).args(arguments).output().unwrap();
        assert!(
            output.status.code() == Some(2) && text(&output.stderr).contains("spikes.csv.partial"),
            "{output:?}"
        );
        let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
        let rows = read("spikes.csv.partial");
        assert!(
            rows.len() > 100_000
                && rows.ends_with('\n')
                && rows.lines().all(|row| row.split(',').count() == 4)
        );
        assert_eq!(read("spikes.csv"), "kept");

        let again = ["trace", &bundled("single-neuron"), "--time", "1", "--output", "spikes.csv"];
        assert!(text(&spikewalk(&folder, &again).output().unwrap().stderr).contains("delete it"));
        assert_eq!(read("spikes.csv.partial"), rows);
    }
}
