//! Compiled nets, read back from their text and solved, against floating point and known polynomials.

use super::{Compiled, Error, Reading};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk_analytic::algebra::{Polynomial, Stability, SteadyRatios};
use spikewalk_analytic::eisman::{Equations, Fate};
use spikewalk_model::formula::{Formula, Symbol};
use spikewalk_model::{Network, eisman};
use spikewalk_scenario::{FrontEnd, Scenario};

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
    assert!(compiled.rank.high <= polynomial.as_ref().unwrap().degree(), "{text}");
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

/// The rank of the net for the root at `value`, which must be where that net settles.
fn rank_of_root(text: &str, value: f64) -> Option<usize> {
    let compiled = super::root(text, Some(value)).unwrap_or_else(|error| panic!("{text}: {error}"));
    let Ok(Fate::Settles(end)) = Equations::new(&net(&compiled, &[])).unwrap().fate(&|| false) else {
        panic!("{text}")
    };
    let found = end.ratio(compiled.neurons - 1).unwrap();
    assert!((found / value - 1.0).abs() < 1e-6, "{text} gave {found}, not {value}");
    compiled.rank.exact()
}

#[test]
fn theorem_2_12_a_root_built_from_square_roots_has_rank_2() {
    let [r2, r3, r5, r6, r7] = [2.0, 3.0, 5.0, 6.0, 7.0].map(f64::sqrt);
    let gauss = |k: f64| 2.0 * (k * std::f64::consts::TAU / 17.0).cos();
    let heptadecagon = "x^8 + x^7 - 7*x^6 - 6*x^5 + 15*x^4 + 10*x^3 - 10*x^2 - 4*x + 1";
    let asymmetric = "x^16 - 184*x^14 - 192*x^13 + 11564*x^12 + 17280*x^11 - 323880*x^10 - 575040*x^9 + \
        4208918*x^8 + 8692992*x^7 - 23504712*x^6 - 57303360*x^5 + 40367180*x^4 + \
        141467520*x^3 + 27579560*x^2 - 63987648*x - 17667599";
    let sixteen = "x^16 - 136*x^14 + 6476*x^12 - 141912*x^10 + 1513334*x^8 - 7453176*x^6 + 13950764*x^4 \
                   - 5596840*x^2 + 46225";
    for (text, roots) in [
        ("x^4 - 10*x^2 + 1", vec![r3 + r2, r3 - r2]),
        ("x^4 - 22*x^2 - 48*x - 23", vec![r2 + r3 + r6]),
        (
            "(x^2 - 2)^2 - 2*(x + 1)^2",
            vec![(r2 + (10.0 + 4.0 * r2).sqrt()) / 2.0, ((10.0 - 4.0 * r2).sqrt() - r2) / 2.0],
        ),
        ("x^8 - 40*x^6 + 352*x^4 - 960*x^2 + 576", vec![r2 + r3 + r5, r2 + r3 - r5]),
        (heptadecagon, [1.0, 2.0, 3.0, 4.0].map(gauss).into()),
        (sixteen, vec![r2 + r3 + r5 + r7, r2 - r3 - r5 + r7]),
        (asymmetric, vec![r2 + r3 + r5 + r6 + r7]),
        ("x^64 - 3", vec![3_f64.powf(1.0 / 64.0)]),
    ] {
        roots.into_iter().for_each(|root| assert_eq!(rank_of_root(text, root), Some(2), "{text} at {root}"));
    }
}

#[test]
fn other_roots_get_the_rank_of_their_hardest_part() {
    for (text, root, rank) in [
        ("x^12 - 2", 2_f64.powf(1.0 / 12.0), 3),
        ("x^5 - 2*x^3 - 2*x - 2", 1.742_583_02, 3),
        ("x^5 - x - 1", 1.167_303_98, 3),
        ("x^4 - x - 1", 1.220_744_08, 4),
        ("x^6 - 6*x^4 - 4*x^3 + 12*x^2 - 24*x - 4", 2_f64.sqrt() + 2_f64.cbrt(), 3),
    ] {
        assert_eq!(rank_of_root(text, root), Some(rank), "{text}");
    }
    let rank = |text| super::formula(text, Reading::Ratio).unwrap().rank.exact();
    assert_eq!(["2^(1/12)", "2^(1/5) + 3*2^(1/5)*a", "2^(1/7)"].map(rank), [Some(3), Some(3), Some(7)]);
}

#[test]
fn theorem_2_17_makes_every_root_an_equilibrium_within_twice_the_degree() {
    for (text, degree, roots) in [
        ("x^2 - 3*x + 1", 2, &[0.381966, 2.618034][..]),
        ("x^3 - 6*x^2 + 9*x - 1", 3, &[0.1206148, 2.347296, 3.532089]),
        ("x^4 - 2*x^2", 2, &[std::f64::consts::SQRT_2]),
        ("x^5 - 2*x^3 - 2*x - 2", 5, &[1.742583]),
        ("2*x - 3", 1, &[1.5]),
    ] {
        let compiled = super::theorem_2_17(text, None).unwrap();
        assert!(compiled.rank.high <= 2 * degree, "{text}: {}", compiled.rank);
        let found = steady(&compiled).roots;
        for root in roots {
            assert!(
                found.iter().any(|own| own.stability.is_some() && (own.ratio / root - 1.0).abs() < 1e-6),
                "{text}"
            );
        }
    }
    let unstable = super::theorem_2_17("x^2 - 3*x + 1", Some(2.6)).unwrap();
    assert!(unstable.settling_time.is_infinite() && (unstable.value - 2.618034).abs() < 1e-6);
    assert!(
        unstable
            .notes
            .join("; ")
            .contains("2.618033989 is unstable; from its default start the net settles on 0.38")
    );
}

#[test]
fn what_no_net_computes_is_refused_with_the_reason() {
    let refused = |result: Result<Compiled, Error>, reason| {
        let error = result.unwrap_err();
        let message =
            format!("{error}; {:?}", error.remedy().map(|remedy| remedy.worded(FrontEnd::CommandLine)));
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
