//! The bundled models of real systems do what their comments say.

use crate::support::{example, row, seeded};
use spikewalk::{Control, Mode, Outcome, Quantity, Settings, Study};

fn study(mode: Mode, name: &str, set: &[(&str, f64)], at: Option<&str>) -> Outcome {
    let settings = Settings { at: at.map(|times| times.parse().unwrap()), ..seeded(1) };
    Study::new(mode, &settings).execute(&example(name, set), Control::default()).unwrap()
}

#[test]
fn energy_packets_carry_every_job() {
    let solved = study(Mode::Solve, "energy-packets", &[], None);
    let [sensor, radio] = ["sensor", "radio"].map(|name| row(&solved, name, Quantity::Q).theory.unwrap());
    // Of 3 packets, 1.8 reach the sensor and move a job each; 0.9 reach the radio and send up to three.
    assert!((1.8 * sensor - 0.6).abs() < 1e-12);
    assert!((0.9 * (radio + radio.powi(2) + radio.powi(3)) - 0.6).abs() < 1e-12);
}

#[test]
fn a_late_repressor_makes_the_mrna_overshoot_the_same_steady_state() {
    let mrna = |mode, lag, at| {
        let outcome = study(mode, "gene-regulation", &[("lag", lag)], at);
        let found = row(&outcome, "mrna", Quantity::Potential);
        found.theory.or(found.estimate).unwrap()
    };
    let steady = mrna(Mode::Solve, 8.0, None);
    assert_eq!(steady, mrna(Mode::Solve, 0.01, None));
    assert!(mrna(Mode::Run, 8.0, Some("14")) > 1.5 * steady);
    assert!(mrna(Mode::Run, 0.01, Some("14")) < 1.1 * steady);
}

#[test]
fn inhibition_alone_keeps_the_balanced_net_from_saturating() {
    for (gain, expected) in [(0.9, 0), (0.0, 40)] {
        let solved = study(Mode::Solve, "balanced", &[("gain", gain)], None);
        let saturated =
            solved.results.iter().filter(|row| row.quantity == Quantity::Q && row.theory == Some(1.0));
        assert_eq!(saturated.count(), expected);
    }
}

#[test]
fn the_step_response_moves_from_one_steady_state_to_the_other() {
    for (time, drive) in [("6", 0.4), ("200", 1.4)] {
        let solved = study(Mode::Solve, "step-response", &[], Some(time));
        let second = row(&solved, "second", Quantity::Q).theory.unwrap();
        assert!((second - 0.8 * drive / 2.0).abs() < 0.002, "{second} at {time}");
    }
}
