//! What the user has asked of a run: whether it is confined, how it reports progress, and when it ends early.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::sandbox::Confinement;

#[derive(Clone)]
pub struct Control {
    pub confinement: Confinement,
    is_cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
    listener: Arc<dyn Fn(&str) + Send + Sync>,
}

/// The error with which work ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    Cancelled,
    OutOfTime,
}

impl Control {
    /// `listener` receives a few words on each step, to show as progress.
    pub fn new(confinement: Confinement, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Control { confinement, is_cancelled: Arc::default(), deadline: None, listener: Arc::new(listener) }
    }

    /// Returns a copy whose deadline is at most `time` from now. With `None`, the deadline stays as it is. Cancelling
    /// the copy or the original cancels both.
    pub fn within(&self, time: Option<Duration>) -> Self {
        let own = time.and_then(|time| Instant::now().checked_add(time));
        Control { deadline: self.deadline.into_iter().chain(own).min(), ..self.clone() }
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<(), Stopped> {
        match self.time_left() {
            _ if self.is_cancelled.load(Ordering::Relaxed) => Err(Stopped::Cancelled),
            Some(Duration::ZERO) => Err(Stopped::OutOfTime),
            _ => Ok(()),
        }
    }

    pub fn tell(&self, step: impl AsRef<str>) {
        (self.listener)(step.as_ref());
    }
}

impl Stopped {
    pub fn is_out_of_time(error: &anyhow::Error) -> bool {
        error.downcast_ref() == Some(&Stopped::OutOfTime)
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Stopped::Cancelled { "cancelled" } else { "the time ran out" })
    }
}

impl std::error::Error for Stopped {}
