//! What users wait for: `cargo bench --bench verdicts [-- WORD]` prints the times to a verdict in
//! docs/performance.md, or those of the nets whose name holds WORD.

#[path = "support/nets.rs"]
mod nets;

use spikewalk::{Control, Mode, Settings, Study};
use spikewalk_engine::Simulation;
use spikewalk_stats::{Interrupt, Seed, Simulator};
use std::time::Instant;

/// The events per second of the engine alone, with nothing observed.
fn bare_speed(net: &nets::Net) -> f64 {
    let (network, seed) = (net.network(), Seed::new(1, 0));
    let simulation = Simulation::new(&network, None, seed).expect("the net is sound");
    let (mut replica, mut values) =
        (simulation.replica(seed.stream(0)), vec![0.0; simulation.layout().channels]);
    let start = Instant::now();
    replica.sample(2e8 / net.events_per_time(), &mut values, &Interrupt::new()).expect("nothing halts it");
    replica.effort().events as f64 / start.elapsed().as_secs_f64()
}

fn main() {
    let word = std::env::args().skip(1).find(|word| !word.starts_with("--")).unwrap_or_default();
    println!("| Net | Events | Seconds, 1 thread | 2 threads | Gain | Of the bare engine's speed |");
    println!("|---|--:|--:|--:|--:|--:|");
    for recipe in nets::RECIPES.iter().filter(|recipe| recipe.name.contains(&word)) {
        let net = recipe.build(1);
        let instance = net.instance();
        let [(one, events), (two, _)] = [1, 2].map(|threads| {
            let settings = Settings { threads: Some(threads), seed: Some(1), ..Settings::default() };
            let start = Instant::now();
            let outcome = Study::new(Mode::Validate, &settings).execute(&instance, Control::default());
            let seconds = start.elapsed().as_secs_f64();
            (
                seconds,
                outcome.expect("the net is sound").run.simulated.expect("validate simulates").events as f64,
            )
        });
        let (gain, share) = (one / two, 100.0 * events / one / bare_speed(&net));
        println!("| {} | {events:.1e} | {one:.2} | {two:.2} | {gain:.2}× | {share:.0}% |", recipe.name);
    }
}
