//! `train` and `predict` from the command line.

use crate::support::spikewalk;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use tempfile::TempDir;

/// A folder with `data.csv`: points whose class is the side of a line that they lie on, and a number.
fn folder() -> TempDir {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), rand_chacha::ChaCha8Rng::seed_from_u64(2));
    let mut text = String::from("id,Width (mm),height,side,area\n");
    for row in 0..60 {
        let (width, gap): (f64, f64) = (rng.random_range(10.0..20.0), rng.random_range(1.0..4.0));
        let (height, side) = if row % 2 == 0 { (width + gap, "tall") } else { (width - gap, "very wide") };
        text += &format!("p{row},{width},{height},{side},{}\n", width * height);
    }
    std::fs::write(folder.path().join("data.csv"), text).unwrap();
    folder
}

fn json(folder: &TempDir, command: &str) -> Value {
    let arguments: Vec<_> = command.split(' ').chain(["--format", "json"]).collect();
    serde_json::from_slice(&spikewalk(folder, &arguments).assert().success().get_output().stdout).unwrap()
}

fn refusal(folder: &TempDir, command: &str) -> String {
    let arguments: Vec<_> = command.split(' ').collect();
    String::from_utf8(spikewalk(folder, &arguments).assert().code(2).get_output().stderr.clone()).unwrap()
}

#[test]
fn classes_are_learnt_and_spikes_give_the_same() {
    let folder = folder();
    let trained = json(&folder, "train --data data.csv --target side --ignore id --ignore area -o net.toml");
    assert_eq!(trained["results"][0]["held_out"]["rows"], 12);
    assert_eq!(trained["results"][0]["held_out"]["accuracy"], 1.0);

    std::fs::write(folder.path().join("new.csv"), "height,width (mm)\n18,14\n12,16\n").unwrap();
    let answers = json(&folder, "predict net.toml --data new.csv --spikes --seed 1 --precision 0.02");
    for (row, class) in answers["results"].as_array().unwrap().iter().zip(["tall", "very wide"]) {
        assert!(row["theory"] == class && row["estimate"] == class && row["note"].is_null(), "{row}");
    }
    std::fs::write(folder.path().join("new.csv"), "height,width (mm)\n900,15\n").unwrap();
    let far = &json(&folder, "predict net.toml --data new.csv")["results"][0];
    assert!(far["theory"] == "tall" && far["note"] == "height is beyond the training data", "{far}");
    std::fs::write(folder.path().join("new.csv"), "height\n18\n").unwrap();
    assert!(refusal(&folder, "predict net.toml --data new.csv").contains("no column `Width (mm)`"));
}

#[test]
fn predict_repeats_the_score_of_train() {
    let folder = folder();
    let command =
        "train --data data.csv --test data.csv --target area --ignore id --hidden 3,2 --iterations 150";
    let trained = json(&folder, &format!("{command} --starts 1 -o net.toml"));
    let (held_out, answers) =
        (&trained["results"][0]["held_out"], json(&folder, "predict net.toml --data data.csv"));
    let [before, after] =
        [held_out, &answers["scores"][0]["theory"]].map(|score| score["r_squared"].as_f64().unwrap());
    assert!(before > 0.99 && (before - after).abs() < 1e-12, "{before} {after}");
}

#[test]
fn mistakes_are_refused_and_cost_no_data() {
    let folder = folder();
    let cases = [
        ("--target side", "`id` has 48 different labels"),
        ("--target sied", "did you mean `side`"),
        ("--target side --ignore id --test-rows 3,60", "no row 60"),
        ("--target side --ignore id --test-rows rows.txt", "neither row numbers"),
        ("--target side --ignore id --output data.csv", "is an input"),
    ];
    for (flags, expected) in cases {
        let message = refusal(&folder, &format!("train --data data.csv {flags}"));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_table_without_a_header_loses_no_row() {
    let folder = folder();
    std::fs::write(folder.path().join("bare.csv"), "1.5,low\n2.5,low\n8.5,high\n9.5,high\n").unwrap();
    assert!(refusal(&folder, "train --data bare.csv --target low").contains("--header"));
    let trained = json(&folder, "train --data bare.csv --header false --target 2 -o net.toml");
    assert_eq!(trained["results"][0]["training"]["rows"], 4);
    let answers = json(&folder, "predict net.toml --data bare.csv --header false");
    assert!(
        answers["scores"][0]["theory"]["rows"] == 4 && answers["results"][0]["theory"] == "low",
        "{answers}"
    );
}

#[test]
fn probabilities_are_the_softmax_of_the_outputs() {
    let folder = folder();
    // The outputs are x/2 and 0.25, and a missing x is the scenario's own 0.5.
    let net = r#"
        model = "gelenbe"
        parameters = { x = 0.5 }
        neurons = [{ name = "a", rate = 2, excitation = "x" }, { name = "b", rate = 4, excitation = 1 }]
        outputs = [{ name = "size=10", value = "q(a)" }, { name = "size=2", value = "q(b)" }]
    "#;
    std::fs::write(folder.path().join("net.toml"), net).unwrap();
    std::fs::write(folder.path().join("new.csv"), "x,size\n0.58,10\n0.1,NA\n?,3\n2.5,10\n").unwrap();
    let answers = json(&folder, "predict net.toml --data new.csv --probabilities");
    let rows = answers["results"].as_array().unwrap();
    // The last row saturates `a`, so its q is 1.
    for (row, lead) in rows.iter().zip([0.04_f64, -0.2, 0.0, 0.75]) {
        let [p, other] = ["p(size=10)", "p(size=2)"].map(|key| row[key].as_f64().unwrap());
        assert!(
            (p - 1.0 / (1.0 + (-lead / 0.04).exp())).abs() < 1e-12 && (p + other - 1.0).abs() < 1e-15,
            "{row}"
        );
    }
    assert!(rows[0]["theory"] == 10 && rows[1]["theory"] == 2 && rows[1]["actual"].is_null(), "{answers}");
    assert!(rows[2]["actual"] == 3 && rows[2]["note"] == "x is missing", "{answers}");
    assert!(answers["notes"][0].as_str().unwrap().starts_with("1 missing cell "), "{answers}");
}

#[test]
fn a_trained_net_validates_as_spikes() {
    let folder = folder();
    json(&folder, "train --data data.csv --target area --ignore id --hidden 6 -o net.toml");
    assert_eq!(
        json(&folder, "validate net.toml --set height=12 --seed 1 --precision 0.02")["verdict"],
        "agree"
    );
}
