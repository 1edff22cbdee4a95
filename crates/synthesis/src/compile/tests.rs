//! Compiled nets, read back from their text and solved, against floating point and known polynomials.

use super::{Compiled, Error, Reading};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk_analytic::algebra::{Polynomial, Stability, SteadyRatios};
use spikewalk_analytic::eisman::{Equations, Fate};
use spikewalk_model::formula::{Formula, Symbol};
use spikewalk_model::{Network, eisman};
use spikewalk_scenario::Scenario;

fn net(compiled: &Compiled, values: &[(&str, f64)]) -> eisman::Network {
    let known = values.iter().map(|&(name, value)| (name.to_owned(), value));
    let known: Vec<_> = known.filter(|(name, _)| compiled.variables.contains(name)).collect();
    let scenario = Scenario::parse(&compiled.document.to_toml(), std::path::Path::new(".")).unwrap();
    let Network::Eisman(net) = scenario.build(&known).unwrap().network else { panic!("not Eisman's") };
    assert_eq!(net.names().iter().last(), Some("result"));
    net
}

/// Asserts that the net of `text` solves to the value that floating point gives.
fn check(text: &str, reading: Reading, values: &[(&str, f64)]) -> Compiled {
    let compiled = super::formula(text, reading).unwrap_or_else(|error| panic!("{text}: {error}"));
    let value_of = |symbol: &Symbol| values.iter().find(|v| *symbol == Symbol::Name(v.0.into())).unwrap().1;
    let (wanted, net) = (text.parse::<Formula>().unwrap().evaluate(&value_of), net(&compiled, values));
    let Ok(Fate::Settles(end)) = Equations::new(&net).unwrap().fate(&|| false) else { panic!("{text}") };
    let found = reading.of(end.ratio(compiled.neurons - 1).unwrap());
    assert!((found - wanted).abs() <= 1e-7 * wanted, "{text} gave {found}, not {wanted}");
    assert!(compiled.rank.high <= 1 + usize::from(text.contains("sqrt")), "{text}");
    compiled
}

fn steady(compiled: &Compiled) -> SteadyRatios {
    SteadyRatios::at_inputs(&net(compiled, &[]), compiled.neurons as u32 - 1).unwrap()
}

fn random_formula(random: &mut ChaCha8Rng, depth: usize, leaves: &[&str]) -> String {
    let choice = random.random_range(0..6);
    if depth == 0 {
        return leaves[random.random_range(0..leaves.len())].into();
    }
    let [a, b] =
        [depth - 1, random.random_range(0..depth)].map(|depth| random_formula(random, depth, leaves));
    match choice {
        0 => format!("sqrt({a})"),
        1 => format!("({a})^{}", [-2, 2, 3][random.random_range(0..3)]),
        2 | 3 => format!("({a} + {b})"),
        4 => format!("({a} * {b})"),
        _ => format!("({a} / {b})"),
    }
}

#[test]
fn random_formulas_solve_to_their_value() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for trial in 0..200 {
        let text = random_formula(&mut random, trial % 5, &["a", "b", "a", "result", "2", "0.75", "7"]);
        let values = ["a", "b", "result"].map(|name| (name, random.random_range(0.3..3.0)));
        check(&text, Reading::Ratio, &values);
    }
}

#[test]
fn random_differences_of_constants_solve_to_their_value() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let value = |text: &str| text.parse::<Formula>().unwrap().evaluate(&|_| f64::NAN);
    for trial in 0..100 {
        let leaves = ["sqrt(2)", "sqrt(3)", "sqrt(6)", "(sqrt(5) - 2)", "1.5"];
        let mut sides = [1 + trial % 2, 1].map(|depth| random_formula(&mut random, depth, &leaves));
        sides.sort_by(|a, b| value(b).total_cmp(&value(a)));
        if value(&sides[0]) > 1.000001 * value(&sides[1]) {
            check(&sides.join(" - "), Reading::Ratio, &[]);
        }
    }
}

#[test]
fn constants_have_their_minimal_polynomials() {
    for (text, polynomial) in [
        ("355/113", "x - 355/113"),
        ("0.1234567890123", "x - 1234567890123/10000000000000"),
        ("sqrt(3) - sqrt(2)", "x^4 - 10*x^2 + 1"),
        ("(1 + sqrt(5))/2", "x^2 - x - 1"),
        ("sqrt(5 + 2*sqrt(6)) - sqrt(2)", "x^2 - 3"),
        ("sqrt(8) - 2*sqrt(2)", "x"),
        ("(1 - sqrt(2))^2", "x^2 - 6*x + 1"),
        ("sqrt(2) + sqrt(3) - sqrt(5)", "x^8 - 40*x^6 + 352*x^4 - 960*x^2 + 576"),
    ] {
        let compiled = super::formula(text, Reading::Ratio).unwrap();
        assert_eq!(steady(&compiled).polynomial.unwrap().to_string(), polynomial);
    }
    assert_eq!(
        steady(&super::formula("2^(2/3)", Reading::Ratio).unwrap()).polynomial.unwrap().to_string(),
        "x^3 - 4"
    );
}

#[test]
fn a_nested_difference_keeps_its_degree() {
    let text = "(sqrt(849 + sqrt(688 + sqrt(777))) - 905/136)^4";
    assert_eq!(steady(&super::formula(text, Reading::Ratio).unwrap()).polynomial.unwrap().degree(), 8);
}

#[test]
fn a_constant_grows_with_its_digits() {
    for digits in [1, 5, 10, 40, 160] {
        let text = format!("{}/{}1", "7".repeat(digits + 1), "3".repeat(digits));
        let compiled = check(&text, Reading::Ratio, &[]);
        assert!(compiled.variables.is_empty() && compiled.neurons <= 7 + digits / 2, "{compiled:?}");
    }
}

#[test]
fn frequencies_have_square_roots() {
    for text in ["sqrt(f)", "1 - sqrt(1 - f^3 * g / 2)", "sqrt(1/3) * g"] {
        for f in [0.04, 0.5, 0.9] {
            check(text, Reading::Frequency, &[("f", f), ("g", 0.7)]);
        }
    }
}

/// Asserts that the net has the root as its one equilibrium, and returns the root's polynomial.
fn check_root(text: &str, near: f64) -> Polynomial {
    let compiled = super::root(text, Some(near)).unwrap_or_else(|error| panic!("{text}: {error}"));
    let SteadyRatios { polynomial, mut roots, saturated: None, continuum: false } = steady(&compiled) else {
        panic!("{text} has other equilibria")
    };
    roots.retain(|root| root.stability.is_some());
    assert!(roots.len() == 1 && roots[0].stability == Some(Stability::Stable), "{text}: {roots:?}");
    assert!((roots[0].ratio / near - 1.0).abs() < 1e-6, "{text}: {roots:?} is not near {near}");
    assert_eq!(compiled.rank.exact(), polynomial.as_ref().map(Polynomial::degree), "{text}");
    assert!(compiled.settling_time < 10.0, "{text}");
    polynomial.unwrap()
}

#[test]
fn a_net_settles_on_the_chosen_root() {
    for (text, roots) in [
        ("x^3 - 2", &[1.259921][..]),
        ("x^2 - 3*x + 1", &[0.381966, 2.618034]),
        ("x^3 - 6*x^2 + 9*x - 1", &[0.1206148, 2.347296, 3.532089]),
        ("x^5 - 2*x^3 - 2*x - 2", &[1.742583]),
        ("x^2 - 200000000000000000000", &[1.414214e10]),
        ("x^12 - 2", &[1.059463]),
    ] {
        roots.iter().for_each(|&near| assert_eq!(check_root(text, near).to_string(), text));
    }
    assert_eq!(check_root("t*(t^2 - 2)^2*(t - 3) = 0", 2f64.sqrt()).to_string(), "x^2 - 2");
    assert_eq!(check_root("t*(t^2 - 2)^2*(t - 3) = 0", 3.0).to_string(), "x - 3");
}

#[test]
fn random_polynomials_compile_to_each_positive_root() {
    let (mut random, mut count) = (ChaCha8Rng::seed_from_u64(3), 0);
    for trial in 0..40 {
        let lower: Vec<i32> = (0..2 + trial % 7).map(|_| random.random_range(-9..=9)).collect();
        let text = Polynomial::whole(lower.into_iter().chain([1])).to_string();
        let formula = text.parse::<Formula>().unwrap();
        let is_positive = |x: f64| formula.evaluate(&|_| x) > 0.0;
        for low in (1..1100).map(|step| f64::from(step) * 0.01 + 0.001) {
            if is_positive(low) != is_positive(low + 0.01) {
                let halve = |x: f64, step| {
                    Some(x + 0.01 / 2f64.powi(step))
                        .filter(|&y| is_positive(y) == is_positive(low))
                        .unwrap_or(x)
                };
                check_root(&text, (1..40).fold(low, halve));
                count += 1;
            }
        }
    }
    assert!(count > 30);
}

#[test]
fn what_no_net_computes_is_refused_with_the_reason() {
    let refused = |result: Result<Compiled, Error>, reason| {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    };
    for (text, reason) in [
        ("a - b", "difference of variables"),
        ("a + 1 - sqrt(2)", "difference of variables"),
        ("sqrt(2) - sqrt(3)", "is negative"),
        ("sqrt(1 - sqrt(2))", "under a root"),
        ("1/(sqrt(8) - 2*sqrt(2))", "by zero"),
        ("sin(x)", "`sin`"),
        ("2*pi", "π"),
        ("2^x", "exponent"),
        ("cbrt(x)", "--root"),
        ("(9^999)^999", "digits"),
        ("1e-999999999", "digits"),
    ] {
        refused(super::formula(text, Reading::Ratio), reason);
    }
    refused(super::formula("f + g", Reading::Frequency), "of frequencies");
    refused(super::root("x^2 + x", None), "no positive root");
    refused(super::root("x^2 - 4*x + 3", None), "roots are 1, 3");
    refused(super::root("x^2 - 4*x + 3", Some(2.0)), "roots are 1, 3");
    refused(super::root("x*y - 1", None), "more than one variable");
    refused(super::root("x^65 - 2", None), "degree");
}
