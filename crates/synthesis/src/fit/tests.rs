//! Fitted nets, read back from their text and held against the functions by the general solver.

use super::{
    Callable, Error, Fit, Options, Target, Variable, fit,
    points::{Points, even},
    summary::{Solved, solve},
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk_model::{Network, gelenbe};
use spikewalk_scenario::{Columns, Document, FrontEnd, Scenario, Table};
use std::f64::consts::PI;
use std::sync::atomic::{AtomicUsize, Ordering};

const NAMES: [&str; 5] = ["x", "y", "z", "u", "v"];

pub(super) fn box_of(sides: &[&str]) -> Vec<Variable> {
    sides.iter().map(|side| side.parse().unwrap()).collect()
}

pub(super) fn unit_box(variables: usize) -> Vec<Variable> {
    box_of(&["x=0:1", "y=0:1", "z=0:1", "u=0:1", "v=0:1"][..variables])
}

fn on(sides: &[&str]) -> Options {
    Options { domain: box_of(sides), ..Options::default() }
}

pub(super) struct Net(Scenario);

impl Net {
    pub(super) fn new(document: &Document) -> Self {
        Self(Scenario::parse(&document.to_toml(), ".").unwrap())
    }

    pub(super) fn network(&self) -> gelenbe::Network {
        let Network::Gelenbe(net) = self.0.build(&[]).unwrap().network else { panic!("not Gelenbe's") };
        net
    }

    pub(super) fn solve(&self, values: &[f64]) -> Solved {
        solve(&self.0, &NAMES.into_iter().map(String::from).zip(values.iter().copied()).collect::<Vec<_>>())
            .unwrap()
    }

    pub(super) fn q(&self, name: &str, values: &[f64]) -> f64 {
        self.solve(values).q[self.network().names().iter().position(|other| other == name).unwrap()]
    }

    /// The greatest error and q, over a grid with the corners and at random inputs.
    pub(super) fn worst(&self, domain: &[Variable], truth: impl Fn(&[f64]) -> f64) -> (f64, f64) {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let grid = Points::grid(&even([41, 7, 3, 2, 2][domain.len() - 1]), domain.len());
        let scattered = (0..60).map(|_| domain.iter().map(|_| random.random()).collect());
        grid.iter().chain(scattered).fold((0.0, 0.0), |(error, q), point| {
            let values: Vec<_> =
                domain.iter().zip(point).map(|(variable, share)| variable.at(share)).collect();
            let solved = self.solve(&values);
            ((solved.result - truth(&values)).abs().max(error), solved.q.into_iter().fold(q, f64::max))
        })
    }

    /// The neurons on the longest path, less its two ends.
    pub(super) fn hidden_layers(&self) -> usize {
        fn steps(net: &gelenbe::Network, from: usize) -> usize {
            net.synapses(from)
                .iter()
                .map(|synapse| 1 + steps(net, synapse.target as usize))
                .max()
                .unwrap_or(0)
        }
        let net = self.network();
        (0..net.neurons().len()).map(|from| steps(&net, from)).max().unwrap().saturating_sub(1)
    }

    /// The polarity of each neuron that sends nothing on.
    pub(super) fn output_signs(&self) -> Vec<f64> {
        let net = self.network();
        let ends = net.neurons().iter().enumerate().filter(|&(index, _)| net.synapses(index).is_empty());
        ends.map(|(_, neuron)| neuron.polarity.sign()).collect()
    }
}

pub(super) fn fitted(formula: &str, options: &Options) -> (Fit, Net) {
    let fit = fit(Target::Formula(formula), options, &|_| true).unwrap();
    let net = Net::new(&fit.document);
    assert_eq!(net.0.build(&[]).unwrap().notes(), [""; 0], "{formula}");
    (fit, net)
}

/// Checks every promise of the practical fitter, and that the error is at most `limit`.
fn check(formula: &str, options: &Options, truth: impl Fn(&[f64]) -> f64, limit: f64) -> Fit {
    let (fit, net) = fitted(formula, options);
    let ((error, q), summary) = (net.worst(&options.domain, truth), &fit.summary);
    assert!(
        summary.error <= limit && (0.5 * summary.error..1.02 * summary.error).contains(&error),
        "{formula}: {error}, {summary:?}"
    );
    assert!(q <= 0.9 && summary.highest_q <= 0.9 && q < summary.highest_q + 1e-3, "{formula}: q = {q}");
    assert!(summary.events <= summary.budget.unwrap(), "{formula}: {summary:?}");
    assert!(net.hidden_layers() <= options.layers.unwrap_or(options.domain.len()));
    assert_eq!(
        (net.hidden_layers(), net.network().neurons().len()),
        (summary.hidden_layers, summary.neurons)
    );
    assert_eq!(summary.shortfall.is_some(), summary.error > summary.tolerance);
    fit
}

fn within(budget: f64, variables: usize) -> Options {
    Options { domain: unit_box(variables), budget: Some(budget), ..Options::default() }
}

fn runge(v: &[f64]) -> f64 {
    1.0 / (1.0 + 25.0 * (2.0 * v[0] - 1.0).powi(2))
}

#[test]
fn one_variable_is_fitted_within_its_budget() {
    check("sin(2*pi*x)", &within(1e8, 1), |v| (2.0 * PI * v[0]).sin(), 0.068);
    check("sin(2*pi*x)", &within(1e9, 1), |v| (2.0 * PI * v[0]).sin(), 0.0034);
    check("exp(-x)", &within(1e5, 1), |v| (-v[0]).exp(), 0.001);
    check("sqrt(x)", &within(1e6, 1), |v| v[0].sqrt(), 0.0013);
    check("abs(x - 0.5)", &within(1e6, 1), |v| (v[0] - 0.5).abs(), 0.046);
    check("1/(1 + 25*(2*x - 1)^2)", &within(1e9, 1), runge, 0.058);
}

#[test]
fn several_variables_are_fitted_within_their_budget() {
    check("x*y", &within(1e5, 2), |v| v[0] * v[1], 0.11);
    check("sin(pi*x)*cos(pi*y)", &within(1e7, 2), |v| (PI * v[0]).sin() * (PI * v[1]).cos(), 0.16);
    check("exp(-x^2 - y^2 - z^2)", &within(1e5, 3), |v| (-v.iter().map(|x| x * x).sum::<f64>()).exp(), 0.12);
}

#[test]
fn a_second_layer_follows_a_sharp_peak() {
    check("1/(1 + 25*(2*x - 1)^2)", &Options { layers: Some(2), ..within(1e9, 1) }, runge, 0.005);
}

#[test]
fn the_defaults_serve_any_units() {
    check("ln(x)", &on(&["x=0.1:50"]), |v| v[0].ln(), 0.0032);
    check("1e6 + 300*tanh(x/1000)", &on(&["x=-1500:1500"]), |v| 1e6 + 300.0 * (v[0] / 1e3).tanh(), 0.5);
    check("-1e-9*x^2", &on(&["x=-3:-1"]), |v| -1e-9 * v[0] * v[0], 4e-12);
}

#[test]
fn a_missed_tolerance_says_what_to_change() {
    let fit = check("sin(2*pi*x)", &within(1e7, 1), |v| (2.0 * PI * v[0]).sin(), 0.4);
    assert!(fit.summary.shortfall.unwrap().contains("try `budget` = 1e8"));
    let options = Options { front_end: FrontEnd::CommandLine, ..within(1e7, 1) };
    assert!(fitted("sin(2*pi*x)", &options).0.summary.shortfall.unwrap().contains("try --budget 1e8"));
}

#[test]
fn a_constant_takes_one_neuron() {
    for (formula, value) in [("-2.5", -2.5), ("0*x", 0.0), ("sin(x)^2 + cos(x)^2", 1.0), ("1e-7", 1e-7)] {
        let (fit, net) = fitted(formula, &on(&["x=0:3"]));
        assert!((net.solve(&[1.0]).result - value).abs() < 1e-15, "{formula}");
        assert_eq!((fit.summary.neurons, fit.summary.shortfall), (1, None));
    }
}

#[test]
fn a_removable_gap_is_filled() {
    check("sin(x)/x", &on(&["x=0:3"]), |v| if v[0] == 0.0 { 1.0 } else { v[0].sin() / v[0] }, 0.001);
}

#[test]
fn an_input_outside_the_domain_is_refused() {
    let (_, net) = fitted("x", &on(&["x=1:2"]));
    assert!(net.0.build(&[("x".into(), 2.0)]).is_ok() && net.0.build(&[("x".into(), 2.01)]).is_err());
}

#[test]
fn what_cannot_be_fitted_is_refused_with_its_cause() {
    let theorem = |number: u8| number.try_into().ok();
    for (formula, options, cause) in [
        ("1/x", on(&["x=0:1"]), "pole or is too large near x = 0"),
        ("tan(x)", on(&["x=0:2"]), "pole or is too large near x = 1.5707"),
        ("x + 1e-6/(x - 1/3)", on(&["x=0:1"]), "near x = 0.3333"),
        ("ln(abs(x - 1/3))", on(&["x=0:1"]), "near x = 0.3333"),
        ("1/((x - 1/3)^2 + (y - 1/7)^2)", on(&["x=0:1", "y=0:1"]), "y = 0.1428"),
        ("1/(x + y - 1/3)", on(&["x=0:1", "y=0:1"]), "pole"),
        ("sqrt(x)", on(&["x=-1:1"]), "undefined at x = -1"),
        ("floor(x)", on(&["x=0.5:1.5"]), "jump"),
        ("sin(2*pi*x)", within(1e4, 1), "better than a constant"),
        ("x*y", on(&["x=0:1"]), "y has no domain"),
        ("x +", on(&["x=0:1"]), "character 4"),
        ("x", on(&["x=1:0"]), "cannot run from"),
        ("x", on(&["x=0:1", "x=0:2"]), "two domains"),
        ("x", on(&["x=0:1", "y=0:1", "z=0:1", "t=0:1"]), "up to three; try `theorem` = 9"),
        ("1/(x + y + z + u - 1.3)", Options { theorem: theorem(9), domain: unit_box(4), ..on(&[]) }, "pole"),
        ("x", Options { degree: Some(3), ..on(&["x=0:1"]) }, "only the construction of a theorem"),
        ("x", Options { theorem: theorem(3), degree: Some(0), ..on(&["x=0:1"]) }, "from 1 to 40"),
        ("abs(x)", Options { theorem: theorem(3), degree: Some(35), ..on(&["x=-1:1"]) }, "floating point"),
        ("x", within(-1.0, 1), "the budget is -1"),
        ("x", Options { theorem: theorem(4), ..on(&["x=0:1", "y=0:1"]) }, "try `theorem` = 9"),
        ("x", Options { theorem: theorem(4), ..within(1e6, 1) }, "leave out `budget`"),
    ] {
        let message = fit(Target::Formula(formula), &options, &|_| true).err().map(|error| error.to_string());
        assert!(message.as_ref().is_some_and(|message| message.contains(cause)), "{formula}: {message:?}");
    }
}

#[test]
fn a_function_in_code_gives_the_net_of_its_formula() {
    let options = Options { theorem: 9.try_into().ok(), ..on(&["x=0:3", "y=1:2"]) };
    let callable = Callable { name: "sin(x)/x/y", function: &|v| v[0].sin() / v[0] / v[1] };
    let fit = fit(Target::Callable(callable), &options, &|_| true).unwrap();
    assert_eq!(fit.document.to_toml(), fitted(callable.name, &options).0.document.to_toml());
}

fn from_csv(text: &str, options: &Options) -> Result<Fit, Error> {
    fit(Target::Samples(&Table::parse("samples.csv", text, Columns::default())?), options, &|_| true)
}

#[test]
fn noise_in_samples_is_averaged_out() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut row = |_| {
        let x = random.random_range(0.0..3.0_f64);
        format!("{x},{}\n", x.sin() + random.random_range(-0.1..0.1))
    };
    let fit = from_csv(&format!("x,height\n{}", (0..400).map(&mut row).collect::<String>()), &on(&["x=0:3"]))
        .unwrap();
    assert!(Net::new(&fit.document).worst(&fit.summary.variables, |v| v[0].sin()).0 < 0.05);
    let (samples, noise) = (fit.summary.samples.unwrap(), 0.1 / 3_f64.sqrt());
    assert!(
        (samples.noise / noise - 1.0).abs() < 0.1 && (samples.rms / noise - 1.0).abs() < 0.1,
        "{samples:?}"
    );
}

#[test]
fn scattered_samples_give_the_function_between_them() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let truth = |v: &[f64]| (v[0] + v[1] * v[1]).sqrt();
    let mut row = |_| {
        let v = [random.random_range(1.0..4.0), random.random_range(0.0..1.0)];
        format!("{},{},{}\n", truth(&v), v[0], v[1])
    };
    let options = Options { column: Some("f".into()), tolerance: Some(0.004), ..Options::default() };
    let fit = from_csv(&format!("f,x,y\n{}", (0..200).map(&mut row).collect::<String>()), &options).unwrap();
    assert!(Net::new(&fit.document).worst(&fit.summary.variables, truth).0 < 0.02);
    assert!(fit.summary.samples.unwrap().greatest < 0.005);
}

#[test]
fn a_mistyped_sample_is_pointed_out() {
    for (typed, expected) in [(0.21, false), (21.0, true)] {
        let value = |x: i32| if x == 20 { typed } else { 0.01 * f64::from(x + x % 3) };
        let text = (0..40).fold("x,y\n".to_owned(), |text, x| text + &format!("{x},{}\n", value(x)));
        let summary = from_csv(&text, &Options::default()).unwrap().summary;
        let samples = summary.samples.unwrap();
        assert_eq!(samples.has_outlier(summary.error), expected, "{samples:?}");
        assert!(!expected || (samples.greatest_at[0] - 20.0).abs() < 1e-9);
    }
}

#[test]
fn a_few_exact_samples_are_passed_through() {
    let fit = from_csv("x,f\n0,0\n1,1\n2,4\n3,9\n4,16\n9,0\n", &on(&["x=0:4"])).unwrap();
    let samples = fit.summary.samples.unwrap();
    assert!(samples.greatest < 0.05 && (samples.count, samples.outside) == (5, 1), "{samples:?}");
}

#[test]
fn samples_on_a_logarithmic_scale_are_not_taken_for_noise() {
    for sign in [1.0, -1.0] {
        let doses = (-8..=12).map(|step| 10_f64.powf(f64::from(step) / 4.0));
        let rows: String = doses.map(|dose| format!("{},{}\n", sign * dose, dose / (1.0 + dose))).collect();
        let summary = from_csv(&format!("dose (mg),response\n{rows}"), &Options::default()).unwrap().summary;
        assert!(summary.samples.unwrap().greatest < 0.002 && summary.variables[0].name == "dose_mg");
    }
}

#[test]
fn a_table_that_fixes_no_function_is_refused_with_its_cause() {
    for (text, cause) in [
        ("x,f\n", "no samples"),
        ("f\n1\n2\n", "no samples"),
        ("0,1\n2,3\n4,5\n", "no header"),
        ("x,f\n1,2\n1,3\n", "is 1 in every sample"),
        ("x,f\n1,2\n2,oops\n", "oops"),
        ("x,y,f\n0,0,1\n1,1,2\n2,2,5\n3,3,1\n", "one line"),
        ("a,b,c,d,f\n1,2,3,4,5\n", "4 columns"),
    ] {
        let message = from_csv(text, &Options::default()).err().map(|error| error.to_string());
        assert!(message.as_ref().is_some_and(|message| message.contains(cause)), "{text}: {message:?}");
    }
}

#[test]
fn the_net_does_not_depend_on_the_threads() {
    let text = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fitted("x*exp(-x)", &on(&["x=0:5"])).0.document.to_toml())
    };
    assert_eq!(text(1), text(3));
}

#[test]
fn the_caller_can_stop_the_work() {
    let calls = AtomicUsize::new(0);
    let result = fit(Target::Formula("x*y"), &within(1e6, 2), &|_| calls.fetch_add(1, Ordering::Relaxed) < 5);
    assert!(matches!(result, Err(Error::Interrupted)) && calls.into_inner() < 10);
}
