//! Each key reaches the network with its meaning.

use super::*;
use spikewalk_model::{
    Quantity, Reading,
    eisman::{Axon, Input, Memory, Source, Update},
    gelenbe::{Batch, Delay, Neuron, Polarity, Schedule, Shape, Timing, Trigger},
};

#[test]
fn tables_may_be_inline_or_in_files() {
    let inline = r#"
        parameters = { drive = 1 }
        neurons = [{ name = "a", rate = 2, excitation = "drive", inhibition = 0.3 }, { name = "b", rate = "3/2" }]
        synapses = [{ from = "a", to = "b", excite = 0.4, inhibit = 0.3 }, { from = "a", to = "b", excite = 0.1 }]"#;
    let in_files = "parameters = { drive = 1 }\nneurons = 'n.csv'\nsynapses = 's.csv'";
    let files = [
        ("n.csv", "name,rate,excitation,inhibition\na,2,drive,0.3\nb,3/2,,\n"),
        ("s.csv", "from,to,excite,inhibit\na,b,0.4,0.3\na,b,0.1,\n"),
    ];
    for net in [gelenbe(inline, &[]), gelenbe(in_files, &files)] {
        assert_eq!(net.neurons(), [Neuron::new(2.0, 1.0, 0.3), Neuron::new(1.5, 0.0, 0.0)]);
        assert_eq!(synapses(&net, 0), [(1, 0.4), (1, -0.3), (1, 0.1)]);
    }
}

#[test]
fn words_that_look_like_numbers_are_names() {
    let names = ["lambda", "inf", "nan", "NA", "007", "7", "n1", "n10", "1e3", "1000"];
    let neurons = format!("name,rate\n{},1\n", names.join(",1\n"));
    let files = [("n.csv", neurons.as_str()), ("s.csv", "from,to,excite\n007,1e3,1\n")];
    let net = gelenbe(
        "neurons = 'n.csv'\nsynapses = 's.csv'\ntriggers = [{ from = 7, to = 1000, probability = 1 }]",
        &files,
    );
    assert!(net.names().iter().eq(names));
    assert_eq!(synapses(&net, 4), [(8, 1.0)]);
    assert_eq!(net.neurons()[5].features().triggers, [Trigger { target: 9, probability: 1.0 }]);
}

#[test]
fn an_override_reaches_all_that_depends_on_it() {
    let text = r#"
        model = "gelenbe"
        parameters = { twice = "2 * x", x = 1 }
        run = { time = "100 * twice", seed = 18446744073709551615, replicas = 4.0 }
        neurons = [{ name = "a", rate = "twice" }]
        outputs = [{ name = "y", value = "x * q(a)" }]"#;
    let scenario = load(text, &[]).unwrap();
    assert_eq!(scenario.parameters().collect::<Vec<_>>(), [("twice", 2.0), ("x", 1.0)]);
    let Instance { network: Network::Gelenbe(net), outputs, settings, .. } =
        scenario.build(&[("x".into(), 3.0)]).unwrap()
    else {
        panic!("the wrong model")
    };
    assert_eq!(net.neurons()[0].rate, 6.0);
    assert_eq!((scenario.settings.time, settings.time), (Some(200.0), Some(600.0)));
    assert_eq!((settings.seed, settings.replicas), (Some(u64::MAX), Some(4)));
    assert_eq!(outputs[0].readings(), [Reading { quantity: Quantity::Q, neuron: 0 }]);
    assert_eq!(outputs[0].value(|_| Some(0.5)), Some(1.5));
    assert_says(&scenario.build(&[("twise".into(), 1.0)]).unwrap_err(), &["did you mean `twice`"]);
}

#[test]
fn rate_weights_become_probabilities() {
    let body = r#"
        neurons = [{ name = "a", departure_rate = 1 }, { name = "b", rate = 8 }, { name = "c" }]
        synapses = [
          { from = "a", to = "b", excite_rate = 2, inhibit_rate = 1 },
          { from = "b", to = "c", excite_rate = 2, inhibit = 0.5 },
          { from = "c", to = "a", inhibit_rate = 3 },
        ]"#;
    let net = gelenbe(body, &[]);
    assert_eq!(net.neurons().iter().map(|neuron| neuron.rate).collect::<Vec<_>>(), [4.0, 8.0, 3.0]);
    let expected = [vec![(1, 0.5), (1, -0.25)], vec![(2, 0.25), (2, -0.5)], vec![(0, -1.0)]];
    assert_eq!([0, 1, 2].map(|source| synapses(&net, source)), expected);
}

#[test]
fn forms_read_the_same_in_cells() {
    let neurons = "\
name,rate,batch,capacity,polarity,initial,firing_intervals,excitation
a,,all,5,Negative,2,gamma(2 * k),\"steps(0: 1, k: 3, period = 4)\"
b,3,\"listed(1: 1/4, k: 3/4)\",,,,fixed,
c,,geometric(p = 0.5),,,,uniform(spread: 0.5),
";
    let links = "from;to;excite;delay\na;b;0,1;k\na;b;0,1;\"uniform(low=1; high=3)\"\na;b;0,1;weibull(shape=3, mean=k)\n";
    let body = "neurons = 'n.csv'\nsynapses = 's.csv'\narrivals = 't.csv'\nparameters = { k = 2 }\ndefaults = { rate = 7 }";
    let net = gelenbe(
        body,
        &[
            ("n.csv", neurons),
            ("s.csv", links),
            ("t.csv", "time,to,sign\n5,c,\n1,c,positive\n2,c,negative\n"),
        ],
    );
    let [a, b, c] = net.neurons() else { panic!("three neurons") };
    assert_eq!((a.rate, b.rate, a.polarity, a.initial), (7.0, 3.0, Polarity::Negative, 2));
    let [a, b, c] = [a, b, c].map(Neuron::features);
    assert_eq!(
        [&a.batch, &b.batch, &c.batch],
        [&Batch::All, &Batch::Listed(vec![(1, 0.25), (2, 0.75)]), &Batch::Geometric { p: 0.5 }]
    );
    let shapes = [Shape::Gamma { shape: 4.0 }, Shape::Fixed, Shape::Uniform { spread: 0.5 }];
    assert_eq!([a, b, c].map(|features| features.firing.clone()), shapes.map(Timing::Renewal));
    assert_eq!(a.capacity, Some(5));
    assert_eq!(
        a.excitation,
        Timing::Varying(Schedule { steps: vec![(0.0, 1.0), (2.0, 3.0)], period: Some(4.0) }.into())
    );
    assert_eq!(
        [&c.excitation, &c.inhibition],
        [&Timing::Replay([1.0, 5.0].into()), &Timing::Replay([2.0].into())]
    );
    let shapes = [Shape::Fixed, Shape::Uniform { spread: 0.5 }, Shape::Weibull { shape: 3.0 }];
    assert_eq!(net.delays(0).unwrap(), shapes.map(|shape| Delay { mean: 2.0, shape }));
}

#[test]
fn a_parameter_may_be_named_like_a_form() {
    let body = r#"
        parameters = { gamma = 3 }
        neurons = [{ name = "a", rate = 1 }]
        synapses = [{ from = "a", to = "a", excite = 1, delay = "gamma" }]"#;
    assert_eq!(gelenbe(body, &[]).delays(0).unwrap(), [Delay { mean: 3.0, shape: Shape::Fixed }]);
}

#[test]
fn an_eisman_net_keeps_its_axons_apart() {
    let body = r#"
        memory = "2^k"
        update = "synchronous"
        parameters = { k = 4 }
        inputs = [{ name = "x", ratio = 2 }, { name = "y", frequency = "1/k" }]
        neurons = [{ name = "a", threshold = -1, initial = 0.1, block = "B" }]
        populations = [{ name = "P", size = 2, threshold = 2 }]
        axons = [{ from = "y", to = "a", weight = 1 }, { from = "y", to = "a", weight = 1 }, { from = "a", to = "P[1]", weight = -2 }]
        connections = [{ from = "x", to = "P", rule = "all_to_all", weight = 3 }]"#;
    let net = eisman(body);
    let parts = net.parts();
    assert_eq!((parts.memory, parts.update), (Memory::Fixed(16), Update::Synchronous));
    assert_eq!(parts.inputs, [Input::Ratio(2.0), Input::Frequency(0.25)]);
    assert_eq!(parts.neurons[0], eisman::Neuron { threshold: -1, initial: 0.1, block: Some("B".into()) });
    let (x, y) = (Source::Input(0), Source::Input(1));
    let axons = [(y, 0, 1), (y, 0, 1), (Source::Neuron(0), 2, -2), (x, 1, 3), (x, 2, 3)];
    assert_eq!(parts.axons, axons.map(|(from, to, weight)| Axon { from, to, weight }));
    assert_eq!(
        eisman("memory = 'auto'\nneurons = [{ name = 'a', threshold = 0 }]").parts().memory,
        Memory::Auto
    );
}

#[test]
fn ranges_give_round_values() {
    let values = |text: &str| text.parse::<spikewalk_scenario::Grid>().unwrap().values();
    assert_eq!(values("0.1:0.5:5"), [0.1, 0.2, 0.3, 0.4, 0.5]);
    assert_eq!(values("0.2:-0.1:4"), [0.2, 0.1, 0.0, -0.1]);
    assert_eq!(values("1:4096:13:log"), (0..13).map(|power| f64::from(1 << power)).collect::<Vec<_>>());
    assert_eq!(values("1/2, 2^3"), [0.5, 8.0]);
    assert!(values("1:1.000000000001:100").is_sorted_by(|a, b| a < b));
}
