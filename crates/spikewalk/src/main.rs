//! The `spikewalk` command.

fn main() -> std::process::ExitCode {
    spikewalk::cli::main(std::env::args_os()).into()
}
