//! Bad scenarios get their place, their cause and a remedy.

use super::*;

#[test]
fn an_error_shows_the_line() {
    let error =
        Scenario::parse("model = \"gelenbe\"\n[[neurons]]\nname = \"a\"\nrat = 2\n", ".").unwrap_err();
    let expected = "unknown key `rat`\n --> scenario:4:1\n  |\n4 | rat = 2\n  | ^^^\n  |\n  = help: did you mean `rate`?";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn a_bad_value_of_a_neuron_is_pointed_at() {
    for (line, cause) in [
        ("rate = -1", "impossible `rate`"),
        ("rate = nan", "not a finite number"),
        ("rate = 1e300", "1e100"),
        ("rate = '1/0'", "impossible `rate`"),
        ("rate = '2x'", "operator is missing"),
        ("rate = '0,5'", "decimals with a point"),
        ("rate = 'drve'", "did you mean `drive`"),
        ("rate = 'q(a)'", "only under `[[outputs]]`"),
        ("rate = [1, 2]", "one value"),
        ("rate = ''", "is empty"),
        ("rate = 'steps(1: 2)'", "start at time 0"),
        ("rate = 'steps()'", "time: rate"),
        ("rate = 0,5", "invalid TOML"),
        ("rate = “drive”", "curly quotes"),
        ("initial = -1", "from 0 upward"),
        ("initial = 1.5", "whole number"),
        ("initial = 1e12", "smaller"),
        ("batch = 0", "from 1 upward"),
        ("batch = 'al'", "`all`"),
        ("batch = 'listed(1: 0.5)'", "sum to 1"),
        ("polarity = 'minus'", "`negative`"),
        ("firing_intervals = 'gamma'", "needs `shape`"),
        ("firing_intervals = 'gamma(mean = 1, shape = 2)'", "cannot take `mean = 1`"),
        ("firing_intervals = 'gamma(0)'", "gamma shape"),
        ("threshold = 1", "`model = \"eisman\"`"),
        ("synapses = 's.csv'", "top of the file"),
    ] {
        let body = format!(
            "parameters = {{ drive = 1 }}\ndefaults = {{ rate = 1 }}\n[[neurons]]\nname = 'a'\n{line}"
        );
        assert_says(&build("gelenbe", &body, &[]).unwrap_err(), &["net.toml:6:", cause]);
    }
}

#[test]
fn a_bad_table_of_a_gelenbe_net_is_pointed_at() {
    for (line, cause) in [
        ("synapses = [{ from = 'alpha', to = 'alpah', excite = 1 }]", "did you mean `alpha`"),
        ("synapses = [{ from = 'alpha', excite = 1 }]", "`to` is missing"),
        ("synapses = [{ from = 'alpha', to = 'alpha' }]", "strength"),
        ("synapses = [{ from = 'alpha', to = 'alpha', excite = -1 }]", "from 0 to 1"),
        ("synapses = [{ from = 'alpha', to = 'alpha', excite = 1, excite_rate = 1 }]", "keep one"),
        ("synapses = [{ from = 'alpha', to = 'alpha', excite = 1, delay = 'uniform(1, 2)' }]", "low = …"),
        (
            "synapses = [{ from = 'alpha', to = 'alpha', excite = 1, delay = 'uniform(low=-1, high=1)' }]",
            "from 0",
        ),
        ("synapses = [{ from = 'P', to = 'alpha', excite = 1 }]", "is a population"),
        ("synapses = [{ from = 'P[9]', to = 'alpha', excite = 1 }]", "no member `P[9]`"),
        ("synapses = 'nowhere.csv'", "there is no file"),
        ("[synapses]", "`[[synapses]]`"),
        ("synapsis = []", "did you mean `synapses`"),
        (
            "connections = [{ from = 'P', to = 'P', rule = 'fan_out(9)', excite = 1 }]",
            "9 different neurons out of 8",
        ),
        ("connections = [{ from = 'P', to = 'alpha', rule = 'ring(1)', excite = 1 }]", "same size"),
        ("arrivals = [{ to = 'alpha', time = -1 }]", "from 0 upward"),
        ("outputs = [{ name = 'y', value = 'ratio(alpha)' }]", "unknown quantity"),
        ("outputs = [{ name = 'y', value = 'alpha' }]", "`q(alpha)`"),
        ("outputs = [{ name = 'y', value = 1 }, { name = 'y', value = 2 }]", "used twice"),
        ("parameters = { c = 'a', a = 'b', b = 'a + 1' }", "depends on itself"),
        ("parameters = { 'a b' = 1 }", "cannot name a parameter"),
        ("limits = { x = [0, 1] }\nparameters = { x = 2 }", "x = 2 is outside its range 0 to 1"),
        ("run = { presicion = 0.1 }", "did you mean `precision`"),
        ("run = { replicas = 2.5 }", "whole number"),
        ("run = { engine = 'heap' }", "`queue`"),
        ("sweep = { x = '0:1:0.1' }", "not with a step"),
        ("sweep = { x = [1, 2] }", "unknown parameter `x`"),
    ] {
        let body = format!(
            "neurons = [{{ name = 'alpha', rate = 1 }}]\npopulations = [{{ name = 'P', size = 9, rate = 1 }}]\n{line}"
        );
        assert_says(&build("gelenbe", &body, &[]).unwrap_err(), &["net.toml:4:", cause]);
    }
}

#[test]
fn a_bad_eisman_net_is_pointed_at() {
    for (line, cause) in [
        ("memory = 0", "from 1 upward"),
        ("memory = 2e9", "out of range"),
        ("inputs = [{ name = 'x', ratio = 1, frequency = 0.5 }]", "keep one"),
        ("inputs = [{ name = 'x', frequency = 2 }]", "from 0 to 1"),
        ("inputs = [{ name = 'a', ratio = 1 }]", "used twice"),
        ("axons = [{ from = 'a', to = 'a', weight = 0.5 }]", "whole number"),
        (
            "axons = [{ from = 'a', to = 'x', weight = 1 }]\ninputs = [{ name = 'x', ratio = 1 }]",
            "is an input",
        ),
    ] {
        let body = format!("neurons = [{{ name = 'a', threshold = 1 }}]\n{line}");
        assert_says(&build("eisman", &body, &[]).unwrap_err(), &["net.toml:3:", cause]);
    }
}

#[test]
fn a_fault_in_a_file_names_its_cell() {
    for (rows, parts) in [
        ("a,b,0.5\r\n\r\n,,\r\nb,a,-2\r\n", ["s.csv:6:5", "impossible `excite`"]),
        ("a,b,0.5\r\nb,bb,1\r\n", ["s.csv:4:3", "unknown neuron `bb`"]),
        ("b,a,0.5\r\nb,b,0.51\r\n", ["n.csv:3:1", "\"b\" sum to 1.01"]),
        ("a,b,0,5\r\n", ["s.csv:3:7", "under no column"]),
        ("a,b,NA\r\n", ["s.csv:3:5", "`NA`"]),
    ] {
        let files =
            [("n.csv", "name,rate\na,1\nb,1\n"), ("s.csv", &format!("Title\r\nfrom,to,excite\r\n{rows}"))];
        assert_says(&build("gelenbe", "neurons = 'n.csv'\nsynapses = 's.csv'", &files).unwrap_err(), &parts);
    }
    let error =
        build("gelenbe", "neurons = 'n.csv'", &[("n.csv", "name,rate,exitation\na,1,1\n")]).unwrap_err();
    assert_says(&error, &["n.csv:1:11", "did you mean `excitation`"]);
}

#[test]
fn sizes_past_the_limits_are_refused_before_any_work() {
    let error = |body: &str| build("gelenbe", body, &[]).unwrap_err();
    assert_says(
        &error("populations = [{ name = 'P', size = 1e15, rate = 1 }]"),
        &["more than 10000000 neurons"],
    );
    let dense = "populations = [{ name = 'P', size = 2e4, rate = 1 }]
        connections = [{ from = 'P', to = 'P', rule = 'all_to_all', excite = 1 }]";
    assert_says(&error(dense), &["the limit is 100000000"]);
    assert_says(&error(&format!("neurons = {}", "[".repeat(100_000))), &["invalid TOML"]);
}

#[test]
fn control_characters_stay_out_of_messages() {
    let files = [("n.csv", "name,rate\n\u{1b}[2J\u{9b}\u{202e},\u{7}\n")];
    let message = build("gelenbe", "neurons = 'n.csv'", &files).unwrap_err().to_string();
    assert!(
        !message.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{7}']) && message.contains("n.csv:2:"),
        "{message:?}"
    );
}

#[test]
fn advice_can_be_followed() {
    let long_sum = format!("outputs = [{{ name = 'y', value = '{}1' }}]", "q(a) + ".repeat(2001));
    for (line, parts) in [
        ("defaults = { excitation = 'sin(t)' }", ["cannot depend on the time", "`steps("]),
        (
            "outputs = [{ name = 'y', value = 1 }, { name = 'z', value = '2 * y' }]",
            ["is an output", "its formula"],
        ),
        (&long_sum, ["2000 operators", "fewer terms"]),
    ] {
        let body = format!("neurons = [{{ name = 'a', rate = 1 }}]\n{line}");
        assert_says(&build("gelenbe", &body, &[]).unwrap_err(), &parts);
    }
}

#[test]
fn a_huge_number_is_repeated_with_an_exponent() {
    for line in [
        "defaults = { departure_rate = -1e300 }\npopulations = [{ name = 'P', size = 1 }]",
        "defaults = { firing_intervals = 'gamma(1e300)' }",
        "synapses = [{ from = 'a', to = 'a', excite = 1e300 }]",
        "synapses = [{ from = 'a', to = 'a', excite = -1e300 }]",
        "synapses = [{ from = 'a', to = 'a', excite_rate = 1e300 }]",
        "synapses = [{ from = 'a', to = 'a', excite_rate = -1e300 }]",
        "synapses = [{ from = 'a', to = 'a', excite = 1, delay = 1e300 }]",
        "triggers = [{ from = 'a', to = 'a', probability = -1e300 }]",
        "arrivals = [{ to = 'a', time = -1e300 }]",
        "connections = [{ from = 'a', to = 'a', rule = 'probability(1e300)', excite = 1 }]",
        "edges = [{ from = 'a', to = 'a' }]\nwiring = { share = 1e300 }",
    ] {
        let body = format!("neurons = [{{ name = 'a', rate = 1 }}]\n{line}");
        let message = build("gelenbe", &body, &[]).unwrap_err().brief();
        assert!(message.contains("1e300") && message.len() < 200, "{message}");
    }
}
