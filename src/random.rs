//! Random streams. Each is named by what it is for, so no result depends on a thread or the clock.

use rand::SeedableRng;

/// The generator behind every stream.
pub type Stream = rand_xoshiro::Xoshiro256PlusPlus;

/// The streams of one seed and one method.
///
/// ```
/// use rand::Rng;
/// let streams = heurlab::random::Streams::new(1, "hill-climb");
/// let first: u64 = streams.stream("start", 7).random();
/// assert_eq!(first, streams.stream("start", 7).random::<u64>());
/// assert_ne!(first, streams.stream("start", 8).random::<u64>());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Streams {
    seed: u64,
    digest: Digest,
}

impl Streams {
    /// The streams for `seed` and the method's `label`.
    pub fn new(seed: u64, label: &str) -> Self {
        Self { seed, digest: Digest::default().number(seed).text(label) }
    }

    /// The streams that all methods share for this seed.
    #[must_use]
    pub fn shared(&self) -> Self {
        Self::new(self.seed, "")
    }

    /// The stream for the `index`th use of `purpose`. Asking again gives the same stream.
    pub fn stream(&self, purpose: &str, index: u64) -> Stream {
        Stream::seed_from_u64(self.digest.text(purpose).number(index).0)
    }
}

/// A 64-bit digest that is the same on every platform and in every release, which the hashers of
/// hash tables do not promise.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Digest(pub u64);

impl Digest {
    pub fn number(self, number: u64) -> Self {
        use rand::RngCore;
        let mixed = rand_xoshiro::SplitMix64::seed_from_u64(self.0).next_u64();
        Self(rand_xoshiro::SplitMix64::seed_from_u64(mixed ^ number).next_u64())
    }

    /// Quicker than [`text`](Self::text), and not the same.
    pub fn bytes(self, bytes: &[u8]) -> Self {
        let (words, rest) = bytes.as_chunks();
        let words = words.iter().map(|&word| u64::from_le_bytes(word)).chain(rest.iter().map(|&byte| byte.into()));
        words.fold(self.number(bytes.len() as u64), Self::number)
    }

    pub fn text(self, text: &str) -> Self {
        text.bytes().fold(self.number(text.len() as u64), |digest, byte| digest.number(byte.into()))
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}
