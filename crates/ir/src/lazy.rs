//! A value that is loaded when it is first used.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

type Load<T> = Box<dyn FnOnce() -> T + Send>;

/// A part of a file that a run may never look at, so that it can stay in the cache until then.
pub enum Lazy<T> {
    Ready(T),
    Stored(Box<LazyLock<T, Load<T>>>),
}

impl<T> Lazy<T> {
    pub fn stored(load: impl FnOnce() -> T + Send + 'static) -> Self {
        Lazy::Stored(Box::new(LazyLock::new(Box::new(load))))
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        match self {
            Lazy::Ready(value) => value,
            Lazy::Stored(value) => value,
        }
    }
}

impl<T> DerefMut for Lazy<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        match self {
            Lazy::Ready(value) => value,
            Lazy::Stored(value) => value,
        }
    }
}

impl<T: Default> Default for Lazy<T> {
    fn default() -> Self {
        Lazy::Ready(T::default())
    }
}

impl<T: fmt::Debug> fmt::Debug for Lazy<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(formatter)
    }
}
