//! What training learns, and what it refuses.

use super::*;
use rand::RngExt;
use spikewalk_analytic::gelenbe::product_form;
use spikewalk_model::{Network, Quantity};
use spikewalk_scenario::Columns;

const INPUTS: &str = r#"
    model = "gelenbe"
    parameters = { x = 0.5, z = 0.5 }
    outputs = [{ name = "y", value = "q(c)" }]
"#;

fn scenario(text: &str) -> Scenario {
    Scenario::parse(text, ".").unwrap_or_else(|error| panic!("{error}"))
}

fn table(text: &str) -> Table {
    Table::parse("data.csv", text, Columns::default()).unwrap()
}

fn learning(target: &str) -> Options {
    Options { target: vec![target.into()], ..Options::default() }
}

fn trained(scenario: Option<&Scenario>, data: &Table, options: &Options) -> Trained {
    train(scenario, data, None, options, &|_| true).unwrap_or_else(|error| panic!("{error}"))
}

/// The first output of a scenario, and its highest load, by the ordinary route.
fn answer(scenario: &Scenario, overrides: &[(String, f64)]) -> (f64, f64) {
    let instance = scenario.build(overrides).unwrap();
    let Network::Gelenbe(net) = &instance.network else { panic!("a Gelenbe net") };
    let neurons = product_form(net).unwrap().neurons;
    let value = instance.outputs[0].value(|at| match (at.quantity, at.neuron as usize) {
        (Quantity::Potential, i) => Some(net.neurons()[i].polarity.sign() * neurons[i].potential?),
        (Quantity::FiringRate, i) => Some(neurons[i].firing_rate),
        (_, i) => Some(neurons[i].q),
    });
    (value.unwrap(), neurons.iter().map(|neuron| neuron.load).fold(0.0, f64::max))
}

fn at(x: f64, z: f64) -> [(String, f64); 2] {
    [("x".into(), x), ("z".into(), z)]
}

/// Random points of the unit square, with a column `y`.
fn square(rows: usize, y: impl Fn(f64, f64) -> String) -> Table {
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    let points = (0..rows).map(|_| (rng.random(), rng.random()));
    table(&points.fold("x,z,y\n".into(), |text: String, (x, z)| text + &format!("{x},{z},{}\n", y(x, z))))
}

/// A bipolar, recurrent net with a population, a rule, delays, a batch, a trigger and every reading.
fn eventful() -> Scenario {
    scenario(
        r#"
        model = "gelenbe"
        parameters = { x = 0.5, z = 0.5 }
        defaults = { rate = 1.5, inhibition = 0.1 }
        neurons = [{ name = "a", excitation = "2 * x", batch = 2 }, { name = "b", inhibition = "z", polarity = "negative" }]
        populations = [{ name = "p", size = 2, excitation = 0.2 }]
        synapses = [{ from = "b", to = "a", excite = 0.3, delay = "gamma(mean = 2, shape = 3)" }, { from = "a", to = "b", excite = 0 }]
        connections = [
            { from = "a", to = "p", rule = "all_to_all", excite = 0.5, delay = "uniform(low = 1, high = 2)" },
            { from = "p", to = "b", rule = "all_to_all", inhibit = 0.4 },
        ]
        triggers = [{ from = "a", to = "p[0]", probability = 0.3 }]
        outputs = [{ name = "y", value = "potential(b) * q(p[0]) + x * firing_rate(p[1])" }]
        "#,
    )
}

#[test]
fn the_gradient_of_the_loss_matches_finite_differences() {
    let (options, rng) = (learning("y"), &mut ChaCha8Rng::seed_from_u64(1));
    let (numbers, classes) = (square(12, |x, z| (x * z).to_string()), square(12, |x, z| (x > z).to_string()));
    let rows: Vec<_> = (0..12).collect();
    let layered = layers::layered(&classes, &rows, &options, rng, &mut Vec::new()).unwrap();
    for (scenario, data) in [(eventful(), numbers), (Scenario::from_document(layered).unwrap(), classes)] {
        let (schema, wiring) = (
            Schema::for_training(&scenario, &data, &options, None).unwrap(),
            Wiring::new(&scenario).unwrap().0,
        );
        let samples = Samples::read(&scenario, &schema, &wiring, &data, &rows, &|| true).unwrap();
        let (objective, weights) = (Loss::new(&wiring, &schema, &samples, 0.5).prepare(), wiring.random(rng));
        for (index, exact) in objective.evaluate(&weights, &|| true).unwrap().gradient.into_iter().enumerate()
        {
            let at = |step: f64| {
                let mut moved = weights.clone();
                moved[index] += step;
                objective.evaluate(&moved, &|| true).unwrap().loss
            };
            let numeric = (at(1e-6) - at(-1e-6)) / 2e-6;
            assert!(
                (exact - numeric).abs() < 1e-6 * (1.0 + exact.abs()),
                "weight {index}: {exact} {numeric}"
            );
        }
    }
}

#[test]
fn four_neurons_relearn_a_teacher_of_three() {
    let teacher = scenario(&format!(
        r#"{INPUTS}
        neurons = [{{ name = "a", rate = 2, excitation = "x" }}, {{ name = "b", rate = 1.5, excitation = "z" }}, {{ name = "c", rate = 0.8 }}]
        synapses = [
            {{ from = "a", to = "c", excite = 0.6 }}, {{ from = "a", to = "b", inhibit = 0.3 }},
            {{ from = "b", to = "c", excite = 0.2, inhibit = 0.7 }}, {{ from = "c", to = "a", inhibit = 0.5 }},
        ]"#
    ));
    let names = ["a", "b", "c", "d"];
    let pairs =
        names.iter().flat_map(|from| names.iter().filter(move |to| *to != from).map(move |to| (from, to)));
    let synapses: String =
        pairs.map(|(a, b)| format!("{{ from = '{a}', to = '{b}', excite = 0.1, inhibit = 0.1 }},")).collect();
    let student = scenario(&format!(
        r#"{INPUTS}
        defaults = {{ rate = 1 }}
        neurons = [{{ name = "a", excitation = "x" }}, {{ name = "b", excitation = "z" }}, {{ name = "c" }}, {{ name = "d" }}]
        synapses = [{synapses}]"#
    ));
    let data = square(50, |x, z| answer(&teacher, &at(x, z)).0.to_string());
    let held_out = trained(Some(&student), &data, &Options { starts: Some(1), ..Options::default() })
        .targets
        .remove(0)
        .held_out;
    assert!(
        held_out.as_ref().is_some_and(|score| score.rows == 10 && score.rms_error < Some(2e-3)),
        "{held_out:?}"
    );
}

#[test]
fn exclusive_or_is_learnt_from_any_seed() {
    let data = table("x,z,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n");
    for seed in 0..5 {
        let net = trained(None, &data, &Options { seed: Some(seed), ..learning("y") });
        let written = scenario(&net.document.to_toml());
        for (x, z) in [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)] {
            let (y, load) = answer(&written, &at(x, z));
            assert!((y - f64::from(x != z)).abs() < 0.01 && load <= 0.9, "seed {seed}: {y} at load {load}");
        }
    }
}

#[test]
fn the_written_scenario_is_the_net_that_was_scored() {
    let options =
        Options { max_load: Some(0.6), iterations: Some(40), starts: Some(1), ..Options::default() };
    let net = trained(Some(&eventful()), &table("x,z,y\n1,0.9,-3\n"), &options);
    let text = net.document.to_toml();
    let (y, load) = answer(&scenario(&text), &at(1.0, 0.9));
    assert!(
        (y - net.targets[0].training.points[0][1]).abs() < 1e-12 && load <= 0.6 && load > 0.55,
        "{y} {load}"
    );
    assert!(
        text.contains("gamma(mean = 2.0, shape = 3.0)") && text.matches("[[synapses]]").count() == 6,
        "{text}"
    );
}

#[test]
fn threads_change_nothing() {
    let (data, options) =
        (square(2600, |x, z| (x * z).to_string()), Options { iterations: Some(6), ..learning("y") });
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| trained(None, &data, &options).document.to_toml())
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn any_column_name_and_label_will_do() {
    let data =
        table("size (cm),size_cm,pi,blood type,unit,is it?\n1,4,3,A+,m,no\n2,5,1,A-,m,yes\n3,4,2,A+,m,no\n");
    let net = trained(None, &data, &learning("is it?"));
    assert_eq!((net.targets[0].training.accuracy, net.notes.len()), (Some(1.0), 1));
    let written = scenario(&net.document.to_toml());
    let schema = Schema::new(&written, &[]).unwrap();
    let strange = table("size (cm),size_cm,pi,blood type\n2,4,2,A-\n-1e9,4,2,A+\n2,4,2,B\n");
    let rows = [0, 1, 2].map(|row| schema.overrides(&strange, row).unwrap());
    assert_eq!(
        rows.each_ref().map(|row| schema.unfamiliar(row)),
        [None, Some("size (cm)"), Some("blood type")]
    );
    assert!(rows.iter().all(|row| written.build(row).is_ok()));
}

#[test]
fn every_kind_of_delay_survives_training() {
    let laws = [
        "2",
        "exponential(2)",
        "uniform(low = 1, high = 3)",
        "lognormal(mean = 2, sigma = 0.5)",
        "weibull(mean = 2, shape = 3)",
    ];
    let synapses: String =
        laws.map(|law| format!("{{ from = 'a', to = 'c', excite = 0.1, delay = '{law}' }},")).concat();
    let before = scenario(&format!(
        "{INPUTS}neurons = [{{ name = 'a', rate = 2, excitation = 'x' }}, {{ name = 'c', rate = 1 }}]
        synapses = [{synapses}]"
    ));
    let after = scenario(&trained(Some(&before), &table("x,y\n1,0.3\n"), &learning("y")).document.to_toml());
    let delays = |net| Wiring::new(net).unwrap().0.pairs.iter().map(|pair| pair.delay).collect::<Vec<_>>();
    assert!(delays(&before).len() == laws.len() && delays(&before) == delays(&after));
}

#[test]
fn a_column_that_looks_mistaken_gets_a_note() {
    let mut text = String::from("id,blank,spike,kind,reading,sound,y\n");
    for row in 0..30 {
        let spike = if row == 3 { 9999 } else { row % 7 };
        let (kind, reading) = (["big", "small", "Small"][row % 3], ["NA", "NA", "4.5"][row % 3]);
        text += &format!("{row},,{spike},{kind},{reading},{},{}\n", row * row, row % 4);
    }
    let options = Options { holdout: Some(0.0), iterations: Some(1), ..learning("y") };
    let notes = trained(None, &table(&text), &options).notes;
    let expected =
        ["counts the rows", "is constant", "outliers", "\"Small\" and \"small\"", "mixes", "`--classes`"];
    assert_eq!(notes.len(), expected.len(), "{notes:?}");
    assert!(notes.iter().zip(expected).all(|(note, words)| note.contains(words)), "{notes:?}");
}

#[test]
fn faults_name_their_place() {
    let student = eventful();
    let cases = [
        (None, "x,y\n1,2\n,3\n4,5\n", "data.csv:3:1"),
        (None, "x,y\n1,2\n2,3\n4 kg,5\n", "data.csv:4:1"),
        (None, "x,why\n1,2\n", "no column `y`"),
        (None, "x,y\n1,2\n1,3\n", "no column is left"),
        (None, "x,y\n", "no row is left"),
        (Some(&student), "x,z,y\n1,1,1\n-1,1,1\n", "data.csv:3"),
        (Some(&student), "u,y\n1,1\n", "is an input"),
    ];
    for (scenario, data, expected) in cases {
        let error = train(scenario, &table(data), None, &learning("y"), &|_| true).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    let stopped = train(None, &table("x,y\n1,2\n2,3\n"), None, &learning("y"), &|done| done == 0.0);
    assert!(matches!(stopped, Err(Error::Interrupted)));
}
