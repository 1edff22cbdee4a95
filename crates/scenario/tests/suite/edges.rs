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

/// The net of an edge list, with more keys for `[wiring]`.
fn listed(keys: &str, edges: &str) -> Result<Instance, Error> {
    let body = format!("edges = 'e.csv'\ndefaults = {{ rate = 1 }}\n[wiring]\nprobability = 0.125\n{keys}");
    build("gelenbe", &body, &[("e.csv", edges)])
}

/// Each synapse as `from>to:weight`, sorted.
#[track_caller]
fn arrows(keys: &str, edges: &str) -> String {
    let instance = listed(keys, edges).unwrap_or_else(|error| panic!("{error}"));
    let Network::Gelenbe(net) = &instance.network else { panic!("the wrong model") };
    let from = |source: usize| {
        let arrow = move |(to, p): (u32, f64)| {
            format!("{}>{}:{}", &net.names()[source], &net.names()[to as usize], 8.0 * p)
        };
        synapses(net, source).into_iter().map(arrow)
    };
    let mut arrows: Vec<_> = (0..net.neurons().len()).flat_map(from).collect();
    arrows.sort();
    arrows.join(" ")
}

#[test]
fn undirected_edges_go_both_ways() {
    let ends = "from = 'Source'\nto = 'Target'\n";
    let gephi = "Source,Target,Type,Id\na,b,Undirected,0\nb,c,Directed,1\nc,c,undirected,2\n";
    assert_eq!(arrows(ends, gephi), "a>b:1 b>a:1 b>c:1 c>c:1");
    assert_eq!(arrows(&format!("{ends}undirected = false"), gephi), "a>b:1 b>c:1 c>c:1");
    assert_eq!(arrows("undirected = true\nweight = 'w'", "from,to,w\na,b,-2\n"), "a>b:-2 b>a:-2");
    assert_says(&listed(ends, &gephi.replace("Directed", "Mutual")).unwrap_err(), &["e.csv:3:5", "`Mutual`"]);
    assert_says(&listed("undirected = 'yes'", "from,to\na,b\n").unwrap_err(), &["`true`, `false`"]);
}

#[test]
fn a_list_without_a_header_has_numbered_columns() {
    for edges in [
        "0\t1\n1\t02\n",
        "0,1\r\n1,02",
        "0; 1\n1; 02\n",
        "sep=;\n0;1\n1;02\n",
        "```\n0 1\n1 02\n```\n",
        "# Directed graph, 3 nodes\n# FromNodeId\tToNodeId\n0\t1\n1\t02\n",
        "% asym unweighted\n  0   1 \n  1  02\n",
        "0 1 {}\n1 02 {'color': 'red', 'kind': 2}\n",
    ] {
        assert_eq!(arrows("header = false", edges), "0>1:1 1>02:1", "{edges}");
    }
    for edges in ["a b 0.5\nb c -2\n", "a,b,0.5\nb,c,-2\n", "a;b;0,5\nb;c;-2\n"] {
        assert_eq!(
            arrows("header = false\nfrom = 2\nto = '1'\nweight = 3", edges),
            "b>a:0.5 c>b:-2",
            "{edges}"
        );
        assert!(listed("header = false", edges).unwrap().notes()[0].contains("`weight = 3`"));
    }
    assert_eq!(arrows("header = false\nweight = 3", "0 1 0,5\n1 2 1,5\n"), "0>1:0.5 1>2:1.5");
}

#[test]
fn no_edge_is_lost_as_a_header_and_no_header_becomes_an_edge() {
    for (keys, edges, parts) in [
        ("from = '0'\nto = '1'", "0\t1\n1\t2\n", ["e.csv:1:1", "`header = false`"]),
        ("from = 0\nto = 1", "0 1\n1 2\n", ["e.csv", "`header = false`"]),
        ("from = 'a'\nto = 'b'", "a,b\nb,c\n", ["e.csv:1:1", "`header = false`"]),
        ("", "0,1\n1,2\n", ["no header", "`header = false`"]),
        ("", "a,b\nb,c\n", ["no column `from`", "`header = false`"]),
        ("header = false", "Source,Target\na,b\n", ["e.csv:1:1", "looks like a header"]),
        ("header = false", "0 1 {'weight': 2}\n", ["e.csv:1:5", "write_weighted_edgelist"]),
        ("header = false", "a b\nNew York c\n", ["e.csv:2:10", "one cell for each"]),
    ] {
        assert_says(&listed(keys, edges).unwrap_err(), &parts);
    }
    // pandas names columns 0 and 1, and a flow network has nodes called `source` and `target`.
    assert_eq!(arrows("header = true\nfrom = 0\nto = 1", "0,1\n1,2\n"), "1>2:1");
    assert_eq!(
        arrows("from = 'source'\nto = 'target'", "source,target\nsource,x\nx,target\n"),
        "source>x:1 x>target:1"
    );
}

#[test]
fn names_and_labels_that_were_altered_on_the_way_are_refused() {
    for (keys, edges, parts) in [
        ("", "from,to\na,#N/A\n", ["e.csv:2:3", "spreadsheet's error"]),
        ("header = false", "Trial 3,\na,b\nb,c\n", ["e.csv:1:", "a title"]),
        ("", "from,to\n1,2\n2.0,3\n", ["differ only by `.0`", "spell them alike"]),
        ("", "from,to\n7.20576E+17,a\n", ["e.csv:2:1", "lost digits"]),
        ("keep = { kind = 'Send' }", "from,to,kind\na,b,Send\nb,c,Send.\n", ["e.csv:3:5", "almost `Send`"]),
        (
            "sign = 't'\ninhibitory = 'GABA'",
            "from,to,t\na,b,GABA\nb,c,GABA?\n",
            ["e.csv:3:5", "almost `GABA`"],
        ),
    ] {
        assert_says(&listed(keys, edges).unwrap_err(), &parts);
    }
    assert_eq!(arrows("keep = { kind = 'é' }", "from,to,kind\na,b,é\nb,c,e\u{301}\n"), "a>b:1 b>c:1");
}
