//! The queues of the textbooks.

use super::{
    chain::means,
    mixed::{predict_all, switching},
    *,
};
use spikewalk_model::Quantity::{self, FiringRate, Loss, Potential, Q, Tail};

/// Some quantities of one neuron, which must be exact.
#[track_caller]
fn exact<const N: usize>(net: &Network, neuron: usize, quantities: [Quantity; N]) -> [f64; N] {
    let forecast = predict_all(net, quantities.into_iter()).neurons.remove(neuron);
    let means = quantities.map(|quantity| forecast.mean(quantity).unwrap());
    assert!(forecast.method.is_exact() && means.iter().all(|mean| mean.error < 1e-7), "{forecast:?}");
    means.map(|mean| mean.value)
}

fn lone<const N: usize>(neuron: Neuron, quantities: [Quantity; N]) -> [f64; N] {
    exact(&net([neuron], &[]), 0, quantities)
}

fn queue(load: f64) -> Neuron {
    Neuron::new(1.0, load, 0.0)
}

fn ring(count: u32) -> Vec<Wire> {
    (0..count).map(|from| (from, (from + 1) % count, 1.0, 0.0)).collect()
}

#[test]
fn a_rare_loss_keeps_its_digits() {
    let buffers = net([queue(0.9).capacity(390), queue(0.0).capacity(390)], &[(0, 1, 1.0, 0.0)]);
    let loss = spikewalk_model::Reading { quantity: Loss, neuron: 0 };
    let found =
        predict_with(&buffers, &Requests::new(&buffers, [loss])).unwrap().mean(&buffers, loss).unwrap();
    assert_near(&[found.value], &[0.1 * 0.9f64.powi(390)], 1e-12);
    assert_near(&[found.value], &[1.43e-19], 5e-3);
}

#[test]
fn a_rare_tail_behind_a_bottleneck_keeps_its_digits() {
    // The capacity is out of reach, so the chain must find the product form.
    let tandem = net([queue(0.6).capacity(100_000), Neuron::firing_at(2.0)], &[(0, 1, 1.0, 0.0)]);
    assert_near(&exact(&tandem, 1, [Tail(40)]), &[0.3f64.powi(40)], 1e-7);
    let beyond = predict_all(&tandem, [Tail(10_000_000)].into_iter()).neurons.remove(1);
    assert!(beyond.method.is_exact() && beyond.mean(Tail(10_000_000)).unwrap().error >= 1.0);
}

#[test]
fn servers_give_the_formulas_of_erlang() {
    let three = queue(2.0).servers(Servers::Finite(3));
    assert_near(
        &lone(three.clone(), [Q, Potential, FiringRate, Tail(3)]),
        &[8.0 / 9.0, 26.0 / 9.0, 2.0, 4.0 / 9.0],
        1e-14,
    );
    let fixed = Timing::Renewal(Shape::Fixed);
    assert_near(&lone(three.capacity(3).firing_timing(fixed.clone()), [Loss]), &[4.0 / 19.0], 1e-14);
    let countless = |load| queue(load).servers(Servers::Infinite).firing_timing(fixed.clone());
    assert_near(&lone(countless(2.0), [Q, Potential]), &[1.0 - (-2f64).exp(), 2.0], 1e-14);
    assert_near(&lone(countless(1e12), [Q, Potential]), &[1.0, 1e12], 1e-14);
    let endless = net([queue(1.0).servers(Servers::Infinite)], &ring(1));
    assert!(matches!(predict(&endless), Err(Error::Runaway { .. })));
}

#[test]
fn an_overloaded_group_shares_out_its_growth() {
    // With G = 1 the shares are 1/(1 + 1) and 2/(3 + 1).
    let cell = net([queue(1.0).group("cell"), Neuron::new(3.0, 2.0, 0.0).group("cell")], &[]);
    let prediction = predict(&cell).unwrap();
    assert!(
        prediction.neurons.iter().all(|member| member.saturated() && (member.q.value - 0.5).abs() < 1e-14)
    );
}

#[test]
fn batches_and_breakdowns_match_their_closed_forms() {
    // The mean of M[X]/M/1 is ρ·(1 + E X²/E X)/(2·(1 − ρ)).
    assert_near(&lone(queue(0.2).excitation_batch(Batch::Fixed(3)), [Q, Potential]), &[0.6, 3.0], 1e-7);
    assert_near(&lone(queue(0.2).excitation_batch(Batch::Geometric { p: 0.4 }), [Potential]), &[2.5], 1e-7);
    // A batch of 3 finds a single place free two thirds of the time.
    assert_near(&lone(queue(0.5).excitation_batch(Batch::Fixed(3)).capacity(1), [Loss]), &[7.0 / 9.0], 1e-14);
    // White and Christie: (λ + λ·u/β·r·p)/(r·p − λ), for a server that is up with p = 1 − u and repaired at the rate β.
    let breaking = queue(0.5).firing_timing(switching([(8.0, 1.0), (2.0, 0.0)]));
    assert_near(&lone(breaking, [Potential, FiringRate]), &[(0.5 + 0.5 * 0.2 * 2.0 * 0.8) / 0.3, 0.5], 1e-7);
}

#[test]
fn embedded_chains_match_published_values() {
    let fixed = || Timing::Renewal(Shape::Fixed);
    assert_near(&lone(queue(0.7).firing_timing(fixed()).capacity(30), [Loss]), &[7.5e-10], 1e-2);
    assert_near(&lone(queue(0.7).firing_timing(fixed()), [Tail(2)]), &[1.0 - 0.3 * 0.7f64.exp()], 1e-13);
    let bursty = queue(0.8).excitation_timing(Timing::Renewal(Shape::Gamma { shape: 0.25 }));
    assert_near(&lone(bursty.clone(), [Q, Potential]), &[0.8, 9.56], 1e-3);
    let wanted = [Q, Potential, Tail(9)];
    assert_near(&lone(bursty.clone().capacity(600), wanted), &lone(bursty, wanted), 1e-10);
    assert_near(&lone(queue(0.5).excitation_timing(fixed()).capacity(1), [Loss]), &[(-2f64).exp()], 1e-14);
}

#[test]
fn every_shape_of_interval_gives_the_known_means() {
    let shapes = [Shape::Uniform { spread: 1.0 }, Shape::Gamma { shape: 0.3 }, Shape::Gamma { shape: 1e6 }];
    for shape in shapes.into_iter().chain([
        Shape::Lognormal { sigma: 0.4 },
        Shape::Weibull { shape: 0.8 },
        Shape::Weibull { shape: 50.0 },
    ]) {
        // A roomy queue has the Pollaczek–Khinchine mean, and one with a single place loses ρ/(1 + ρ).
        let neuron = queue(0.5).firing_timing(Timing::Renewal(shape));
        assert_near(
            &lone(neuron.clone().capacity(300), [Potential]),
            &lone(neuron.clone(), [Potential]),
            1e-10,
        );
        assert_near(&lone(neuron.capacity(1), [Loss]), &[1.0 / 3.0], 1e-12);
    }
    // These shapes are exponential under another name.
    for timing in [Shape::Gamma { shape: 1.0 }, Shape::Weibull { shape: 1.0 }].map(Timing::Renewal) {
        for (neuron, wanted) in
            [queue(0.3), queue(2.5)].map(|neuron| (neuron.capacity(200), [Potential, Loss, Tail(70)]))
        {
            let truth = lone(neuron.clone(), wanted);
            assert_near(&lone(neuron.clone().firing_timing(timing.clone()), wanted), &truth, 1e-10);
            assert_near(&lone(neuron.excitation_timing(timing.clone()), wanted), &truth, 1e-10);
        }
    }
}

#[test]
fn closed_nets_match_their_closed_forms() {
    let mut neurons = vec![queue(0.0); 8];
    neurons[0].initial = 20;
    assert_near(&exact(&net(neurons, &ring(8)), 3, [Q, Potential]), &[20.0 / 27.0, 2.5], 1e-13);

    let back = Link { delay: Delay::fixed(2.0), ..Link::new(0, 0, 1.0, 0.0) };
    let delayed = Network::new(Names::numbered("n", 1), vec![queue(0.0).initial(3)], [back]).unwrap();
    assert_near(&exact(&delayed, 0, [Q]), &[15.0 / 19.0], 1e-13);

    let equal = predict(&net(vec![queue(0.0).initial(100); 100], &ring(100))).unwrap();
    assert_near(&means(&equal, 57), &[10_000.0 / 10_099.0, 100.0], 1e-10);
}

#[test]
fn a_large_closed_net_with_servers_keeps_its_units_and_its_flow() {
    let station = |place: u32| {
        let servers =
            if place.is_multiple_of(10) { Servers::Infinite } else { Servers::Finite(1 + place % 7 * 5) };
        let rate = if servers == Servers::Infinite {
            0.002
        } else {
            (1.0 + f64::from(place) / 99.0) / servers.count()
        };
        Neuron::firing_at(rate).servers(servers).initial(100)
    };
    let prediction = predict(&net((0..100).map(station).collect::<Vec<_>>(), &ring(100))).unwrap();
    let units: f64 = (0..100).map(|neuron| means(&prediction, neuron)[1]).sum();
    assert_near(&[units], &[10_000.0], 1e-10);
    let spikes: Vec<f64> = prediction.neurons.iter().map(|neuron| neuron.firing_rate.value).collect();
    assert_near(&spikes, &[spikes[0]; 100], 1e-10);
}
