//! The calibration on chosen nets, each repeated over many seeds.

use crate::nets;
use crate::trial::{self, FAR, Tally};
use spikewalk::{Instance, Quantity, Scenario, Settings, Verdict, examples};

enum Net {
    Generated(&'static str),
    /// A bundled scenario, with values for its parameters.
    Example(&'static str, &'static [(&'static str, f64)]),
    Text(&'static str),
}

impl Net {
    fn instance(&self) -> Instance {
        let build = |text: &str, values: &[(&str, f64)]| {
            let values: Vec<_> = values.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
            Scenario::parse(text, ".")
                .and_then(|scenario| scenario.build(&values))
                .expect("the scenario is sound")
        };
        match *self {
            Self::Generated(name) => {
                let recipe =
                    nets::RECIPES.into_iter().find(|recipe| recipe.name == name).expect("a known recipe");
                recipe.build(1).instance()
            }
            Self::Example(name, values) => build(examples::find(name).expect("a bundled name").text, values),
            Self::Text(text) => build(text, &[]),
        }
    }
}

/// The name, the net, the replicas and the time if they are not the defaults, and the seeds.
type Case = (&'static str, Net, Option<usize>, Option<f64>, u64);

const SLOW_AND_FAST: &str = r#"
    model = "gelenbe"
    neurons = [{ name = "slow", rate = 0.01, excitation = 0.005 }, { name = "fast", rate = 1, excitation = 0.5 }]
    synapses = [{ from = "slow", to = "fast", excite = 1 }]
"#;
const RARE: &str = r#"
    model = "gelenbe"
    neurons = [{ name = "rare", rate = 1, excitation = 1e-4 }]
"#;
const FEEDBACK: &str = r#"
    model = "gelenbe"
    populations = [{ name = "n", size = 20, rate = 1, excitation = 0.005 }]
    connections = [{ from = "n", to = "n", rule = "ring(1)", excite = 0.99 }]
"#;

const BURSTS: &str = r#"
    model = "gelenbe"
    neurons = [{ name = "a", rate = 1, excitation = 3e-4 }, { name = "b", rate = 1 }]
    synapses = [{ from = "a", to = "b", excite = 1 }, { from = "b", to = "a", excite = 0.97 }]
"#;
const DELAYED: &str = r#"
    model = "gelenbe"
    neurons = [{ name = "a", rate = 1, excitation = 0.05 }]
    synapses = [{ from = "a", to = "a", excite = 0.9, delay = 1000 }]
"#;
const HEAVY_TAIL: &str = r#"
    model = "gelenbe"
    neurons = [{ name = "a", rate = 1, excitation = 0.05, firing_intervals = "lognormal(1.5)" }]
"#;

/// The single neuron's q is half its drive.
const fn neuron(drive: &'static [(&'static str, f64)]) -> Net {
    Net::Example("single-neuron", drive)
}

const TRUE_THEORY: &[Case] = &[
    ("one neuron, q = 0.5", neuron(&[]), None, None, 2000),
    ("one neuron, q = 0.95", neuron(&[("drive", 1.9)]), None, None, 1000),
    ("one neuron, q = 0.95, one replica", neuron(&[("drive", 1.9)]), Some(1), None, 1000),
    ("one neuron, q = 0.99", neuron(&[("drive", 1.98)]), None, None, 100),
    ("one neuron, q = 0.0001", Net::Text(RARE), None, None, 1000),
    ("two neurons, rates 100 times apart", Net::Text(SLOW_AND_FAST), None, None, 400),
    ("a ring of 20 that keeps 99% of its spikes", Net::Text(FEEDBACK), None, None, 400),
    ("a quiet loop that keeps 97%", Net::Text(BURSTS), None, None, 400),
    ("a loop with a delay of 1,000", Net::Text(DELAYED), None, None, 100),
    ("lognormal firing intervals, σ = 1.5", Net::Text(HEAVY_TAIL), None, None, 400),
    ("bipolar, with outputs", Net::Example("bipolar", &[]), None, None, 2000),
    ("small", Net::Generated("small"), None, None, 1000),
    ("small, one replica", Net::Generated("small"), Some(1), None, 1000),
    ("small, 200 replicas", Net::Generated("small"), Some(200), None, 400),
    ("small, barely settled (time 2,500)", Net::Generated("small"), None, Some(2500.0), 2000),
    ("medium", Net::Generated("medium"), None, None, 100),
    ("medium, barely settled (time 4,000)", Net::Generated("medium"), None, Some(4000.0), 200),
    ("quiet", Net::Generated("quiet"), None, None, 50),
    ("grid", Net::Generated("grid"), None, None, 10),
    ("large", Net::Generated("large"), None, None, 4),
    ("Eisman's square root of 0.01", Net::Example("square-root", &[("x", 0.01)]), None, None, 1000),
    ("Eisman's square root of 2", Net::Example("square-root", &[]), None, None, 1000),
    ("Eisman's square root of 2, one replica", Net::Example("square-root", &[]), Some(1), None, 1000),
    ("Eisman's square root of 2, time 10,000", Net::Example("square-root", &[]), None, Some(1e4), 1000),
    ("Eisman's square root of 100", Net::Example("square-root", &[("x", 100.0)]), None, None, 1000),
    ("Eisman's quintic", Net::Example("quintic", &[]), None, None, 400),
    ("small, too short (time 20)", Net::Generated("small"), None, Some(20.0), 400),
    ("one neuron, q = 0.9999", neuron(&[("drive", 1.9998)]), None, None, 10),
];

const WRONG_THEORY: &[Case] = &[
    ("one neuron, one q wrong", neuron(&[]), None, None, 400),
    ("small, one q wrong", Net::Generated("small"), None, None, 400),
    ("medium, one q wrong", Net::Generated("medium"), None, None, 40),
];

fn verdicts(tally: &Tally) -> String {
    let counts =
        [Verdict::Agree, Verdict::Inconclusive, Verdict::Disagree].map(|v| tally.verdicts(v).to_string());
    counts.join(" | ")
}

fn coverage(tally: &Tally) -> String {
    let share = |quantities: &[Quantity]| {
        let count = quantities.iter().find_map(|quantity| tally.covered.get(quantity));
        count.map_or(String::new(), |count| format!("{:.1}%", 100.0 * count.share()))
    };
    let columns = [
        &[Quantity::Q, Quantity::Frequency][..],
        &[Quantity::Potential, Quantity::Ratio],
        &[Quantity::Value],
    ];
    format!("{} | {} ({:.1})", columns.map(share).join(" | "), tally.far.hits, FAR * tally.far.total as f64)
}

/// Prints the tables' rows whose name holds `filter`, with `factor` times the usual number of seeds.
pub(crate) fn print(filter: &str, factor: f64) {
    let run = |cases: &[Case], trial: fn(&Instance, &Settings, u64) -> Tally, more: fn(&Tally) -> String| {
        for (name, net, replicas, time, seeds) in cases.iter().filter(|case| case.0.contains(filter)) {
            let (instance, seeds) = (net.instance(), (*seeds as f64 * factor).ceil() as u64);
            let settings =
                Settings { replicas: *replicas, time: *time, ..Settings::default() }.or(&instance.settings);
            let tally = trial(&instance, &settings, seeds);
            println!("| {name} | {} |{}", verdicts(&tally), more(&tally));
        }
    };
    println!(
        "| A true theory | Agree | Inconclusive | Disagree | q or frequency | Potential or ratio | Outputs | Far tail |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    run(TRUE_THEORY, trial::honest, |tally| format!(" {} |", coverage(tally)));
    println!("\n| A wrong theory | Agree | Inconclusive | Disagree |\n|---|--:|--:|--:|");
    run(WRONG_THEORY, trial::misled, |_| String::new());
}
