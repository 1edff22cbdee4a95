//! Every loop against closed forms, on nets that are not Markov chains.
//!
//! A user cannot choose among the uniform engine's loops, so these tests are inside the crate. Each net
//! runs alone, where the agenda is a tree, and as many separate copies, where it is a calendar.

use crate::{
    averages::Averages,
    outside::Totals,
    process::Process,
    tables::Tables,
    uniform::{Mode, Plan},
};
use spikewalk_model::{Names, gelenbe::*};
use spikewalk_stats::{Interrupt, Seed};
use std::sync::Arc;

const LOOPS: [Option<Mode>; 3] = [None, Some(Mode::Sparse), Some(Mode::Dense)];
const REPLICAS: u64 = 24;

/// What a test reads of the last neuron of a net.
#[derive(Debug, Clone, Copy)]
enum Reading {
    /// Long-run means, over this much time in all for each replica.
    Excited(f64),
    Potential(f64),
    /// The spikes in flight in the whole net.
    InFlight(f64),
    /// The potential at this time.
    PotentialAt(f64),
}

fn copies(neurons: &[Neuron], links: &[Link], count: usize) -> Network {
    let firsts = (0..count).map(|copy| (copy * neurons.len()) as u32);
    let moved = |neuron: &Neuron, first: u32| {
        let mut features = neuron.features().clone();
        features.triggers.iter_mut().for_each(|trigger| trigger.target += first);
        neuron.clone().with(features)
    };
    let all: Vec<_> = firsts.clone().flat_map(|first| neurons.iter().map(move |n| moved(n, first))).collect();
    let links = firsts
        .flat_map(|first| links.iter().map(move |l| Link { from: l.from + first, to: l.to + first, ..*l }));
    Network::new(Names::numbered("n", all.len()), all, links).unwrap()
}

/// The mean over the copies in one replica.
fn read(tables: &Tables, count: usize, reading: Reading, replica: u64) -> f64 {
    let (neurons, probes, layout) = (tables.net.neurons(), &tables.probes, tables.probes.layout());
    let initial = neurons.iter().map(|neuron| i64::from(neuron.initial));
    let mut process = Process::new(tables, initial, Seed::new(3, 0).stream(replica));
    let (mut means, mut squares) = (vec![0.0; layout.channels], vec![0.0; layout.state_variables]);
    let times = match reading {
        Reading::PotentialAt(time) => {
            squares.clear();
            [0.0, time / 3.0, time]
        }
        Reading::Excited(time) | Reading::Potential(time) | Reading::InFlight(time) => {
            [0.0, 120.0, 120.0 + time / count as f64]
        }
    };
    for span in [[times[0], times[1]], [times[1], times[2]]] {
        let mut averages = Averages::new(probes, &mut means, &mut squares);
        process.run(tables, span, &mut averages, None, &Interrupt::new()).unwrap();
        averages.finish(&process.world.potentials, span[1] - span[0]);
    }
    let lasts = (1..=count).map(|copy| copy * neurons.len() / count - 1);
    let sum: f64 = match reading {
        Reading::Excited(_) => lasts.map(|neuron| means[probes.excited(neuron)]).sum(),
        Reading::Potential(_) | Reading::PotentialAt(_) => lasts.map(|neuron| means[neuron]).sum(),
        Reading::InFlight(_) => means[neurons.len()],
    };
    sum / count as f64
}

/// Asserts that each loop is within 4.5 standard errors of the truth, and that those are under 6% of it.
#[track_caller]
fn check(neurons: &[Neuron], links: &[Link], reading: Reading, truth: f64) {
    for (mode, count) in LOOPS.into_iter().flat_map(|mode| [(mode, 1), (mode, 100)]) {
        let net = copies(neurons, links, count);
        let totals = Totals::of(&net);
        let tables = Tables::new(
            &net,
            totals,
            mode.map(|mode| Plan::in_mode(&net, totals.rate, Some(mode))),
            &crate::Setup::default(),
        );
        let values: Vec<f64> = (0..REPLICAS).map(|replica| read(&tables, count, reading, replica)).collect();
        let mean = values.iter().sum::<f64>() / REPLICAS as f64;
        let spread = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
        let margin = 4.5 * (spread / (REPLICAS * (REPLICAS - 1)) as f64).sqrt();
        let case = format!("{mode:?}, {count} copies, {reading:?}: {mean} ± {margin} for {truth}");
        assert!((mean - truth).abs() <= margin && margin < 0.06 * truth, "{case}");
    }
}

fn delayed(link: Link, mean: f64, shape: Shape) -> Link {
    Link { delay: Delay { mean, shape }, ..link }
}

fn excited_by(timing: Timing) -> Features {
    Features { excitation: timing, ..Features::default() }
}

#[test]
fn delays_leave_the_product_form_as_it_is() {
    let neurons = [Neuron::new(2.0, 1.0, 0.3), Neuron::new(1.5, 0.4, 0.2)];
    let (there, back, q) =
        (Link::new(0, 1, 0.4, 0.3), Link::new(1, 0, 0.2, 0.5), [0.430_945_48, 0.380_255_70]);
    let long_and_short = [delayed(there, 3.0, Shape::Fixed), delayed(back, 0.02, Shape::Fixed)];
    check(&neurons, &long_and_short, Reading::Excited(5e3), q[1]);
    let random =
        [delayed(there, 4.0, Shape::Uniform { spread: 0.25 }), delayed(back, 1.0, Shape::Exponential)];
    // By Little's law.
    check(&neurons, &random, Reading::InFlight(5e3), 2.0 * q[0] * 0.7 * 4.0 + 1.5 * q[1] * 0.7);
}

#[test]
fn a_spike_takes_just_its_delay() {
    // The source never runs out, and the target counts what has arrived.
    let neurons = [Neuron { initial: 100_000, ..Neuron::new(100.0, 0.0, 0.0) }, Neuron::default()];
    let link = delayed(Link::new(0, 1, 1.0, 0.0), 2.5, Shape::Fixed);
    check(&neurons, &[link], Reading::PotentialAt(6.5), 400.0);
}

#[test]
fn a_neuron_on_the_agenda_follows_pollaczek_and_khinchine() {
    // By Burke's theorem the first neuron passes on a Poisson stream, by firing and by its trigger alike.
    let moving = Features { triggers: vec![Trigger { target: 1, probability: 1.0 }], ..Features::default() };
    let link = Link::new(0, 1, 1.0, 0.0);
    let cases = [
        (Neuron::new(2.0, 0.5, 1.0).with(moving), link, Shape::Gamma { shape: 2.0 }, 0.5),
        (Neuron::new(2.0, 0.5, 0.0), delayed(link, 3.0, Shape::Fixed), Shape::Fixed, 0.0),
    ];
    for (source, link, shape, variance) in cases {
        let server = Features { firing: Timing::Renewal(shape), ..Features::default() };
        let neurons = [source, Neuron::new(1.0, 0.0, 0.0).with(server)];
        check(&neurons, &[link], Reading::Potential(8e3), 0.5 + 0.25 * (1.0 + variance));
    }
}

#[test]
fn a_cancelled_interval_never_ends() {
    // With room for one unit, a stay lasts for the fixed interval 1 or until inhibition at the rate 2.
    let features =
        Features { firing: Timing::Renewal(Shape::Fixed), capacity: Some(1), ..Features::default() };
    let stay = (1.0 - (-2f64).exp()) / 2.0;
    check(
        &[Neuron::new(1.0, 3.0, 2.0).with(features)],
        &[],
        Reading::Excited(2e3),
        stay / (stay + 1.0 / 3.0),
    );
}

#[test]
fn regular_arrivals_give_the_mean_of_the_d_m_1_queue() {
    // At a load of 0.5, σ solves σ = exp(−2(1 − σ)).
    let neuron = Neuron::new(2.0, 1.0, 0.0).with(excited_by(Timing::Renewal(Shape::Fixed)));
    check(&[neuron], &[], Reading::Potential(2e4), 0.5 / (1.0 - 0.203_187_87));
}

#[test]
fn a_schedule_brings_the_integral_of_its_rate() {
    for (period, time, integral) in [(None, 12.0, 380.0), (Some(4.0), 22.5, 320.0)] {
        let schedule = Schedule { steps: vec![(0.0, 0.0), (1.0, 20.0), (2.0, 0.0), (3.0, 40.0)], period };
        let counter = Neuron::default().with(excited_by(Timing::Varying(Arc::new(schedule))));
        check(&[counter], &[], Reading::PotentialAt(time), integral);
    }
}

#[test]
fn servers_in_the_table_send_their_spikes_along_delays() {
    // By Burke's theorem, three servers pass on their Poisson stream.
    let servers = Features { servers: Servers::Finite(3), ..Features::default() };
    let neurons = [Neuron::new(1.0, 2.0, 0.0).with(servers), Neuron::new(4.0, 0.0, 0.0)];
    let link = delayed(Link::new(0, 1, 1.0, 0.0), 3.0, Shape::Fixed);
    check(&neurons, &[link], Reading::Excited(3e3), 0.5);
}

#[test]
fn a_sine_is_thinned_to_the_integral_of_its_rate() {
    let sine = Timing::Sine(Sine { mean: 50.0, amplitude: 50.0, period: 8.0 });
    let half_a_cycle = 200.0 + 400.0 / std::f64::consts::PI;
    check(&[Neuron::default().with(excited_by(sine))], &[], Reading::PotentialAt(4.0), half_a_cycle);
}
