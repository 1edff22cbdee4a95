//! A sweep that is stopped, however rudely, goes on where it was.

use crate::support::{scenario, spikewalk};
use crate::sweeps::NEURON;
use rand::{RngExt, SeedableRng};
use spikewalk::{Control, Error, Format, Mode, Settings, Sweep, SweepOptions, SweepSummary};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, thread, time::Duration};

const SWEEP: [&str; 10] = [
    "sweep",
    "net.toml",
    "--vary",
    "drive=0.1:1.1:120",
    "--time",
    "5000",
    "--mode",
    "run",
    "--output",
    "out.csv",
];

struct Folder {
    root: tempfile::TempDir,
    output: PathBuf,
    progress: PathBuf,
}

impl Folder {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("net.toml"), NEURON).unwrap();
        fs::write(root.path().join("out.csv"), "earlier results").unwrap();
        Self { output: root.path().join("out.csv"), progress: root.path().join("out.csv.progress"), root }
    }

    fn kept(&self) -> usize {
        fs::read(&self.progress)
            .map_or(0, |bytes| bytes.split(|&byte| byte == b'\n').count().saturating_sub(3))
    }

    /// Starts the sweep, and returns once it has kept at least this many points or has ended.
    fn start(&self, points: usize) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spikewalk"));
        let mut child = command.args(SWEEP).current_dir(&self.root).stderr(Stdio::null()).spawn().unwrap();
        while self.kept() < points && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(200));
        }
        child
    }

    /// Ends the sweep, and holds its rows against those of one unbroken run with the seed that it reports.
    fn finish(&self) -> String {
        let told = spikewalk(&self.root, &SWEEP).assert().success().get_output().stderr.clone();
        let told = String::from_utf8(told).unwrap();
        let seed = told.lines().find_map(|line| line.strip_prefix("run: seed ")).unwrap();
        let unbroken =
            spikewalk(&self.root, &SWEEP[..8]).args(["--format", "csv", "--seed", seed]).output().unwrap();
        assert!(fs::read(&self.output).unwrap() == unbroken.stdout && unbroken.stdout.len() > 10_000);
        assert_eq!(fs::read_dir(&self.root).unwrap().count(), 2, "nothing is left behind");
        told
    }
}

#[test]
fn kills_at_random_moments_change_no_byte() {
    let (folder, mut random) = (Folder::new(), rand_chacha::ChaCha8Rng::seed_from_u64(1));
    while folder.kept() < 40 {
        let mut child = folder.start(folder.kept() + 1);
        thread::sleep(Duration::from_micros(random.random_range(0..5_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(fs::read_to_string(&folder.output).unwrap(), "earlier results");
    }
    let kept = folder.kept();
    assert!(folder.finish().contains(&format!("{kept} points were resumed")));
}

#[cfg(unix)]
#[test]
fn a_second_sweep_is_turned_away_and_a_signal_keeps_the_points() {
    let folder = Folder::new();
    let mut first = folder.start(1);
    let pid = first.id();
    let signal = |name: &str| {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap().success())
    };
    signal("STOP");
    let second = spikewalk(&folder.root, &SWEEP).output().unwrap();
    signal("TERM");
    signal("CONT");
    assert_eq!(first.wait().unwrap().code(), Some(130));
    assert!(
        second.status.code() == Some(2) && String::from_utf8_lossy(&second.stderr).contains("another sweep")
    );
    assert!(folder.finish().contains("were resumed"));
}

#[cfg(unix)]
#[test]
fn a_full_disk_costs_no_kept_point() {
    let folder = Folder::new();
    // A limit on the size of files fails a write halfway, as a full disk does.
    let limited = ["-c", "trap '' XFSZ; ulimit -f 20; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_spikewalk")];
    let output = Command::new("sh").args(limited).args(SWEEP).current_dir(&folder.root).output().unwrap();
    let (told, kept) = (String::from_utf8_lossy(&output.stderr), folder.kept());
    assert!(
        output.status.code() == Some(2) && told.contains(&format!("; {kept} of 120 points are kept")),
        "{told}"
    );
    assert!(folder.finish().contains(&format!("{kept} points were resumed")));
}

#[test]
fn progress_is_never_mixed_in_or_thrown_away() {
    let folder = Folder::new();
    let mut child = folder.start(1);
    child.kill().and_then(|()| child.wait()).unwrap();
    let before = fs::read(&folder.progress).unwrap();
    let refused = |more: &[&str], part: &str| {
        let output = spikewalk(&folder.root, &SWEEP).args(more).assert().code(2).get_output().clone();
        assert!(String::from_utf8_lossy(&output.stderr).contains(part), "{output:?}");
    };
    refused(&["--seed", "0"], "another --seed");
    refused(&["--replicas", "2"], "another --replicas");
    refused(&["--set", "rate=2"], "another --set");
    refused(&["--vary", "rate=1,2"], "another set of points");
    refused(&["--shard", "1/2"], "another --shard");
    fs::write(folder.root.path().join("net.toml"), NEURON.replace("rate = 1", "rate = 2")).unwrap();
    refused(&[], "another scenario");
    assert_eq!(fs::read(&folder.progress).unwrap(), before);

    for foreign in ["my own notes", "spikewalk sweep progress, format 2\n"] {
        fs::write(&folder.progress, foreign).unwrap();
        refused(&[], "this version's format");
        assert_eq!(fs::read_to_string(&folder.progress).unwrap(), foreign);
    }
}

#[test]
fn damaged_progress_gives_the_right_rows_or_a_refusal() {
    let (folder, net) = (Folder::new(), scenario(NEURON));
    let options = SweepOptions {
        vary: vec!["drive=-0.2:1.2:8".parse().unwrap()],
        mode: Mode::Solve,
        ..SweepOptions::default()
    };
    let save = |see: &mut dyn FnMut(&Path)| -> Result<SweepSummary, Error> {
        let sweep = Sweep::new(&net, &[], &Settings { threads: Some(1), ..Settings::default() }, &options)?;
        sweep.save(&folder.output, Format::Csv, &[], Control::default(), |_| see(&folder.progress))
    };
    let mut whole = Vec::new();
    save(&mut |progress| whole = fs::read(progress).unwrap()).unwrap();
    let expected = fs::read(&folder.output).unwrap();

    let (mut random, mut resumed) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), 0);
    for _ in 0..100 {
        let mut damaged = whole[..random.random_range(1..=whole.len())].to_vec();
        let [at, from] = [(); 2].map(|()| random.random_range(0..damaged.len()));
        match random.random_range(0..4) {
            0 => damaged[at] = random.random(),
            1 => damaged[at.min(from)..at.max(from)].fill(0),
            2 => damaged.extend(&whole[from..]),
            _ => {}
        }
        fs::write(&folder.progress, &damaged).unwrap();
        match save(&mut |_| {}) {
            Ok(summary) => resumed += summary.timing.resumed_points,
            Err(_) => assert_eq!(fs::read(&folder.progress).unwrap(), damaged),
        }
        assert_eq!(fs::read(&folder.output).unwrap(), expected);
    }
    assert!(resumed > 100, "{resumed}");
}
