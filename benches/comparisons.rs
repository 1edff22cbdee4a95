//! How well `compare` does: `cargo bench --bench comparisons [-- SEEDS [X [WORD]]]` prints the table in
//! docs/background/comparisons.md. It compares each pair whose name holds WORD with so many seeds, after a
//! change by the factor X.

#[path = "support/pairs.rs"]
mod pairs;

use spikewalk::{Quantity, Settings};

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let seeds = words.first().map_or(400, |word| word.parse().expect("SEEDS is a whole number"));
    let x = words.get(1).map_or(1.01, |word| word.parse().expect("X is a number"));
    println!(
        "| Change | Events | Gain for q or frequency | Least gain | Coverage of q or frequency | Of the other rows |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    let mut total = [0, 0];
    for pair in pairs::PAIRS.iter().filter(|pair| words.get(2).is_none_or(|word| pair.name.contains(word))) {
        let designs = pair.designs(x);
        let (truth, outcomes) =
            (pairs::truth(&designs), pairs::repeat(&designs, &Settings::default(), seeds));
        let (rows, gains) = (&outcomes[0].results, pairs::gains(&designs, &outcomes));
        let is_primary = |quantity: Quantity| quantity == rows.index().primary;
        let least_gain = |is_wanted: &dyn Fn(Quantity) -> bool| {
            let wanted = rows.iter().zip(&gains).filter(|(row, _)| is_wanted(row.quantity));
            wanted.map(|(_, &gain)| gain).fold(f64::INFINITY, f64::min)
        };
        let [primary, others] = [true, false].map(|wanted| {
            let [hits, all] = pairs::coverage(&outcomes, &truth, |quantity| is_primary(quantity) == wanted);
            total = [total[0] + hits, total[1] + all];
            100.0 * hits as f64 / all as f64
        });
        let events = outcomes.iter().map(pairs::events).sum::<f64>() / seeds as f64;
        let (name, gain, least) = (pair.name, least_gain(&is_primary), least_gain(&|_| true));
        println!("| {name} | {events:.1e} | {gain:.0} | {least:.0} | {primary:.1}% | {others:.1}% |");
    }
    println!(
        "\nOf {} intervals, {:.1}% held the truth.",
        total[1],
        100.0 * total[0] as f64 / total[1] as f64
    );
}
