//! Each write to the environment and the working directory, with the stack that made it.

use std::backtrace::Backtrace;
use std::ffi::{OsStr, OsString};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::Mutex;

const LIMIT: usize = 1000;

/// The id of the process that follows writes. A forked child, which may find any lock taken, has another.
static FOLLOWER: AtomicU32 = AtomicU32::new(0);
static WRITES: Mutex<Vec<Write>> = Mutex::new(Vec::new());

pub struct Write {
    /// The working directory has none.
    variable: Option<OsString>,
    value: Option<OsString>,
    stack: Backtrace,
}

impl Write {
    pub fn name(&self) -> String {
        self.variable.as_deref().map_or(crate::state::DIRECTORY.into(), crate::state::variable_name)
    }

    /// Returns a "FILE:LINE:COLUMN" a line, innermost first.
    pub fn places(&self) -> String {
        format!("{:#}", self.stack).lines().filter_map(|line| line.trim().strip_prefix("at ")).collect::<Vec<_>>().join("\n")
    }

    pub fn redo(&self) {
        match (&self.variable, &self.value) {
            (Some(variable), Some(value)) => std::env::set_var(variable, value),
            (Some(variable), None) => std::env::remove_var(variable),
            (None, directory) => drop(directory.as_ref().map(std::env::set_current_dir)),
        }
    }
}

pub fn follow() {
    FOLLOWER.store(std::process::id(), Relaxed);
}

pub fn followed() -> bool {
    FOLLOWER.load(Relaxed) == std::process::id()
}

/// The caller holds the environment's lock, so the stack is only captured here, and resolved later.
pub fn note(variable: Option<&OsStr>, value: Option<&OsStr>) {
    if let Some(mut writes) = followed().then(|| WRITES.lock().ok()).flatten().filter(|writes| writes.len() < LIMIT) {
        writes.push(Write { variable: variable.map(Into::into), value: value.map(Into::into), stack: Backtrace::force_capture() });
    }
}

/// Stops following, and returns what was seen.
pub fn take() -> Vec<Write> {
    FOLLOWER.store(0, Relaxed);
    WRITES.lock().map(|mut writes| std::mem::take(&mut *writes)).unwrap_or_default()
}
