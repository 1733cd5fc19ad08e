//! A line on the terminal that says what the program is doing.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

/// Work shorter than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);

/// It draws only if standard error is a terminal, and erases itself when dropped.
pub struct Progress {
    bar: ProgressBar,
    activity: Arc<Mutex<Cow<'static, str>>>,
}

impl Progress {
    pub fn new() -> Self {
        let activity = Arc::new(Mutex::new(Cow::Borrowed("starting")));
        let shown = activity.clone();
        let line = move |state: &ProgressState, out: &mut dyn Write| {
            if state.elapsed() >= PATIENCE {
                let activity = shown.lock().unwrap_or_else(PoisonError::into_inner);
                let _ = write!(out, "[{:.1} s] {activity}", state.elapsed().as_secs_f64());
            }
        };
        let style =
            ProgressStyle::with_template("{line}").unwrap_or_else(|_| ProgressStyle::default_spinner());
        let bar = ProgressBar::no_length().with_style(style.with_key("line", line));
        let bar = bar.with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(PATIENCE / 4);
        }
        Self { bar, activity }
    }

    pub fn set(&self, activity: impl Into<Cow<'static, str>>) {
        *self.activity.lock().unwrap_or_else(PoisonError::into_inner) = activity.into();
    }

    /// Erases the line while `print` runs.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }

    /// Erases the line for good, before something else is printed.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
