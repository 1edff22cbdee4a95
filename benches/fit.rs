//! `cargo bench --bench fit [-- WORD...]` prints the figures of docs/guides/fitting.md, or the rows whose
//! name holds a WORD.

use spikewalk::fit::{Options, Target};
use spikewalk::{Control, Error, fit};
use std::time::Instant;

const FRANKE: &str = "0.75*exp(-((9*x-2)^2 + (9*y-2)^2)/4) + 0.75*exp(-(9*x+1)^2/49 - (9*y+1)/10) \
                      + 0.5*exp(-((9*x-7)^2 + (9*y-3)^2)/4) - 0.2*exp(-(9*x-4)^2 - (9*y-7)^2)";
const RUNGE: &str = "1/(1 + 25*(2*x-1)^2)";

/// A name, a formula on the unit box, its variables, the hidden layers, and the lowest of three budgets.
const ROWS: [(&str, &str, usize, usize, f64); 11] = [
    ("sin 2πx", "sin(2*pi*x)", 1, 1, 1e7),
    ("exp(−x)", "exp(-x)", 1, 1, 1e5),
    ("sqrt x", "sqrt(x)", 1, 1, 1e5),
    ("abs(x − 0.5)", "abs(x - 0.5)", 1, 1, 1e5),
    ("Runge", RUNGE, 1, 1, 1e7),
    ("Runge", RUNGE, 1, 2, 1e7),
    ("x·y", "x*y", 2, 2, 1e5),
    ("sin πx · cos πy", "sin(pi*x)*cos(pi*y)", 2, 2, 1e7),
    ("Franke", FRANKE, 2, 2, 1e7),
    ("Franke", FRANKE, 2, 4, 1e7),
    ("exp(−x² − y² − z²)", "exp(-x^2 - y^2 - z^2)", 3, 3, 1e5),
];

fn main() -> Result<(), Error> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    println!(
        "| Function | Layers | Budget | Error | Neurons | Highest q | Events | Seconds |\n|---|---|---|---|---|---|---|---|"
    );
    for (name, formula, variables, layers, lowest) in ROWS {
        if !wanted.is_empty() && !wanted.iter().any(|part| name.contains(part)) {
            continue;
        }
        let domain: Vec<_> = ["x=0:1", "y=0:1", "z=0:1"][..variables]
            .iter()
            .map(|side| side.parse())
            .collect::<Result<_, _>>()?;
        for budget in [lowest, 10.0 * lowest, 100.0 * lowest] {
            let options = Options {
                domain: domain.clone(),
                budget: Some(budget),
                layers: Some(layers),
                ..Options::default()
            };
            let start = Instant::now();
            let net = fit(Target::Formula(formula), &options, Control::default())?.summary;
            println!(
                "| {name} | {layers} | {budget:e} | {:.1e} | {} | {:.2} | {:.1e} | {:.1} |",
                net.error,
                net.neurons,
                net.highest_q,
                net.events,
                start.elapsed().as_secs_f64()
            );
            // A larger budget would go unspent.
            if net.shortfall.is_none() {
                break;
            }
        }
    }
    Ok(())
}
