//! Chains against closed forms.

use super::*;
use crate::Error;

/// The stationary law, with every probability asked for.
fn stationary(chain: &Chain, start: &[f64]) -> Result<Stationary, Error> {
    chain.stationary(start, &<[f64]>::to_vec, &mut Work::default())
}

/// Independent queues with room for `room` each, whose law is a product of truncated geometric laws.
fn queues<const N: usize>(room: u32, rates: [(f64, f64); N]) -> (Chain, Vec<[u32; N]>) {
    let moves = |state: &[u32; N], moves: &mut Vec<_>| {
        for (queue, (up, down)) in rates.into_iter().enumerate() {
            for (level, rate) in [(room.min(state[queue] + 1), up), (state[queue].saturating_sub(1), down)] {
                let mut next = *state;
                next[queue] = level;
                moves.push((next, rate));
            }
        }
    };
    Chain::explore([[0; N]], 100_000, &mut Work::default(), moves).unwrap()
}

fn geometric(ratio: f64, room: u32, level: u32) -> f64 {
    ratio.powi(level as i32) * (1.0 - ratio) / (1.0 - ratio.powi(room as i32 + 1))
}

#[test]
fn elimination_keeps_relative_accuracy_with_rates_far_apart() {
    let (chain, states) = queues(20, [(1e-9, 1e-6), (3e6, 4e6)]);
    for (p, [a, b]) in stationary(&chain, &[1.0]).unwrap().law.into_iter().zip(states) {
        assert!((p / (geometric(1e-3, 20, a) * geometric(0.75, 20, b)) - 1.0).abs() < 1e-12);
    }
}

#[test]
fn a_chain_may_drift_far_from_its_start() {
    let law = stationary(&queues(5000, [(2.0, 1.0)]).0, &[1.0]).unwrap().law;
    assert!((law[5000] - 0.5).abs() < 1e-14 && law[0] == 0.0);
}

#[test]
fn a_large_grid_keeps_the_digits_of_its_rarest_state() {
    let (chain, states) = queues(200, [(0.5, 1.0), (3.0, 1.0)]);
    for (p, [a, b]) in stationary(&chain, &[1.0]).unwrap().law.into_iter().zip(states) {
        assert!((p / (geometric(0.5, 200, a) * geometric(3.0, 200, b)) - 1.0).abs() < 1e-11);
    }
}

#[test]
fn iteration_resolves_a_tiny_mean() {
    let rates = [(0.5, 1.0), (900.0, 1000.0), (0.012, 0.01), (1e-6, 2.0)];
    let (chain, states) = queues(6, rates);
    let full = |law: &[f64]| {
        let share =
            |queue: usize| states.iter().zip(law).filter(|(s, _)| s[queue] == 6).map(|(_, p)| p).sum();
        (0..4).map(share).collect::<Vec<f64>>()
    };
    let (law, error) = iteration::iterate(&chain, &full, &mut Work::default()).unwrap();
    for (found, (up, down)) in full(&law).into_iter().zip(rates) {
        assert!((found / geometric(up / down, 6, 6) - 1.0).abs() < 1e-8 && error < 1e-8, "{found:e}");
    }
}

#[test]
fn iteration_is_right_or_refuses_where_the_chain_nearly_falls_apart() {
    for slow in [1e-6, 1e-12, 1e-18, 1e-40] {
        let (chain, states) = queues(4, [(0.5, 1.0), (0.9, 1.0), (0.7, 1.0), (slow, 3.0 * slow)]);
        let empty =
            |law: &[f64]| vec![states.iter().zip(law).filter(|(s, _)| s[3] == 0).map(|(_, p)| p).sum()];
        match iteration::iterate(&chain, &empty, &mut Work::default()) {
            Ok((law, _)) => {
                assert!((empty(&law)[0] / geometric(1.0 / 3.0, 4, 0) - 1.0).abs() < 1e-8, "{slow}")
            }
            Err(error) => assert!(slow < 1e-6, "{error}"),
        }
    }
}

#[test]
fn a_gambler_is_ruined_with_the_textbook_chance() {
    let chain = Chain::new(
        12,
        (1..10).flat_map(|k| [(k, k + 1, 2.0), (k, k - 1, 3.0)]).chain([(10, 11, 1.0), (11, 10, 3.0)]),
    );
    let law = stationary(&chain, &[0.0, 0.0, 0.0, 1.0]).unwrap().law;
    let wins = (1.5f64.powi(3) - 1.0) / (1.5f64.powi(10) - 1.0);
    assert!((law[0] - (1.0 - wins)).abs() < 1e-14 && (law[11] - wins / 4.0).abs() < 1e-14);
    assert_eq!(chain.closed_classes(&[1.0]), [[0]]);
}

#[test]
fn a_switch_relaxes_exponentially() {
    let chain = Chain::new(2, [(0, 1, 2.0), (1, 0, 3.0)]);
    for time in [0.0, 1e-3, 0.4, 300.0, 1e15] {
        let mut transient = Transient::new(vec![1.0], Transient::TOLERANCE);
        transient.advance(&chain, time, &mut Work::default()).unwrap();
        let on = transient.law[1];
        assert!((on - 0.4 * (1.0 - (-5.0 * time).exp())).abs() < 1e-13, "{time}");
    }
}

#[test]
fn an_endless_chain_is_refused() {
    let endless = Chain::explore([0u64], 1000, &mut Work::default(), |&k, moves| moves.push((k + 1, 1.0)));
    assert!(matches!(endless, Err(Error::TooLarge { limit: 1000, .. })));
}
