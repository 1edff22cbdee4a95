//! `compare`: each design keeps its own law, their noise cancels, and no interval claims more than was seen.

#[path = "../../benches/support/pairs.rs"]
mod pairs;

use crate::support::{bundled, row, scenario, seeded, spikewalk};
use pairs::{PAIRS, half_width};
use spikewalk::{Engine, Instance, Mark, Mode, Outcome, Quantity, Render, Report, Settings, Study, compare};

fn gelenbe(body: &str) -> Instance {
    scenario(&format!("model = 'gelenbe'\n{body}")).build(&[]).unwrap()
}

fn pair(name: &str, x: f64) -> [Instance; 2] {
    PAIRS.iter().find(|pair| pair.name == name).unwrap().designs(x)
}

/// Holds each row against its true value, if it has one. 2.3 half-widths are 4.5 standard errors.
fn assert_near(outcome: &Outcome, truth: &[Option<f64>], what: &str) {
    assert!(truth.iter().any(Option::is_some), "{what} has no exact theory");
    for (row, truth) in outcome.results.iter().zip(truth).filter_map(|(row, &truth)| Some((row, truth?))) {
        let gap = (row.estimate.unwrap() - truth).abs();
        assert!(gap <= 2.3 * half_width(row) + 1e-9, "{what}: {row:?} against {truth}");
    }
}

#[test]
fn a_large_change_has_the_exact_difference_on_every_engine() {
    for pair in &PAIRS {
        let designs = pair.designs(1.3);
        let is_gelenbe = !pair.name.starts_with("Eisman");
        for engine in if is_gelenbe { vec![Engine::Queue, Engine::Uniform] } else { vec![Engine::Auto] } {
            let settings = Settings { engine: Some(engine), precision: Some(0.004), ..seeded(1) };
            let outcome = compare(&designs[0], &designs[1], &settings).unwrap().outcome;
            let run = outcome.run.simulated.as_ref().unwrap();
            assert!(run.settled && run.half_width <= 0.004, "{}: {:?}", pair.name, outcome.notes);
            assert_near(&outcome, &pairs::truth(&designs), pair.name);
        }
    }
}

#[test]
fn a_small_change_needs_25_times_fewer_events_than_two_runs() {
    for name in ["jackson, cpu rate", "jackson, arrivals", "gamma firing, its rate", "gamma firing, arrivals"]
    {
        let designs = pair(name, 1.01);
        let outcomes = pairs::repeat(&designs, &Settings::default(), 1);
        assert_eq!(outcomes[0].run.simulated.as_ref().unwrap().precision, 0.0005);
        assert_near(&outcomes[0], &pairs::truth(&designs), name);
        let gains = pairs::gains(&designs, &outcomes);
        assert!(gains.iter().all(|&gain| gain >= 25.0), "{name}: {gains:?}");
    }
}

#[test]
fn the_intervals_cover_and_still_do_when_the_designs_hardly_ever_part() {
    // A budget leaves no steps to wait for partings, of which these runs see about none, three and a thousand.
    for (x, least, most) in [(1.000_001, 0.99, 1.0), (1.000_2, 0.93, 1.0), (1.1, 0.91, 0.985)] {
        let designs = pair("mutual inhibition", x);
        let settings = Settings { time: Some(2000.0), ..Settings::default() };
        let outcomes = pairs::repeat(&designs, &settings, 100);
        let [hits, all] = pairs::coverage(&outcomes, &pairs::truth(&designs), |_| true);
        assert_eq!(all, 600, "every interval has a width");
        assert!((least..=most).contains(&(hits as f64 / all as f64)), "{hits} of {all} at {x}");
    }
}

#[test]
fn a_slight_shift_of_every_event_does_not_hide_the_rare_losses_that_it_turns() {
    // Every batch differs a little, while about one arrival in the whole run is lost in only one design.
    let designs = pair("fixed firing, a capacity", 1.000_05);
    let outcomes = pairs::repeat(&designs, &Settings { time: Some(3000.0), ..Settings::default() }, 60);
    let [hits, all] = pairs::coverage(&outcomes, &pairs::truth(&designs), |_| true);
    assert!(hits as f64 >= 0.93 * all as f64 && all == 180, "{hits} of {all}");
}

#[test]
fn a_difference_too_rare_to_show_keeps_an_interval_around_it() {
    let [first, second] = [40, 41].map(|capacity| {
        gelenbe(&format!("neurons = [{{ name = 'a', rate = 2, excitation = 1, capacity = {capacity} }}]"))
    });
    let outcome = compare(&first, &second, &Settings { budget: Some(1e7), ..seeded(1) }).unwrap().outcome;
    let q = row(&outcome, "a", Quantity::Q);
    assert!(q.estimate == Some(0.0) && q.high.unwrap() > 0.5_f64.powi(43) && q.high.unwrap() < 5e-4);
    assert!(outcome.notes.iter().any(|note| note.contains("too rare to have shown")), "{:?}", outcome.notes);
}

#[test]
fn what_no_change_can_reach_is_exactly_0() {
    let tandem = |rate: f64| {
        gelenbe(&format!(
            "neurons = [{{ name = 'a', rate = 2, excitation = 1 }}, {{ name = 'b', rate = {rate} }}]
             synapses = [{{ from = 'a', to = 'b', excite = 1 }}]
             outputs = [{{ name = 'wait', value = 'potential(a) / firing_rate(a)' }}, {{ name = 'cost', value = '{rate} + 0 * q(a)' }}]"
        ))
    };
    let exactly = |outcome: &Outcome, name, quantity, value| {
        let found = row(outcome, name, quantity);
        assert_eq!([found.estimate, found.low, found.high], [Some(value); 3], "{found:?}");
    };
    let outcome = compare(&tandem(2.0), &tandem(2.5), &Settings { precision: Some(0.01), ..seeded(1) })
        .unwrap()
        .outcome;
    exactly(&outcome, "a", Quantity::Potential, 0.0);
    exactly(&outcome, "wait", Quantity::Value, 0.0);
    exactly(&outcome, "cost", Quantity::Value, 0.5);
    assert!(half_width(row(&outcome, "b", Quantity::Q)) > 0.0 && outcome.notes.is_empty());

    let same = compare(&tandem(2.0), &tandem(2.0), &seeded(1)).unwrap().outcome;
    exactly(&same, "b", Quantity::Q, 0.0);
    assert!(same.notes[0].contains("the two nets are the same"));
}

#[test]
fn designs_are_matched_by_name() {
    // The second sends half of the units to a neuron that the first lacks, and lists its neurons in another order.
    let first = gelenbe(
        "neurons = [{ name = 'in', rate = 3, excitation = 1 }, { name = 'disk', rate = 2 }]
         synapses = [{ from = 'in', to = 'disk', excite = 1 }]
         outputs = [{ name = 'jobs', value = 'potential(disk)' }, { name = 'old', value = 'q(in)' }]",
    );
    let second = gelenbe(
        "neurons = [{ name = 'spare', rate = 2 }, { name = 'disk', rate = 2 }, { name = 'in', rate = 3, excitation = 1 }]
         synapses = [{ from = 'in', to = 'spare', excite = 0.5 }, { from = 'in', to = 'disk', excite = 0.5 }]
         outputs = [{ name = 'jobs', value = 'potential(disk) + potential(spare)' }]",
    );
    let settings = Settings { precision: Some(0.004), ..seeded(1) };
    let found = compare(&first, &second, &settings).unwrap();
    let truth = [0.0, 0.0, 0.0, -0.25, 1.0 / 3.0 - 1.0, -0.5, 2.0 / 3.0 - 1.0];
    assert_eq!(found.outcome.results.len(), truth.len());
    assert_near(&found.outcome, &truth.map(Some), "a second disk");
    assert!(found.outcome.notes[0].contains("\"old\", which only the first"));
    assert!(found.outcome.notes[1].contains("\"spare\", which only the second"));
    let names: Vec<_> = Report::of_comparison(&found).figures().iter().map(|it| it.name.clone()).collect();
    assert_eq!(names, ["q", "potential", "firing_rate", "value"]);

    let stranger = gelenbe("neurons = [{ name = 'other', rate = 1 }]");
    assert!(compare(&first, &stranger, &settings).unwrap_err().to_string().contains("nothing to subtract"));
    let [eisman, _] = pair("Eisman, memory 16", 1.0);
    assert!(compare(&first, &eisman, &settings).unwrap_err().to_string().contains("same model"));
}

/// Designs with the clocks and signals that no theory covers, against a run of each alone on the usual engines.
#[test]
fn each_design_keeps_the_law_that_it_has_alone() {
    let net = |[a, b, delay]: [&str; 3]| {
        gelenbe(&format!(
            "neurons = [{{ name = 'a', {a} }}, {{ name = 'b', {b} }}]
             synapses = [{{ from = 'a', to = 'b', excite = 0.7, delay = {delay} }}, {{ from = 'b', to = 'a', inhibit = 0.6 }}]
             outputs = [{{ name = 'high', value = 'tail(b, 2)' }}]"
        ))
    };
    let designs = [
        ["rate = 2, excitation = 1", "rate = 1.5", "0"],
        [
            "rate = 1, excitation = 1.6, servers = 2, capacity = 6, batch = 2, removes = 'random', firing_intervals = 'weibull(shape = 2)'",
            "rate = 'sine(mean = 2, amplitude = 1.5, period = 5)', excitation = 0.3, excitation_intervals = 'uniform(spread = 0.8)'",
            "'uniform(low = 0.5, high = 2)'",
        ],
        [
            "rate = 2, excitation = 'steps(0: 2, 1: 0.2, period = 4)', removes = 'oldest', firing_intervals = 'gamma(shape = 0.6)'",
            "rate = 'switching(3: 0.5, 2: 4)', inhibition = 0.2, batch = 'all'",
            "1",
        ],
        // Every duration is a multiple of 0.1, so the order of simultaneous events decides the loss.
        [
            "rate = '10/3', excitation = 5, capacity = 2, firing_intervals = 'fixed', excitation_intervals = 'fixed'",
            "rate = 2.5, capacity = 2, firing_intervals = 'fixed'",
            "0.1",
        ],
    ]
    .map(net);
    let quantities =
        [Quantity::Q, Quantity::Potential, Quantity::FiringRate, Quantity::RemovalRate, Quantity::Loss];
    let settings = Settings { time: Some(2e4), quantities: Some(quantities.into()), ..seeded(1) };
    assert_like_two_runs(&designs, &settings);
}

#[test]
fn so_does_each_eisman_design_whatever_its_clock_memory_and_blocks() {
    let net = |(top, block): (&str, &str)| {
        let text = format!(
            "model = 'eisman'\n{top}
             inputs = [{{ name = 'x', frequency = 0.7 }}, {{ name = 'y', frequency = 0.2 }}]
             neurons = [{{ name = 'a', threshold = 1 {block} }}, {{ name = 'b', threshold = 1 {block} }}, {{ name = 'c', threshold = 2 }}]
             axons = [{{ from = 'x', to = 'a', weight = 1 }}, {{ from = 'c', to = 'a', weight = -1 }}, {{ from = 'x', to = 'b', weight = 1 }},
                      {{ from = 'y', to = 'b', weight = 1 }}, {{ from = 'a', to = 'c', weight = 1 }}, {{ from = 'b', to = 'c', weight = 1 }}]"
        );
        scenario(&text).build(&[]).unwrap()
    };
    let together = "memory = 1\nupdate = 'synchronous'";
    let designs =
        [("memory = 1", ""), (together, ""), (together, ", block = 'ab'"), ("memory = 8", ", block = 'ab'")];
    assert_like_two_runs(&designs.map(net), &Settings { time: Some(2e4), ..seeded(1) });
}

/// Compares each design with the next, round in a circle, and holds the result against a run of each alone.
fn assert_like_two_runs(designs: &[Instance], settings: &Settings) {
    let run = |design| spikewalk::run(design, &Settings { seed: Some(2), ..settings.clone() }).unwrap();
    let alone: Vec<_> = designs.iter().map(run).collect();
    for (first, second) in (0..designs.len()).map(|first| (first, (first + 1) % designs.len())) {
        let outcome = compare(&designs[first], &designs[second], settings).unwrap().outcome;
        for (at, found) in outcome.results.iter().enumerate() {
            let [a, b] = [first, second].map(|design| alone[design].results.row(at));
            let gap = found.estimate.unwrap() - (b.estimate.unwrap() - a.estimate.unwrap());
            let noise = half_width(found).hypot(half_width(a)).hypot(half_width(b));
            assert!(gap.abs() <= 2.3 * noise, "{second} less {first}: {found:?} against {b:?} less {a:?}");
        }
    }
}

#[test]
fn replayed_arrivals_and_triggers_keep_their_laws_too() {
    let replay = |(rate, times): (f64, [f64; 2])| {
        gelenbe(&format!(
            "neurons = [{{ name = 'a', rate = {rate}, inhibition = 0.5, initial = 2 }}, {{ name = 'b', rate = 1 }}]
             triggers = [{{ from = 'a', to = 'b', probability = 0.6 }}]
             arrivals = [{{ to = 'a', time = {} }}, {{ to = 'a', time = {} }}]",
            times[0], times[1]
        ))
    };
    let designs = [(1.0, [0.5, 3.0]), (1.5, [1.0, 3.0])].map(replay);
    assert_like_two_runs(&designs, &Settings { replicas: Some(2000), ..seeded(1) });
}

#[test]
fn a_transient_has_the_exact_differences_too() {
    for name in ["M/M/3/10", "Eisman, memory 16"] {
        let designs = pair(name, 1.1);
        let settings = Settings { at: Some("0.5,2,8".parse().unwrap()), precision: Some(0.005), ..seeded(1) };
        let solve = |design| Study::new(Mode::Solve, &settings).execute(design, Default::default()).unwrap();
        let [first, second] = designs.each_ref().map(solve);
        let rows = first.results.iter().zip(second.results.iter());
        let truth: Vec<_> = rows.map(|(a, b)| Some(b.theory? - a.theory?)).collect();
        let outcome = compare(&designs[0], &designs[1], &settings).unwrap().outcome;
        assert!(outcome.run.simulated.as_ref().unwrap().half_width <= 0.005);
        assert_near(&outcome, &truth, name);
    }
}

#[test]
fn a_design_that_saturates_has_no_difference_of_potential() {
    let [first, second] = pair("M/M/1 at q = 0.9", 0.5);
    let outcome = compare(&first, &second, &Settings { precision: Some(0.01), ..seeded(1) }).unwrap().outcome;
    assert_eq!(row(&outcome, "a", Quantity::Potential).note, Some(Mark::Saturated));
    assert_near(&outcome, &[Some(0.1), None, Some(-0.4)], "saturation");
    assert!(outcome.notes[0].starts_with("in the second design"), "{:?}", outcome.notes);
}

#[test]
fn the_rows_do_not_depend_on_the_threads() {
    for name in ["a tandem with delays", "Eisman, memory auto"] {
        let [first, second] = pair(name, 1.05);
        let [one, two] = [1, 2].map(|threads| {
            let (settings, mut rows) =
                (Settings { threads: Some(threads), precision: Some(0.001), ..seeded(3) }, Vec::new());
            compare(&first, &second, &settings).unwrap().csv(&mut rows).unwrap();
            rows
        });
        assert_eq!(one, two);
    }
}

#[test]
fn the_command_takes_a_change_or_a_second_scenario() {
    let (folder, net) = (tempfile::tempdir().unwrap(), bundled("single-neuron"));
    let faster = std::fs::read_to_string(&net).unwrap().replace("drive = 1.0", "drive = 1.02");
    std::fs::write(folder.path().join("faster.toml"), faster).unwrap();
    let run =
        |arguments: &[&str]| spikewalk(&folder, &[&["compare", &net], arguments].concat()).output().unwrap();
    let json = |arguments: &[&str]| -> serde_json::Value {
        serde_json::from_slice(&run(&[arguments, &["--seed", "1", "--format", "json"]].concat()).stdout)
            .unwrap()
    };
    let (changed, other) =
        (json(&["--change", "drive=1.02"]), json(&["faster.toml", "--report", "page.html"]));
    assert_eq!(changed["results"], other["results"]);
    assert_eq!(changed["changes"], serde_json::json!([{ "name": "drive", "first": 1.0, "second": 1.02 }]));
    assert!((changed["results"][0]["estimate"].as_f64().unwrap() - 0.01).abs() < 0.0012);
    assert!(std::fs::read_to_string(folder.path().join("page.html")).unwrap().contains("no difference"));

    let mistakes: [(&[&str], _); 3] = [
        (&[], "only one design"),
        (&["--change", "driv=2"], "drive"),
        (&["faster.toml", "--output", "faster.toml", "--format", "csv"], "faster.toml"),
    ];
    for (arguments, cause) in mistakes {
        let output = run(arguments);
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}
