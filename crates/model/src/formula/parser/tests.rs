//! What formulas mean, and where their errors point.

use super::*;

fn value(text: &str) -> f64 {
    text.parse::<Formula>().unwrap().evaluate(&|_| 3.0)
}

#[test]
fn arithmetic_follows_convention() {
    let cases = [
        ("1/2", 0.5),
        ("-2^2", -4.0),
        ("2^3^2", 512.0),
        ("2**-1", 0.5),
        ("8/4/2", 1.0),
        ("1-2-3", -4.0),
        ("2*-x + 1e1", 4.0),
        ("2^-1*4", 2.0),
        ("max(1, x, 2) − min(q(a), .5)", 2.5),
        ("cos(pi)", -1.0),
        ("-x² + (1 + 1)¹⁰", 1015.0),
    ];
    for (text, expected) in cases {
        assert_eq!(value(text), expected, "{text}");
    }
}

#[test]
fn words_for_special_floats_are_names() {
    assert_eq!(value("inf + nan"), 6.0);
}

#[test]
fn any_text_names_a_neuron() {
    for (text, name) in [("q(007)", "007"), ("q( cell[3] )", "cell[3]"), ("q('f(x)')", "f(x)")] {
        assert_eq!(text.parse(), Ok(Formula::Variable(Symbol::Reading(Quantity::Q, name.into()))));
    }
}

#[test]
fn an_undefined_part_spoils_the_whole() {
    assert!(value("max(1, sqrt(-1))").is_nan() && value("sqrt(-1)^0").is_nan());
}

#[test]
fn errors_have_a_place_and_a_cause() {
    let deep = "(".repeat(100_000);
    let long = "1+".repeat(100_000);
    let cases = [
        ("2x", 1, "operator is missing"),
        ("0,5", 1, "point"),
        ("(1", 2, "never closed"),
        ("1 + log(2)", 4, "not a function"),
        ("sin(1, 2)", 0, "one argument"),
        ("1e999", 0, "too large"),
        (&deep, 101, "nests"),
        (&long, 4001, "operators"),
    ];
    for (text, at, cause) in cases {
        let error = text.parse::<Formula>().unwrap_err();
        assert!(error.at == at && error.cause.contains(cause), "{error:?}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn an_error_points_inside_the_text(text in "[-+*/^(),.0-9eqx'é− ]{0,24}") {
        if let Err(error) = text.parse::<Formula>() {
            assert!(text.is_char_boundary(error.at));
        }
    }
}
