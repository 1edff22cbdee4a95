//! Adjoint and tangent against finite differences of the whole solve.

use super::*;

const STEP: f64 = 1e-6;

fn objective(state: &SteadyState, slopes: &[Slopes]) -> f64 {
    let terms = state.neurons.iter().zip(slopes).map(|(state, by)| {
        by.q * state.q
            + by.load * state.load
            + by.potential * state.potential.unwrap_or(0.0)
            + by.firing_rate * state.firing_rate
    });
    terms.sum()
}

#[test]
fn the_adjoint_matches_finite_differences() {
    let mut saturated = 0;
    for seed in 0..90 {
        let (neurons, links) = match seed {
            0..60 => random_parts(seed, 6, if seed % 2 == 0 { 0.8 } else { 3.0 }),
            _ => mixed::mixed_parts(seed, 6, 0.25, false),
        };
        let rng = &mut ChaCha8Rng::seed_from_u64(!seed);
        let draw = |_| Slopes {
            q: rng.random(),
            load: rng.random(),
            potential: 0.01 * rng.random::<f64>(),
            firing_rate: rng.random(),
        };
        let (slopes, base): (Vec<_>, _) = ((0..6).map(draw).collect(), net(neurons.clone(), &links));
        let state = product_form(&base).unwrap();
        saturated += state.neurons.iter().filter(|neuron| neuron.saturated()).count();
        let gradients = Traffic::new(&base).adjoint(&state, &slopes).unwrap();

        let check = |exact: f64, moved: &dyn Fn(f64) -> Network| {
            let at = |steps: f64| objective(&product_form(&moved(steps * STEP)).unwrap(), &slopes);
            let numeric = (8.0 * (at(1.0) - at(-1.0)) - (at(2.0) - at(-2.0))) / (12.0 * STEP);
            assert!((exact - numeric).abs() < 1e-7 * (1.0 + exact.abs()), "seed {seed}: {exact} {numeric}");
        };
        for (index, &(from, to, ..)) in links.iter().enumerate() {
            let (from, to) = (from as usize, to as usize);
            let effect =
                if neurons[from].polarity == neurons[to].polarity { Effect::Raise } else { Effect::Lower };
            check(Gradient::of_weight(&base, &state, &gradients, [from, to], effect), &|step| {
                let (mut neurons, mut links) = (neurons.clone(), links.clone());
                let (before, after) = (neurons[from].rate, neurons[from].rate + step);
                for link in links.iter_mut().filter(|link| link.0 as usize == from) {
                    (link.2, link.3) = (link.2 * before / after, link.3 * before / after);
                }
                links[index].2 += step / after;
                neurons[from].rate = after;
                net(neurons, &links)
            });
        }
        for (index, gradient) in gradients.iter().enumerate() {
            let positive = neurons[index].polarity == Polarity::Positive;
            check(if positive { gradient.raising } else { gradient.lowering }, &|step| {
                let mut neurons = neurons.clone();
                neurons[index].excitation += step;
                net(neurons, &links)
            });
        }
    }
    assert!(saturated > 0);
}

#[test]
fn the_tangent_matches_finite_differences() {
    for seed in 0..20 {
        let moved = |step: f64| {
            let (mut neurons, mut links) = random_parts(seed, 100, 2.0);
            (neurons[0].rate, links[3].3) = (neurons[0].rate + step, links[3].3 + step);
            net(neurons, &links)
        };
        let (base, up, down) = (moved(0.0), moved(STEP), moved(-STEP));
        let stencil = [(0.5 / STEP, &up), (-0.5 / STEP, &down)];
        let tangent = Traffic::new(&base).tangent(&product_form(&base).unwrap(), &stencil).unwrap();
        for ((exact, up), down) in tangent.iter().zip(q(&up)).zip(q(&down)) {
            assert!((exact - (up - down) / (2.0 * STEP)).abs() < 1e-8, "seed {seed}");
        }
    }
}
