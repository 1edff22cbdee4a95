//! Progress and interruption for work that knows only how far it has got.

use crate::{Control, Progress};

/// The callback of `fit` and `train`: it is told the fraction done, and says whether to go on.
pub(crate) fn proceed(control: Control<'_>) -> impl Fn(f64) -> bool + Sync {
    move |fraction| {
        (control.progress)(Progress::measuring(fraction, 0));
        control.interrupt.check().is_ok()
    }
}
