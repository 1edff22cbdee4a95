//! Times the loading of a scenario against a bare pass of the csv crate over its tables.
//!
//! `cargo bench --bench loading -- SCENARIO`

use spikewalk::Scenario;
use std::{error::Error, time::Instant};

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo adds `--bench`, and a plain `cargo bench` gives no path.
    let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        eprintln!("loading: skipped; give the path of a scenario with CSV tables");
        return Ok(());
    };
    let start = Instant::now();
    let scenario = Scenario::load(path)?;
    let (read, tables) = (start.elapsed(), scenario.files()[1..].to_vec());
    let neurons = scenario.into_instance(&[])?.network.names().len();
    let loaded = start.elapsed();

    let (start, mut rows) = (Instant::now(), 0);
    for table in tables {
        let (mut reader, mut record) = (csv::Reader::from_path(table)?, csv::StringRecord::new());
        while reader.read_record(&mut record)? {
            rows += 1;
        }
    }
    let bare = start.elapsed();
    println!("{neurons} neurons, {rows} rows; a bare pass takes {bare:.2?}");
    println!("read in {read:.2?} ({:.2} passes)", read.div_duration_f64(bare));
    println!("read and built in {loaded:.2?} ({:.2} passes)", loaded.div_duration_f64(bare));
    Ok(())
}
