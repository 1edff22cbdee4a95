//! The command among other processes: signals, pipes, descriptors, links and permissions.
#![cfg(unix)]

use crate::support::bundled;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Output, Stdio};

/// A command of each kind that writes an output: a whole result, a sweep, a trace and a scenario.
const WRITERS: [&str; 4] = [
    "solve net.toml",
    "sweep net.toml --vary drive=0.5,1 --mode solve",
    "trace net.toml --time 5 --seed 1",
    "compile 1/3",
];

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(bundled("single-neuron"), folder.path().join("net.toml")).unwrap();
    folder
}

/// A shell script, in which `$0` is the command.
fn script(folder: impl AsRef<Path>, text: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", text, env!("CARGO_BIN_EXE_spikewalk")]).current_dir(folder);
    command
}

fn succeed(folder: impl AsRef<Path>, text: &str) -> Output {
    let output = script(folder, text).output().unwrap();
    assert!(output.status.success(), "{text}: {output:?}");
    output
}

#[test]
fn an_ignored_signal_stays_ignored_and_the_others_are_caught() {
    let folder = folder();
    for (ignored, caught) in [("HUP", "TERM"), ("INT", "TERM"), ("TERM", "HUP")] {
        // The tests may themselves have inherited an ignored signal, as under `nohup`.
        let signals = format!("--ignore-signal={ignored} --default-signal={caught}");
        let text = format!("exec env {signals} \"$0\" trace net.toml --time 1e15");
        let mut child = script(&folder, &text).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut rows = BufReader::new(child.stdout.take().unwrap());
        rows.read_line(&mut String::new()).unwrap();
        succeed(&folder, &format!("kill -{ignored} {}", child.id()));
        // This is far more than the pipe and the buffers hold, so it was made after the signal.
        rows.read_exact(&mut vec![0; 2_000_000]).unwrap_or_else(|_| panic!("SIG{ignored} ended it"));
        succeed(&folder, &format!("kill -{caught} {}", child.id()));
        std::io::copy(&mut rows, &mut std::io::sink()).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }
}

#[test]
fn a_descriptor_is_written_to_and_its_log_is_not_replaced() {
    let folder = folder();
    symlink("/dev/stdout", folder.path().join("link")).unwrap();
    for command in WRITERS {
        let plain = String::from_utf8(succeed(&folder, &format!("\"$0\" {command}")).stdout).unwrap();
        for (name, descriptor) in [("/dev/stdout", 1), ("link", 1), ("/dev/fd/3", 3)] {
            let text = format!(
                "echo before > log; {{ \"$0\" {command} -o {name}; echo after >&{descriptor}; }} {descriptor}>> log"
            );
            succeed(&folder, &text);
            assert_eq!(
                fs::read_to_string(folder.path().join("log")).unwrap(),
                format!("before\n{plain}after\n"),
                "{text}"
            );
        }
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3, "nothing is left behind");
}

#[test]
fn a_link_is_followed_and_permissions_are_kept() {
    for command in WRITERS {
        let folder = folder();
        let (link, file) = (folder.path().join("links/link"), folder.path().join("file"));
        fs::create_dir(folder.path().join("links")).unwrap();
        symlink("../file", &link).unwrap();
        for mode in [0o644, 0o600] {
            succeed(&folder, &format!("umask 022; \"$0\" {command} -o links/link"));
            let written = file.metadata().unwrap();
            assert!(link.is_symlink() && written.len() > 0, "{command}");
            assert_eq!(written.permissions().mode() & 0o777, mode, "{command}");
            fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
        }
    }
}

#[test]
fn a_report_cannot_take_the_outputs_place_through_a_link() {
    let folder = folder();
    symlink("rows.csv", folder.path().join("page.html")).unwrap();
    symlink("loop", folder.path().join("loop")).unwrap();
    for (flags, cause) in [
        ("-o rows.csv --report page.html", "same file"),
        ("--report /dev/stdout", "same file"),
        ("-o loop", "a loop"),
    ] {
        let output = script(&folder, &format!("\"$0\" solve net.toml {flags}")).output().unwrap();
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = folder();
    let long = [
        "trace net.toml --time 1e15",
        "sweep net.toml --vary drive=0:1:1000000 --mode solve --format csv",
        "solve net.toml --at 0:1:2000 --format csv",
        "solve net.toml --format json --report page.html",
    ];
    for command in WRITERS.into_iter().chain(long).chain(["schema", "example", "--help"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = script(&folder, &format!("exec \"$0\" {command}")).stdout(writer).output().unwrap();
        let quiet = String::from_utf8_lossy(&output.stderr).lines().all(|line| line.starts_with("run: seed"));
        assert!(output.status.code() == Some(141) && quiet, "{command}: {output:?}");
    }
    assert!(folder.path().join("page.html").exists());
}

#[test]
fn an_extreme_number_is_echoed_in_a_few_digits() {
    let folder = folder();
    for command in [
        "run net.toml --time 1e300",
        "run net.toml --precision 1e-300",
        "run net.toml --at 1e300",
        "run net.toml --set drive=1e300",
        "trace net.toml --time 1e300",
        "trace net.toml --time 1 --warmup=-1e300",
        "sweep net.toml --vary drive=0:1:1e300",
        "fit x --domain x=0:1 --budget=-1e300",
        "fit x --domain x=1e300:0",
    ] {
        let output = script(&folder, &format!("\"$0\" {command}")).output().unwrap();
        let told = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && !told.contains(&"0".repeat(20)), "{command}: {told}");
    }
}
