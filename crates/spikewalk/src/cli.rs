//! The command line: a thin layer over the library, with one module per command.

mod allocator;
mod compare;
mod compile;
mod distribution;
mod example;
mod fit;
mod inspect;
mod options;
mod predict;
mod report;
mod signals;
mod status;
mod study;
mod sweep;
mod trace;
mod train;
mod watch;

use crate::Error;
use clap::{CommandFactory, FromArgMatches, Parser};
use options::print;
use status::{Status, tell};
use std::ffi::OsString;

/// Simulate stochastic spiking networks, and check their theory against the simulation
#[derive(Parser)]
#[command(name = "spikewalk", bin_name = "spikewalk", version, max_term_width = 100)]
#[command(after_help = "\
Example:
  spikewalk example mutual-inhibition > net.toml
  spikewalk validate net.toml

Exit status: 0 done or agree, 1 disagree, 2 error, 3 inconclusive, 130 interrupted, 141 pipe closed")]
#[allow(clippy::large_enum_variant, reason = "there is one in a process")]
enum Command {
    /// Simulate a scenario: estimates with 95% intervals
    #[command(after_help = "Example:\n  spikewalk run net.toml --precision 0.001 --output results.csv")]
    Run(study::Run),
    /// Predict a scenario from theory alone
    #[command(after_help = "Example:\n  spikewalk solve net.toml --set drive=0.8")]
    Solve(study::Solve),
    /// Put theory beside simulation, and say whether they agree
    #[command(after_help = "Example:\n  spikewalk validate net.toml --expect my-theory.csv")]
    Validate(study::Validate),
    /// Validate, run or solve at every point of a parameter grid
    #[command(
        after_help = "Example:\n  spikewalk sweep net.toml --vary drive=0.1:2:20 --output sweep.csv\n\n\
        With --output, finished points are kept, and the same command resumes a stopped sweep."
    )]
    Sweep(sweep::Args),
    /// Compare two designs on common random numbers: the second less the first
    #[command(
        after_help = "Example:\n  spikewalk compare net.toml --change drive=1.01\n  spikewalk compare old.toml new.toml"
    )]
    Compare(compare::Args),
    /// Stream the spikes and potentials of chosen neurons as CSV
    #[command(after_help = "Example:\n  spikewalk trace net.toml --neuron a --time 100 --output spikes.csv")]
    Trace(trace::Args),
    /// Give quantiles and tails of potentials, and quantiles of inter-spike intervals
    #[command(after_help = "Example:\n  spikewalk distribution net.toml --neuron a")]
    Distribution(distribution::Args),
    /// Show a net's sections and feedback, an Eisman neuron's polynomials, or a drawing
    #[command(after_help = "Example:\n  spikewalk inspect net.toml --format dot | dot -Tsvg > net.svg")]
    Inspect(inspect::Args),
    /// Build an Eisman net that computes a formula, or a root of a polynomial
    #[command(after_help = "Example:\n  spikewalk compile 'sqrt(a^2 + b^2)' --output net.toml")]
    Compile(compile::Args),
    /// Build a Gelenbe net that approximates a formula or a table of samples
    #[command(after_help = "Example:\n  spikewalk fit 'sin(pi*x)' --domain x=0:1 --output net.toml")]
    Fit(fit::Args),
    /// Learn a Gelenbe net's weights from a table
    #[command(after_help = "Example:\n  spikewalk train --data iris.csv --target species --output net.toml")]
    Train(train::Args),
    /// Give a net's outputs for each row of a table, from theory or from spikes
    #[command(after_help = "Example:\n  spikewalk predict net.toml --data new.csv --spikes")]
    Predict(predict::Args),
    /// List the bundled scenarios, or print one
    #[command(after_help = "Example:\n  spikewalk example jackson > jackson.toml")]
    Example(example::Args),
    /// Print the JSON Schema of scenario files, for an editor
    #[command(after_help = "Example:\n  spikewalk schema > scenario.schema.json")]
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(spikewalk completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// The parser, with the rules that hold for every command.
    fn parser() -> clap::Command {
        let flag = |flag: clap::Arg| match flag.get_id().as_str() {
            "format" | "output" | "report" => flag.help_heading("Output"),
            _ => flag,
        };
        // A negative value is then refused with its own reason, and not as an unknown flag.
        Self::command().mut_subcommands(|command| {
            command.allow_negative_numbers(true).mut_args(|each| {
                let has_value = each.get_action().takes_values();
                flag(each).ignore_case(has_value)
            })
        })
    }

    fn execute(self) -> Result<Status, Error> {
        match self {
            Self::Run(args) => args.execute(),
            Self::Solve(args) => args.execute(),
            Self::Validate(args) => args.execute(),
            Self::Sweep(args) => args.execute(),
            Self::Compare(args) => args.execute(),
            Self::Trace(args) => args.execute(),
            Self::Distribution(args) => args.execute(),
            Self::Inspect(args) => args.execute(),
            Self::Compile(args) => args.execute(),
            Self::Fit(args) => args.execute(),
            Self::Train(args) => args.execute(),
            Self::Predict(args) => args.execute(),
            Self::Example(args) => args.execute(),
            Self::Schema => print(format!("{:#}\n", crate::scenario::schema())),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::parser(), "spikewalk", &mut script);
                print(script)
            }
        }
    }
}

/// Runs the command line on these arguments, the program's name first, and returns the exit status.
/// It takes over the process's handling of Ctrl-C.
pub fn main(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    let found = Command::parser().try_get_matches_from(arguments);
    let command = match found.and_then(|found| Command::from_arg_matches(&found)) {
        Ok(command) => command,
        Err(mistake) if mistake.use_stderr() => {
            tell(&mistake.to_string());
            return Status::Failed as u8;
        }
        Err(help) => {
            let failed = |source| status::failed(Error::Write { path: "standard output".into(), source });
            return help.print().map_or_else(failed, |()| Status::Done) as u8;
        }
    };
    allocator::return_large_blocks();
    signals::catch();
    command.execute().unwrap_or_else(status::failed) as u8
}
