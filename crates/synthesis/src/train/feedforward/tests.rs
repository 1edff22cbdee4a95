//! The shortcut against the general solver.

use super::Feedforward;
use crate::train::{Data, Schema, testing::*};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spikewalk_scenario::{Scenario, Table};

/// For each row, the first output by the shortcut; `None` if the scenario has no shortcut.
fn shortcut(scenario: &Scenario, table: &Table, set: &[(String, f64)]) -> Option<Vec<Option<f64>>> {
    let schema = Schema::new(scenario, &["x", "z"]).unwrap();
    let data = Data::read(&schema, table).unwrap();
    let block = Feedforward::of(scenario, &schema, set, &scenario.build(set).unwrap())?
        .evaluate(&data, 0..table.rows());
    Some((0..table.rows()).map(|row| block.outputs(row)?.next()).collect())
}

/// Eight neurons of either polarity, listed against the flow, with synapses that skip layers.
fn random_net(rng: &mut ChaCha8Rng) -> Scenario {
    let drives =
        ["'x'", "'scaled'", "'max(x, z, 0.3) / 2'", "'min(gain, 1 - z) * (x + z) / 4'", "'exp(-z)'", "0.2"];
    let mut text = String::from(
        "model = 'gelenbe'
        parameters = { scaled = 'max(0, square - 0.1)', square = 'gain * x^2', x = 0, z = 0, gain = 0.9 }
        outputs = [{ name = 'y', value = 'potential(n0) + z * firing_rate(n1) / (gain + q(n5))' }]",
    );
    for from in 0..8 {
        let [excitation, inhibition] = [(); 2].map(|()| drives[rng.random_range(0..drives.len())]);
        let (rate, polarity) = (rng.random_range(3.0..5.0), ["positive", "negative"][rng.random_range(0..2)]);
        text += &format!("\n[[neurons]]\nname = 'n{from}'\nrate = {rate}\npolarity = '{polarity}'\n");
        text += &format!("excitation = {excitation}\ninhibition = {inhibition}");
        for to in 0..from {
            let [excite, inhibit] = [(); 2].map(|()| rng.random_range(-0.07..0.07_f64).max(0.0));
            text += &format!(
                "\n[[synapses]]\nfrom = 'n{from}'\nto = 'n{to}'\nexcite = {excite}\ninhibit = {inhibit}\ndelay = 1"
            );
        }
    }
    scenario(&text)
}

#[test]
fn it_agrees_with_the_general_solver_on_random_nets() {
    let (rng, points) = (&mut ChaCha8Rng::seed_from_u64(4), square(9, |_, _| "0".into()));
    let [xs, zs] = ["x", "z"].map(|name| points.numbers(name).unwrap());
    for overridden in ["gain", "square"].repeat(15) {
        let (net, set) = (random_net(rng), [(overridden.to_owned(), 0.5)]);
        for (row, fast) in shortcut(&net, &points, &set).unwrap().into_iter().enumerate() {
            let (general, _) = answer(&net, &[&set[..], &at(xs[row], zs[row])].concat());
            assert!((fast.unwrap() - general).abs() < 1e-13, "{fast:?} {general}");
        }
    }
}

/// The scenario of a neuron `a` that drives a neuron `b`, with more keys for `b` and at the top.
fn pair(keys_of_b: &str, more: &str) -> Scenario {
    scenario(&format!(
        "model = 'gelenbe'
        parameters = {{ x = 0.5, z = 0.5, root = 'sqrt(z)' }}
        neurons = [{{ name = 'a', rate = 1, excitation = 'x' }}, {{ name = 'b', {keys_of_b} }}]
        outputs = [{{ name = 'y', value = 'q(b) / z' }}]
        [[synapses]]
        from = 'a'
        to = 'b'
        excite = 0.5
        {more}"
    ))
}

#[test]
fn a_row_out_of_the_ordinary_is_left_to_the_general_solver() {
    // An ordinary row; saturation; a negative rate; an undefined parameter; an undefined output; a limit.
    let rows = table("x,z\n0.5,1\n1.5,1\n-0.1,1\n0.5,-1\n0.5,0\n0.5,3\n");
    let answers = shortcut(&pair("rate = 2", "[limits]\nz = [-2, 2]"), &rows, &[]).unwrap();
    assert_eq!(answers, [Some(0.125), None, None, None, None, None]);
}

#[test]
fn a_net_out_of_the_ordinary_has_no_shortcut() {
    let cases = [
        ("rate = '1 + root'", ""),
        ("rate = 2, batch = 2", ""),
        ("rate = 2", "inhibit = 'x / 4'"),
        ("rate = 2", "[defaults]\ninhibition = 'z'"),
        ("rate = 2", "[[synapses]]\nfrom = 'b'\nto = 'a'\ninhibit = 0.1"),
    ];
    for (keys, more) in cases {
        assert!(shortcut(&pair(keys, more), &table("x,z\n0.5,1\n"), &[]).is_none(), "{keys} {more}");
    }
}
