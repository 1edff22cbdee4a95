//! Sweeps: their points, their table and their verdict, however the work is divided.

use crate::support::{scenario, seeded, spikewalk};
use spikewalk::{
    Control, Error, Format, Mode, Quantity, Render, Scenario, Settings, Sweep, SweepOptions, SweepOutcome,
    Verdict, sweep_job,
};
use std::fs;

/// One neuron, whose q is drive / rate while that is below 1.
pub(crate) const NEURON: &str = r#"
    model = "gelenbe"
    parameters = { drive = 0.5, rate = 1, low = 0 }
    neurons = [{ name = "a", rate = "rate", excitation = "drive", inhibition = "low" }]
"#;

fn options(mode: Mode, axes: &[&str]) -> SweepOptions {
    SweepOptions {
        mode,
        vary: axes.iter().map(|axis| axis.parse().unwrap()).collect(),
        ..SweepOptions::default()
    }
}

fn sweep(text: &str, settings: &Settings, options: &SweepOptions) -> Result<SweepOutcome, Error> {
    Sweep::new(&scenario(text), &[], settings, options)?.collect(Control::default())
}

fn rendered(outcome: &SweepOutcome, format: Format) -> String {
    let mut bytes = Vec::new();
    outcome.render(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn short(seed: u64) -> Settings {
    Settings { time: Some(200.0), warmup: Some(20.0), replicas: Some(3), ..seeded(seed) }
}

#[test]
fn each_row_of_a_table_is_taken_at_each_point_of_the_grid() {
    let text = format!(
        "{NEURON}points = [{{ drive = 0.25 }}, {{ drive = '1/2' }}]\nsweep = {{ rate = '1:4:3:log', low = [7, 8] }}"
    );
    let outcome = sweep(&text, &Settings::default(), &options(Mode::Solve, &["low=0,1"])).unwrap();
    let mut points = outcome.points.iter();
    for drive in [0.25, 0.5] {
        for rate in [1.0, 2.0, 4.0] {
            for low in [0.0, 1.0] {
                let point = points.next().unwrap();
                assert_eq!(point.values, [drive, rate, low]);
                assert!((point.rows().next().unwrap().theory.unwrap() - drive / (rate + low)).abs() < 1e-12);
            }
        }
    }
    assert!(points.next().is_none());
    // The parameter `low` is named like a column of results.
    let header = "drive,rate,parameter.low,name,quantity,theory,estimate,low,high,note,verdict,remark";
    assert_eq!(outcome.header().join(","), header);
}

#[test]
fn a_bad_point_is_marked_and_the_sweep_goes_on() {
    let outcome = sweep(NEURON, &seeded(1), &options(Mode::Validate, &["drive=-1,0.5,2"])).unwrap();
    let words: Vec<_> = outcome.points.iter().filter_map(|point| point.word()).collect();
    assert_eq!(words, ["invalid", "agree", "agree"]);
    assert_eq!((outcome.summary.verdict, outcome.summary.counts.saturated), (Some(Verdict::Inconclusive), 1));
    let csv = rendered(&outcome, Format::Csv);
    assert!(
        csv.contains("\n-1.0,,,,,,,,invalid,") && csv.contains("2.0,a,potential,,,,,saturated,agree"),
        "{csv}"
    );
}

#[test]
fn many_true_points_agree_and_one_false_one_decides() {
    // With each tested on its own, 400 points would raise about two false alarms.
    let settings = Settings { precision: Some(0.05), ..seeded(1) };
    let outcome = sweep(NEURON, &settings, &options(Mode::Validate, &["drive=0.1:0.4:400"])).unwrap();
    assert_eq!(outcome.summary.verdict, Some(Verdict::Agree), "{:?}", outcome.summary.remarks());
    let q = outcome.points.iter().flat_map(|point| point.rows().map(|row| (point.values[0], row)));
    let covered = q
        .filter(|(drive, row)| row.quantity == Quantity::Q && (row.low..=row.high).contains(&Some(*drive)))
        .count();
    // The points have streams of their own, so their 95% intervals miss independently.
    assert!((360..400).contains(&covered), "{covered}");

    // The product form is wrong for a neuron whose firing intervals are far from exponential.
    let text = NEURON.replace("inhibition = \"low\"", "inhibition = 1, firing_intervals = 'gamma(10^low)'");
    let outcome = sweep(&text, &seeded(1), &options(Mode::Validate, &["low=0,2"])).unwrap();
    assert_ne!(outcome.points[0].verdict, Some(Verdict::Disagree));
    assert_eq!(
        (outcome.points[1].verdict, outcome.summary.verdict),
        (Some(Verdict::Disagree), Some(Verdict::Disagree))
    );
}

#[test]
fn threads_shards_and_jobs_give_the_same_rows() {
    let (net, options) = (scenario(NEURON), options(Mode::Validate, &["drive=-0.1:1.2:14", "rate=1,3"]));
    let plan = |threads, shard: Option<String>| {
        let options = SweepOptions { shard: shard.map(|shard| shard.parse().unwrap()), ..options.clone() };
        Sweep::new(&net, &[], &Settings { threads: Some(threads), ..short(5) }, &options).unwrap()
    };
    let whole = plan(1, None).collect(Control::default()).unwrap();
    for threads in [2, 7] {
        let mut streamed = Vec::new();
        plan(threads, None).stream(Format::Csv, &mut streamed, Control::default(), |_| {}).unwrap();
        assert_eq!(String::from_utf8(streamed).unwrap(), rendered(&whole, Format::Csv));
    }
    for parts in [3, 30] {
        let shard =
            |part| plan(2, Some(format!("{part}/{parts}"))).collect(Control::default()).unwrap().points;
        assert_eq!((1..=parts).flat_map(shard).collect::<Vec<_>>(), whole.points);
    }

    let (sweep, worker) = (plan(2, None), Scenario::unpack(&net.pack()).unwrap());
    let results = [20..99, 0..9, 5..20]
        .map(|range| sweep_job(&worker, &sweep.job(range), Some(2), Control::default()).unwrap());
    let merged = sweep.merge(&results).unwrap();
    assert_eq!((&merged.points, merged.summary.remarks()), (&whole.points, whole.summary.remarks()));
    assert!(sweep.merge(&results[..2]).unwrap().summary.interrupted);
    assert!(Sweep::new(&net, &[], &short(6), &options).unwrap().merge(&results).is_err());
}

#[test]
fn streamed_json_is_the_outcome() {
    let (net, settings) =
        (scenario(NEURON), Settings { at: Some("1,2".parse().unwrap()), replicas: Some(10), ..seeded(1) });
    let sweep = Sweep::new(&net, &[], &settings, &options(Mode::Run, &["drive=-1,0.5"])).unwrap();
    let mut streamed = Vec::new();
    sweep.stream(Format::Json, &mut streamed, Control::default(), |_| {}).unwrap();
    let kept = rendered(&sweep.collect(Control::default()).unwrap(), Format::Json);
    let [streamed, kept] = [&streamed, kept.as_bytes()].map(|json| {
        let mut value: serde_json::Value = serde_json::from_slice(json).unwrap();
        value["timing"].take();
        value
    });
    assert_eq!(streamed, kept);
    assert_eq!(
        (&streamed["results"][4]["time"], &streamed["results"][4]["drive"]),
        (&2.0.into(), &0.5.into())
    );
}

#[test]
fn a_sweep_that_cannot_work_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("net.toml"), NEURON).unwrap();
    fs::write(folder.path().join("points.csv"), "Drive\n0.5\n").unwrap();
    for (arguments, cause) in [
        ("", "nothing to sweep"),
        ("--vary drve=1,2", "did you mean `drive`"),
        ("--vary drive=1,2 --set rat=1", "did you mean `rate`"),
        ("--vary drive=1,2 --set drive=1", "two places"),
        ("--vary drive=1,2 --points points.csv", "two places"),
        ("--vary drive=0:1:1e6 --vary rate=1:2:1e6", "more than 100000000 points"),
        ("--vary drive=0:1:5:log", "above 0"),
        ("--vary drive=1,2 --shard 0/2", "from 1 to N"),
        ("--vary drive=1,2 --time 0", "`time` must be"),
        ("--vary drive=-1,-2", "no point is valid"),
        ("--points points.csv --output points.csv", "is an input"),
        ("--points points.csv --output nowhere/out.csv", "cannot write"),
    ] {
        let arguments: Vec<_> =
            ["sweep", "net.toml"].into_iter().chain(arguments.split_whitespace()).collect();
        let output = spikewalk(&folder, &arguments).assert().code(2).get_output().clone();
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}
