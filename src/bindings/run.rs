//! The one way into the core: releases the GIL, watches for Ctrl-C, reports progress and maps errors.

use std::sync::Mutex;

use fearless_simd::Level;
use numpy::{Element, IntoPyArray};
use pyo3::create_exception;
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOverflowError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use super::Array;
use crate::runtime::{Monitor, Progress, Task, buffer, simd, supervise};
use crate::{Error, Result};

create_exception!(graphmetry, ConvergenceError, PyRuntimeError, "An iteration did not reach its tolerance.");
create_exception!(graphmetry._core, RepeatedPairError, PyValueError, "Its arguments are the positions of the pair.");

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Cancelled => PyKeyboardInterrupt::new_err(()),
            Error::OutOfMemory(_) => PyMemoryError::new_err(message),
            Error::Invalid(_) | Error::BadLine { .. } => PyValueError::new_err(message),
            Error::RepeatedPair(source, target) => RepeatedPairError::new_err((source, target)),
            Error::Overflow(_) => PyOverflowError::new_err(message),
            Error::NoConvergence(_) => ConvergenceError::new_err(message),
        }
    }
}

/// A job of fewer simple steps than this takes well under a millisecond, and runs on the calling thread.
const INLINE_STEPS: usize = 100_000;

/// The thread count, the instruction set and the maker of progress bars.
type Settings = (Option<usize>, String, Option<Py<PyAny>>);

/// Gives the calling thread's [`Settings`]. Locked only while the GIL is held, so never across a `fork`.
static GET_SETTINGS: Mutex<Option<Py<PyAny>>> = Mutex::new(None);

#[pyfunction]
pub fn simd_levels() -> Vec<&'static str> {
    simd::levels().into_iter().map(|(name, _)| name).collect()
}

#[pyfunction]
pub fn configure(get_settings: Py<PyAny>) {
    let _old = GET_SETTINGS.lock().unwrap().replace(get_settings);
}

fn settings(py: Python<'_>) -> PyResult<Settings> {
    let get = GET_SETTINGS.lock().unwrap().as_ref().map(|get| get.clone_ref(py));
    get.map_or(Ok(Settings::default()), |get| get.call0(py)?.extract(py))
}

/// Raises `MemoryError`, naming the `alternative`, unless this many bytes are available.
#[pyfunction]
pub fn require_memory(bytes: f64, alternative: &str) -> PyResult<()> {
    Ok(buffer::require::<u8>(bytes as usize).map_err(|error| error.or_instead(alternative))?)
}

/// Runs `job`, which takes roughly `steps` simple steps, without the GIL.
pub fn run<T: Send>(py: Python<'_>, steps: usize, job: impl FnOnce(&Task) -> Result<T> + Send) -> PyResult<T> {
    let (threads, level, make_bar) = settings(py)?;
    let simd = simd::levels().into_iter().find_map(|(name, simd)| (name == level).then_some(simd));
    let simd = simd.unwrap_or_else(Level::new);
    if steps < INLINE_STEPS {
        return Ok(py.detach(|| job(&Task::new(&Monitor::default(), None, simd)))?);
    }
    let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let mut watcher = Watcher { make_bar, bar: None, interruption: None };
    let outcome = py.detach(|| supervise(threads, simd, job, |monitor| watcher.watch(monitor)));
    let closed = watcher.bar.map(|bar| bar.call_method0(py, "close")).transpose();
    watcher.interruption.map_or(closed.map(drop), Err)?;
    Ok(outcome?)
}

/// [`run`], for a job that makes one array.
pub fn run_array<T: Element>(
    py: Python<'_>,
    steps: usize,
    job: impl FnOnce(&Task) -> Result<Vec<T>> + Send,
) -> PyResult<Array<'_, T>> {
    Ok(run(py, steps, job)?.into_pyarray(py))
}

struct Watcher {
    make_bar: Option<Py<PyAny>>,
    bar: Option<Py<PyAny>>,
    /// What a signal handler or the progress bar raised.
    interruption: Option<PyErr>,
}

impl Watcher {
    fn watch(&mut self, monitor: &Monitor) {
        if self.interruption.is_none() {
            self.interruption =
                Python::attach(|py| py.check_signals().and_then(|()| self.show(py, monitor.progress()))).err();
        }
        if self.interruption.is_some() {
            monitor.cancel();
        }
    }

    fn show(&mut self, py: Python<'_>, Progress { stage, done, total, loss }: Progress) -> PyResult<()> {
        if let Some(make_bar) = self.make_bar.take() {
            self.bar = Some(make_bar.call0(py)?);
        }
        self.bar.iter().try_for_each(|bar| bar.call_method1(py, "show", (stage, done, total, loss)).map(drop))
    }
}
