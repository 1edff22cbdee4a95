//! What `solve` says of its own accuracy.

use crate::support::{row, scenario};
use spikewalk::{Mark, Quantity};

fn tandem(capacity: u32, load: f64) -> spikewalk::Outcome {
    let text = format!(
        "model = 'gelenbe'
         defaults = {{ rate = 1, capacity = {capacity} }}
         neurons = [{{ name = 'a', excitation = {load} }}, {{ name = 'b' }}]
         synapses = [{{ from = 'a', to = 'b', excite = 1 }}]
         outputs = [{{ name = 'loss', value = '1 - firing_rate(a) / {load}' }}]"
    );
    spikewalk::solve(&scenario(&text)).unwrap()
}

#[test]
fn an_output_that_cancels_its_digits_shows_only_those_that_are_right() {
    let loss = |capacity| 0.5f64.powi(capacity + 1) / (1.0 - 0.5f64.powi(capacity + 1));
    let outcomes = [10, 35, 70].map(|capacity| tandem(capacity, 0.5));
    let [plain, partly, lost] = outcomes.each_ref().map(|outcome| row(outcome, "loss", Quantity::Value));
    assert!((plain.theory.unwrap() / loss(10) - 1.0).abs() < 1e-7 && plain.note.is_none());
    assert_eq!((partly.theory, partly.note), (Some(1.455e-11), Some(Mark::Imprecise)), "{:e}", loss(35));
    assert_eq!((lost.theory, lost.note), (None, Some(Mark::Imprecise)));
    assert!(outcomes[2].notes[0].contains("value(loss) is lost to rounding"), "{:?}", outcomes[2].notes);
}

#[test]
fn a_potential_that_depends_on_the_last_digits_of_its_rates_is_marked() {
    let text = "model = 'gelenbe'\nneurons = [{ name = 'a', rate = 1, excitation = 0.999999999999 }]";
    let outcome = spikewalk::solve(&scenario(text)).unwrap();
    let potential = row(&outcome, "a", Quantity::Potential);
    assert_eq!((potential.theory, potential.note), (Some(1e12), Some(Mark::Imprecise)));
    assert_eq!(row(&outcome, "a", Quantity::Q).note, None);
}

#[test]
fn an_approximation_names_the_neurons_that_it_is_for() {
    let text = "model = 'gelenbe'
        defaults = { rate = 1, excitation = 0.3 }
        neurons = [{ name = 'a' }, { name = 'b', excitation_intervals = 'fixed' }, { name = 'c' }]
        synapses = [{ from = 'a', to = 'b', excite = 1 }, { from = 'b', to = 'c', excite = 1 }]";
    let outcome = spikewalk::solve(&scenario(text)).unwrap();
    assert!(outcome.notes[0].contains(r#"not exact at "b", "c": neuron "b" has"#), "{:?}", outcome.notes);
}

#[test]
fn a_rare_loss_and_a_rare_tail_keep_their_digits() {
    let text = "model = 'gelenbe'
        defaults = { rate = 1, capacity = 390 }
        neurons = [{ name = 'a', excitation = 0.9 }, { name = 'b' }]
        synapses = [{ from = 'a', to = 'b', excite = 1 }]
        outputs = [{ name = 'lost', value = 'loss(a)' }, { name = 'full', value = 'tail(a, 390)' }]";
    let outcome = spikewalk::solve(&scenario(text)).unwrap();
    for output in ["lost", "full"].map(|name| row(&outcome, name, Quantity::Value)) {
        assert!(
            (output.theory.unwrap() / (0.1 * 0.9f64.powi(390)) - 1.0).abs() < 1e-7 && output.note.is_none()
        );
    }
}

#[test]
fn a_neutral_equilibrium_is_named_and_no_frequencies_are_offered() {
    let text = "model = 'eisman'
        neurons = [{ name = 'a', threshold = 1 }]
        axons = [{ from = 'a', to = 'a', weight = 1 }]";
    let notes = spikewalk::solve(&scenario(text)).unwrap().notes;
    assert!(notes[0].contains(r#"nothing pulls "a""#) && !notes[0].contains("0."), "{notes:?}");
}
