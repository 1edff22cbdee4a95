//! spikewalk against public simulators: `cargo bench --bench peers [-- NET...]` prints the table of
//! docs/performance.md. SimPy and LINE take part if they are installed for `python3`.

#[path = "../support/nets.rs"]
mod nets;
mod reactions;

use nets::Net;
use serde_json::json;
use spikewalk::{Control, Mode, Quantity, Settings, Study};
use std::process::{Command, Stdio};
use std::time::Instant;

/// The longest run takes at least so many seconds more than the one before it.
const ENOUGH_SECONDS: f64 = 3.0;

/// What a simulator did with a net in a given model time.
#[derive(serde::Deserialize)]
struct Run {
    seconds: f64,
    q: Vec<f64>,
}

/// With the default replicas, which share the time, and all statistics.
fn spikewalk(net: &Net, time: f64) -> Option<Run> {
    let instance = net.instance();
    let run = |time| {
        let settings = Settings {
            time: Some(time),
            warmup: Some(0.0),
            threads: Some(1),
            seed: Some(1),
            ..Settings::default()
        };
        Study::new(Mode::Run, &settings).execute(&instance, Control::default()).ok()
    };
    // The default number of replicas depends on the net, so a run of next to no time finds it.
    let replicas = run(1e-9)?.run.simulated?.replicas;
    let start = Instant::now();
    let outcome = run(time / replicas as f64)?;
    let seconds = start.elapsed().as_secs_f64();
    let q = outcome.results.iter().filter(|row| row.quantity == Quantity::Q).filter_map(|row| row.estimate);
    Some(Run { seconds, q: q.collect() })
}

fn python(peer: &str, net: &Net, time: f64) -> Option<Run> {
    let neurons: Vec<_> = net.neurons.iter().map(|n| [n.rate, n.excitation, n.inhibition]).collect();
    let links: Vec<_> =
        net.links.iter().map(|link| (link.from, link.to, link.excite, link.inhibit)).collect();
    let spikes: f64 = net.neurons.iter().zip(&net.q).map(|(neuron, q)| neuron.rate * q * time).sum();
    let job = json!({ "neurons": neurons, "links": links, "time": time, "spikes": spikes });
    let mut command = Command::new("python3");
    command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/models.py"), peer]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
    serde_json::to_writer(std::io::BufWriter::new(child.stdin.take()?), &job).ok()?;
    serde_json::from_slice(&child.wait_with_output().ok()?.stdout).ok()
}

/// The events per second that a longer run adds, which leaves out the time to start and to finish.
fn speed(net: &Net, simulate: &dyn Fn(&Net, f64) -> Option<Run>) -> Option<f64> {
    let mut time = 2e3 / net.events_per_time();
    let mut shorter = simulate(net, time)?;
    loop {
        let longer = simulate(net, 4.0 * time)?;
        if longer.seconds - shorter.seconds > ENOUGH_SECONDS {
            // Only on a small net does every peer get far enough to show that it has the right model.
            let wrong = longer.q.iter().zip(&net.q).any(|(found, q)| (found - q).abs() > 0.05);
            assert!(net.neurons.len() > 10 || !wrong, "q is {:?}, not {:?}", longer.q, net.q);
            return Some(3.0 * time * net.events_per_time() / (longer.seconds - shorter.seconds));
        }
        (shorter, time) = (longer, 4.0 * time);
    }
}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    println!("| Net | spikewalk | rebop | SimPy | LINE | Against the best |\n|---|--:|--:|--:|--:|--:|");
    for recipe in
        nets::RECIPES[..5].iter().filter(|recipe| words.is_empty() || words.contains(&recipe.name.into()))
    {
        let net = recipe.build(1);
        let ours = speed(&net, &spikewalk).expect("the net is sound");
        let peers = [
            speed(&net, &reactions::simulate),
            speed(&net, &|net, time| python("simpy", net, time)),
            speed(&net, &|net, time| python("line", net, time)),
        ];
        let cells = peers.map(|speed| speed.map_or(String::new(), |speed| format!("{:.3}", speed / 1e6)));
        let ratio = peers.into_iter().flatten().reduce(f64::max).map(|best| format!("{:.0}×", ours / best));
        println!(
            "| {} | {:.0} | {} | {} |",
            recipe.name,
            ours / 1e6,
            cells.join(" | "),
            ratio.unwrap_or_default()
        );
    }
}
