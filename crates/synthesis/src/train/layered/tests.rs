//! The layered net: its algebra, the scenario that it becomes, and the choices that are made for it.

use super::{
    Layout, document,
    encoding::{Encoding, Inputs},
    net::{Layer, Pass},
    readout::{CENTRE, Head, Readout},
};
use crate::train::{Data, Options, Trained, score::Rows, testing::*, train};
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk_analytic::gelenbe::product_form;
use spikewalk_model::Network;
use spikewalk_scenario::Table;

/// Numbers, labels and missing cells, with a number and a class to learn.
const MIXED: &str =
    "x,z,colour,y,side\n1,-5,red,3,left\n2,NA,blue,1,left\n4,7,,4,right\n9,0,red,2,up\n5,1,blue,8,right\n";

fn random_layers(sizes: &[usize]) -> Vec<Layer> {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let weights = |&[from, to]: &[usize; 2]| {
        Array2::from_shape_simple_fn((from + 1, 2 * to), || rng.random_range(0.1..2.0))
    };
    sizes.array_windows().map(weights).map(|weights| Layer::new(weights, 0.4)).collect()
}

/// Runs a check on an untrained net with two hidden layers for the [`MIXED`] table.
fn with_random_net(check: impl FnOnce(Rows, Layout, &Encoding, Vec<Layer>)) {
    let (table, rows) = (table(MIXED), [0, 1, 2, 3, 4]);
    let options = Options { target: vec!["y".into(), "side".into()], ..Options::default() };
    let (schema, layout) = Layout::new(&table, &rows, &options, &mut Vec::new()).unwrap();
    let rows = Rows { data: &Data::read(&schema, &table).unwrap(), rows: &rows };
    let encoding = Encoding::new(rows, &Inputs::new(rows), 2);
    check(rows, layout, &encoding, random_layers(&[encoding.neurons(), 3, 2, 4]));
}

#[test]
fn the_gradient_matches_finite_differences() {
    with_random_net(|rows, _, encoding, layers| {
        let (inputs, readout) =
            (encoding.activities(&Inputs::new(rows), rows.rows, || 0.0), Readout::new(rows));
        let loss = |layers: &[Layer]| readout.loss(Pass::forward(layers, inputs.view()).outputs(), rows.rows);
        let gradients = Pass::forward(&layers, inputs.view()).backward(loss(&layers).1);
        for (depth, gradient) in gradients.iter().enumerate() {
            // The net works in single precision, which limits a difference to about three digits.
            let tolerance = 0.01 * gradient.fold(0.0, |most, slope| slope.abs().max(most));
            for (place, &exact) in gradient.indexed_iter() {
                let at = |step| {
                    let mut moved = layers.clone();
                    moved[depth].weights[place] += step;
                    loss(&moved).0
                };
                let numeric = ((at(0.01) - at(-0.01)) / 0.02) as f32;
                assert!((exact - numeric).abs() < tolerance, "layer {depth}, {place:?}: {exact} {numeric}");
            }
        }
    });
}

#[test]
fn the_general_solver_finds_the_matrices_answers_in_the_written_scenario() {
    with_random_net(|rows, layout, encoding, layers| {
        let (inputs, heads, cap) =
            (encoding.activities(&Inputs::new(rows), rows.rows, || 0.0), Readout::new(rows).heads, 0.7);
        let written = document::write(rows.data.schema, layout, (encoding, &layers, &heads), cap);
        let (written, pass) = (scenario(&written.to_toml()), Pass::forward(&layers, inputs.view()));
        let Head::Number { mean, deviation, gain, .. } = heads[0] else { panic!("`y` is a number") };
        for (row, activities) in pass.outputs().rows().into_iter().enumerate() {
            let instance = rows.data.instance(&written, &[], row).unwrap();
            let Network::Gelenbe(net) = &instance.network else { panic!("a Gelenbe net") };
            let neurons = product_form(net).unwrap().neurons;
            for (neuron, &h) in neurons.iter().rev().zip(activities.iter().rev()) {
                assert!((neuron.q - cap * f64::from(h)).abs() < 1e-5, "row {row}: {} {h}", neuron.q);
            }
            let y = instance.outputs[0].value(|at| Some(neurons[at.neuron as usize].q)).unwrap();
            assert!((y - mean - deviation * gain * (f64::from(activities[0]) - CENTRE)).abs() < 1e-3);
            assert!(neurons.iter().all(|neuron| neuron.load < cap));
        }
    });
}

fn r_squared(net: &Trained) -> [f64; 2] {
    let target = &net.targets[0];
    [&target.training, target.held_out.as_ref().unwrap_or(&target.training)]
        .map(|score| score.r_squared.unwrap())
}

#[test]
fn a_wavy_function_gets_a_larger_net_than_a_plane() {
    let noise = |x: f64| 0.1 * (1e6 * x).sin();
    let plane = trained(None, &square(400, |x, z| (x - 2.0 * z + noise(x)).to_string()), &learning("y"));
    let wavy =
        trained(None, &square(400, |x, z| ((14.0 * x).sin() * z + noise(x)).to_string()), &learning("y"));
    assert!(
        r_squared(&plane)[1] > 0.97 && r_squared(&wavy)[1] > 0.93,
        "{:?}",
        [&plane, &wavy].map(r_squared)
    );
    assert!(plane.neurons < wavy.neurons, "{} {}", plane.neurons, wavy.neurons);
}

#[test]
fn noise_is_learnt_only_if_validation_is_turned_off() {
    let noise = square(40, |x, z| (1e6 * x * z).sin().to_string());
    let fit = |validation| {
        let options = Options { validation, holdout: Some(0.0), iterations: Some(60), ..learning("y") };
        r_squared(&trained(None, &noise, &options))[0]
    };
    let (stopped, memorized) = (fit(None), fit(Some(0.0)));
    assert!(stopped < 0.5 && memorized > 0.9, "{stopped} {memorized}");
}

#[test]
fn the_held_out_rows_change_nothing_in_the_net() {
    let learn = |held_out: &str| {
        let rows: String = (0..30)
            .map(|row| format!("{},{},{}\n", row % 7, ["a", "b"][row % 2], row % 7 * (row % 2)))
            .collect();
        let options = Options { test_rows: vec![0, 1], iterations: Some(10), ..learning("y") };
        let mut document = trained(None, &table(&format!("x,kind,y\n{held_out}{rows}")), &options).document;
        document.comment.clear();
        document.to_toml()
    };
    assert_eq!(learn("1,a,0\n2,b,2\n"), learn("NA,c,900\n-50,,7\n"));
}

#[test]
fn missing_cells_are_counted_and_rows_without_a_target_are_left_out() {
    // The class is `gap` exactly where x is missing, in whichever way that is written.
    let marks = ["", "NA", "?", "nan"];
    let row = |row: usize| match row % 3 {
        0 => format!("{},gap\n", marks[row % 4]),
        _ => format!("{},{}\n", row % 10, if row % 10 < 5 { "low" } else { "high" }),
    };
    let data: Table = table(&format!("x,y\n3,\n4,\n{}", (0..60).map(row).collect::<String>()));
    let net = train(None, &data, Some(&data), &learning("y"), &|_| true).unwrap();
    let score = net.targets[0].held_out.as_ref().unwrap();
    assert_eq!((net.targets[0].training.rows, score.rows, score.accuracy), (60, 60, Some(1.0)));
    assert_eq!(net.notes[0], "2 rows without a target are left out");
    assert!(net.notes[1].starts_with("20 missing cells (20 in \"x\")"), "{:?}", net.notes);
}

#[test]
fn na_is_a_label_among_words_and_a_gap_among_numbers() {
    let classes = |column: [&str; 3]| {
        let data = table(&format!("x,y\n1,{}\n2,{}\n3,{}\n", column[0], column[1], column[2]));
        trained(None, &data, &Options { classes: true, iterations: Some(1), ..learning("y") })
            .targets
            .remove(0)
            .classes
    };
    assert_eq!(classes(["EU", "NA", "AS"]), ["AS", "EU", "NA"]);
    assert_eq!(classes(["10", "NA", "9"]), ["9", "10"]);
}
