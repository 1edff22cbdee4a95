//! Scenarios that are built in memory, written out, or shipped.

use super::*;
use proptest::prelude::*;
use spikewalk_scenario::{Column, Document, Model};

#[test]
fn whole_columns_make_a_net() {
    let mut document = Document::new(Model::Gelenbe);
    let neurons = [("name", Column::from_iter(["a", "7"])), ("rate", vec![1.0, 2.0].into())];
    *document.table_mut("neurons") = neurons.into_iter().collect();
    let links = [
        ("from", Column::from_iter(["a", "a"])),
        ("to", vec![7.0, 7.0].into()),
        ("excite", vec![0.5, 0.25].into()),
    ];
    *document.table_mut("synapses") = links.into_iter().collect();
    let Network::Gelenbe(net) =
        Scenario::from_document(document.clone()).unwrap().build(&[]).unwrap().network
    else {
        panic!("the wrong model")
    };
    assert_eq!(synapses(&net, 0), [(1, 0.5), (1, 0.25)]);

    document.table_mut("synapses").insert("excite", vec![0.5, f64::NAN].into());
    assert_says(
        &Scenario::from_document(document.clone()).unwrap_err(),
        &["synapses, row 2", "not a number"],
    );
    document.set("parameter", "x", 1);
    assert_says(&Scenario::from_document(document).unwrap_err(), &["did you mean `parameters`"]);
}

#[test]
fn comments_stand_above_their_rows() {
    let mut document = Document::new(Model::Eisman);
    document.comment = "Always on.\n\nMade by hand.".into();
    document
        .table_mut("neurons")
        .push([("name", "a".into()), ("threshold", 0.into())])
        .comment("It needs\rno input.");
    let text = document.to_toml();
    let expected = "# Always on.\n#\n# Made by hand.\nmodel = \"eisman\"\n\n# It needs\u{fffd}no input.\n[[neurons]]\nname = \"a\"\nthreshold = 0\n";
    assert_eq!(text, expected);
    assert_eq!(Scenario::parse(&text, ".").unwrap().document().comment, document.comment);
}

#[test]
fn the_fingerprint_follows_the_content_alone() {
    let of = |text, table| load(text, &[("n.csv", table)]).unwrap().fingerprint();
    let plain = of("model = 'gelenbe'\nneurons = 'n.csv'", "name,rate\na,0.5\n");
    assert_eq!(plain, of("# A comment.\nmodel='gelenbe'\nneurons = './n.csv'", "Name;Rate\r\na;0,50\r\n"));
    assert_ne!(plain, of("model = 'gelenbe'\nneurons = 'n.csv'", "name,rate\na,0.5000000000000001\n"));
}

#[test]
fn a_scenario_lists_the_files_that_it_read() {
    let scenario = load("model = 'gelenbe'\nneurons = 'n.csv'", &[("n.csv", "name,rate\na,1\n")]).unwrap();
    assert!(scenario.files().iter().map(|path| path.file_name().unwrap()).eq(["net.toml", "n.csv"]));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_number_and_name_read_back(bits: u64, whole in -1e18..1e18f64, name in "\\S(?s:.{0,8})\\S") {
        for number in [f64::from_bits(bits), whole.round(), -0.0].into_iter().filter(|number| number.is_finite()) {
            let mut document = Document::new(Model::Gelenbe);
            document.set("parameters", "λ", number);
            document.table_mut("neurons").push([("name", name.as_str().into()), ("rate", 1.into())]);
            let written = Scenario::parse(&document.to_toml(), ".").unwrap();
            let instance = Scenario::unpack(&written.pack()).unwrap().into_instance(&[]).unwrap();
            prop_assert_eq!(instance.parameters[0].1.to_bits(), number.to_bits());
            prop_assert_eq!(&instance.network.names()[0], &name);
        }
    }
}

#[test]
fn names_that_floating_point_has_rounded_are_refused() {
    let with_target = |name: f64| {
        let mut document = Document::new(Model::Gelenbe);
        document.set("defaults", "rate", 1);
        document.set("wiring", "share", 0.5);
        document.table_mut("edges").push([("from", 1.into()), ("to", name.into())]);
        Scenario::from_document(document).and_then(|scenario| scenario.into_instance(&[]))
    };
    assert_eq!(&with_target(8e15 + 1.0).unwrap().network.names()[1], "8000000000000001");
    for name in [2_f64.powi(53), 7.2e17] {
        assert_says(&with_target(name).unwrap_err(), &["edges, row 1", "lost digits"]);
    }
}
