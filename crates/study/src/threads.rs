//! The pools of worker threads that jobs run on.

use crate::{Error, Remedy};

/// The most worker threads.
const MAX_THREADS: usize = 1024;

/// Does `work` on a pool of this many threads, or on the current pool.
///
/// # Errors
/// Those of `work`, and those of [`pool`].
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    if threads.is_some() { pool(threads)?.install(work) } else { work() }
}

/// A new pool of this many threads, or of one for each core.
///
/// # Errors
/// The number is out of range, or the system will not start the threads.
pub fn pool(threads: Option<usize>) -> Result<rayon::ThreadPool, Error> {
    if let Some(count) = threads.filter(|count| !(1..=MAX_THREADS).contains(count)) {
        let remedy = Remedy::adjust(format!("give a number from 1 to {MAX_THREADS} for"), "threads");
        return Err(Error::bad_setting(format!("{count} threads cannot be used"), remedy));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|cause| {
        Error::limit(
            format!("cannot start the threads: {cause}"),
            Remedy::adjust("ask for fewer with", "threads"),
        )
    })
}
