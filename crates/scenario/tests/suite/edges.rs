//! Edge lists with the user's own columns.

use super::*;

const EDGES: &str = "\
Pre,Post,Kind,Contact count,Transmitter,Note
007,b,chemical,3,ACh,\"first,
seen twice\"
007,c,Chemical,1,gaba,
b,d,gap,n/a,,
b,b,chemical,2,GABA,
";

const WIRING: &str = r#"
    edges = "e.csv"
    neurons = [{ name = "c", rate = 5 }]
    defaults = { rate = 4, excitation = 0.1 }
    [wiring]
    from = "pre"
    to = "Post"
    weight = "Contact count"
    keep = { Kind = "chemical" }
    sign = "Transmitter"
    inhibitory = ["GABA"]
"#;

#[test]
fn weights_are_shares_probabilities_or_rates() {
    for (meaning, from_007, from_b) in [
        ("share = 0.5", [0.375, -0.125], -0.5),
        ("probability = 0.25", [0.75, -0.25], -0.5),
        ("rate = 0.25", [0.1875, -0.0625], -0.125),
    ] {
        let net = gelenbe(&format!("{WIRING}{meaning}"), &[("e.csv", EDGES)]);
        assert!(net.names().iter().eq(["c", "007", "b", "d"]));
        assert_eq!(
            (net.neurons()[0].rate, net.neurons()[3].rate, net.neurons()[0].excitation),
            (5.0, 4.0, 0.1)
        );
        assert_eq!(synapses(&net, 1), [(2, from_007[0]), (0, from_007[1])]);
        assert_eq!(synapses(&net, 2), [(2, from_b)]);
    }
}

#[test]
fn without_labels_a_negative_weight_inhibits() {
    let body = "edges = 'e.csv'\nwiring = { weight = 'w', rate = 1 }";
    let net = gelenbe(body, &[("e.csv", "from,to,w\n1,2,3\n1,1,-1\n2,1,2\n")]);
    assert_eq!((net.neurons()[0].rate, synapses(&net, 0)), (4.0, vec![(1, 0.75), (0, -0.25)]));
}

#[test]
fn slips_in_the_wiring_are_caught() {
    for (from, to, parts) in [
        ("\"GABA\"", "\"GABBA\"", ["net.toml:12", "no edge has the label `GABBA`"]),
        ("\"Post\"", "\"Posts\"", ["e.csv:1", "did you mean `Post`"]),
        ("\"chemical\"", "\"gap\"", ["e.csv:5:9", "`n/a`"]),
        ("share = 0.5", "", ["net.toml:6", "exactly one of `share`"]),
        ("0.5", "1.5", ["net.toml:13", "from 0 to 1"]),
        ("share", "excitatory = 'gaba'\nshare", ["e.csv:2:18", "no one sign"]),
        ("rate = 4, ", "", ["neuron `007` has no `rate`", "[defaults]"]),
    ] {
        let body = format!("{WIRING}share = 0.5").replace(from, to);
        assert_says(&build("gelenbe", &body, &[("e.csv", EDGES)]).unwrap_err(), &parts);
    }
}

#[test]
fn slips_in_the_list_are_caught() {
    let body = "edges = 'e.csv'\nwiring = { share = 0.5 }\ndefaults = { rate = 1 }\n";
    let cased = "from,to\nava,b\nb,AVA\n";
    for (edges, parts) in [
        ("Source,Target\na,b\n", ["e.csv:1:1", "`from = \"NAME\"`"]),
        ("from to\na b\n", ["e.csv:2:1", "separated by spaces"]),
        ("from,to\né,b\nb,e\u{301}\n", ["e.csv:3:3", "or encoding"]),
        (cased, ["e.csv:3:3", "differ only by case"]),
        ("from,to\na,b\nFrom,To\nb,c\n", ["e.csv:3:1", "repeats the header"]),
        ("from,to,Weight\na,b,-2\n", ["e.csv:1:9", "add `weight = \"Weight\"`"]),
    ] {
        assert_says(&build("gelenbe", body, &[("e.csv", edges)]).unwrap_err(), &parts);
    }
    let listed = format!("{body}neurons = [{{ name = 'ava' }}, {{ name = 'AVA' }}]");
    assert_eq!(gelenbe(&listed, &[("e.csv", cased)]).names().len(), 3);
}
