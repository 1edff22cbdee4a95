//! Probabilities that fall just short of 1, and the notes on a net.

use super::*;

/// A net in which neuron `a` has one row of `section` to itself for each of `values`, under `key`.
fn looped(section: &str, key: &str, values: &[&str]) -> gelenbe::Network {
    let rows: Vec<_> =
        values.iter().map(|value| format!("{{ from = 'a', to = 'a', {key} = {value} }}")).collect();
    let head = "parameters = { third = 0.333333 }\nneurons = [{ name = 'a', rate = 1, initial = 5 }]";
    gelenbe(&format!("{head}\n{section} = [{}]", rows.join(", ")), &[])
}

#[test]
fn rounded_decimals_count_as_one_with_a_note() {
    for values in [
        &["0.666666", "0.333333"][..],
        &["0.33333"; 3],
        &["0.166666"; 6],
        &["0.142857"; 7],
        &["0.5", "0.49999"],
        &["'0.666666'", "0.333333", "0"],
    ] {
        let net = looped("synapses", "excite", values);
        assert_eq!((net.departure(0), net.notes().len()), (0.0, 1), "{values:?}");
        assert!(net.notes()[0].contains("synapses from \"a\""));
        let net = looped("triggers", "probability", values);
        assert_eq!((net.neurons()[0].features().untriggered(), net.notes().len()), (0.0, 1), "{values:?}");
    }
    let [(_, two_thirds), _] = synapses(&looped("synapses", "excite", &["0.666666", "0.333333"]), 0)[..]
    else {
        panic!("two synapses")
    };
    assert!((two_thirds - 2.0 / 3.0).abs() < 1e-15);
}

#[test]
fn other_gaps_are_true_leaks() {
    for (key, values, leak) in [
        ("excite", &["0.99999"][..], 1e-5),
        ("excite", &["0.99999", "0"], 1e-5),
        ("excite", &["0.3333"; 3], 1e-4),
        ("excite", &["0.499999", "0.499995"], 6e-6),
        ("excite", &["0.5", "0.499995"], 5e-6),
        ("excite", &["'third'"; 3], 1e-6),
        ("excite", &["0.333333", "0.333333", "'0.333334 - 1e-6'"], 1e-6),
        ("excite_rate", &["0.666666", "0.333333"], 1e-6),
    ] {
        let net = looped("synapses", key, values);
        assert!((net.departure(0) - leak).abs() < 1e-15 && net.notes().is_empty(), "{values:?}");
    }
    let ruled = "populations = [{ name = 'P', size = 4, rate = 1 }]
        connections = [{ from = 'P', to = 'P', rule = 'all_to_all', excite = 0.999999 }]";
    assert!((gelenbe(ruled, &[]).departure(0) - 1e-6).abs() < 1e-15);
}

#[test]
fn floating_point_rounding_needs_no_note() {
    let net = looped("synapses", "excite", &["0.7", "0.2", "0.1"]);
    assert_eq!((net.departure(0), net.notes()), (0.0, Vec::new()));
}

#[test]
fn probabilities_in_files_are_typed_decimals_too() {
    let rows = "from,to,excite\na,a,66.6666%\na,a,0.333333\n";
    for table in ["synapses = 't.csv'", "edges = 't.csv'\nwiring = { weight = 'excite', probability = 1 }"] {
        let net = gelenbe(&format!("neurons = [{{ name = 'a', rate = 1 }}]\n{table}"), &[("t.csv", rows)]);
        assert_eq!((net.departure(0), net.notes().len()), (0.0, 1), "{table}");
    }
}

#[test]
fn a_batch_that_nothing_inhibits_gets_a_note() {
    let notes = |keys: &str, rest: &str| {
        let body =
            format!("neurons = [{{ name = 'a', rate = 1, excitation = 0.5, batch = 3{keys} }}]\n{rest}");
        build("gelenbe", &body, &[]).unwrap().notes()
    };
    assert!(notes("", "")[0].starts_with("`batch` has no effect at \"a\""));
    assert_eq!(notes("", "synapses = [{ from = 'a', to = 'a', excite = 0.1 }]").len(), 1);
    for (keys, rest) in [
        (", inhibition = 0.1", ""),
        (", inhibition = 'steps(0: 1, 5: 0)'", ""),
        (", polarity = 'negative'", ""),
        ("", "synapses = [{ from = 'a', to = 'a', inhibit = 0.1 }]"),
        ("", "arrivals = [{ to = 'a', time = 1, sign = 'negative' }]"),
    ] {
        assert_eq!(notes(keys, rest), Vec::<String>::new(), "{keys}{rest}");
    }
}
