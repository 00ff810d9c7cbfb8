//! The state of work in progress, as bytes from which it can go on exactly.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Work that can be saved and taken up again. Any type with serde's two derives has this already.
pub trait Resumable {
    /// Adds to `tape` whatever has changed since the work began.
    fn save_state(&self, tape: &mut Vec<u8>);

    /// Takes that state from the front of `tape`. It is called on the same work, just begun.
    fn restore_state(&mut self, tape: &mut &[u8]) -> Result<()>;
}

impl<T: Serialize + DeserializeOwned> Resumable for T {
    fn save_state(&self, tape: &mut Vec<u8>) {
        put(self, tape);
    }

    fn restore_state(&mut self, tape: &mut &[u8]) -> Result<()> {
        take(tape).map(|value| *self = value)
    }
}

pub(crate) fn put(value: &impl Serialize, tape: &mut Vec<u8>) {
    *tape = postcard::to_extend(value, std::mem::take(tape)).expect("saved types are plain data");
}

pub(crate) fn take<T: DeserializeOwned>(tape: &mut &[u8]) -> Result<T> {
    let (value, rest) =
        postcard::take_from_bytes(tape).map_err(|cause| Error::Failed(format!("its save cannot be read: {cause}")))?;
    *tape = rest;
    Ok(value)
}

/// Implements [`Resumable`] by the fields that change. The others must be named too, so that none is forgotten.
macro_rules! resumable {
    ($type:ty: $($saved:ident),+ $(; fixed: $($fixed:ident),+)?) => {
        impl $crate::saving::Resumable for $type {
            fn save_state(&self, tape: &mut Vec<u8>) {
                let Self { $($saved,)+ $($($fixed: _),+)? } = self;
                $($saved.save_state(tape);)+
            }

            fn restore_state(&mut self, tape: &mut &[u8]) -> $crate::Result<()> {
                $(self.$saved.restore_state(tape)?;)+
                Ok(())
            }
        }
    };
}
pub(crate) use resumable;
