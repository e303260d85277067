//! Vector instructions, chosen at run time a whole kernel at a time.
//!
//! A kernel is written once, in safe code, against [`Simd`], and [`kernel!`] compiles it for each
//! [`Level`]. Kernels on large numbers do the same with [`Limbs`].

mod block;
pub(crate) mod carry;
pub(crate) mod limbs;
mod portable;
pub(crate) mod sha256;
#[cfg(target_arch = "x86_64")]
mod x86;
#[cfg(target_arch = "x86_64")]
mod x86_limbs;

use std::sync::LazyLock;

pub(crate) use block::Block;
pub(crate) use limbs::Limbs;

use crate::error::{Error, Result};

/// Operations on a vector of [`Simd::LANES`] blocks. Holding a value of the type proves that the
/// CPU has them. None takes a time that depends on its operands.
pub(crate) trait Simd: Copy {
    const LANES: usize;
    type Vector: Copy;
    type AesKey;

    fn splat(self, block: Block) -> Self::Vector;
    /// Reads the first `LANES` blocks.
    fn load(self, blocks: &[Block]) -> Self::Vector;
    /// Writes the first `LANES` blocks.
    fn store(self, vector: Self::Vector, blocks: &mut [Block]);
    /// Reads the first `2·LANES` words, which need not be aligned as blocks are.
    fn load_words(self, words: &[u64]) -> Self::Vector;
    fn store_words(self, vector: Self::Vector, words: &mut [u64]);
    /// The blocks of both in turn.
    fn zip(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    /// Undoes [`zip`](Self::zip).
    fn unzip(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds the 64-bit halves.
    fn add_halves(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// All ones in each 64-bit half where the operands agree, else zeros.
    fn equal_halves(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn swap_halves(self, a: Self::Vector) -> Self::Vector;
    /// Copies each block's lowest bit to all of its bits.
    fn spread_lowest_bit(self, a: Self::Vector) -> Self::Vector;
    /// The carry-less product of a half of `a` (bit 0 of `HALVES`) and a half of `b` (bit 4).
    fn clmul<const HALVES: i32>(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn aes_key(self, key: Block) -> Self::AesKey;
    /// Encrypts each block with AES-128.
    fn encrypt<const N: usize>(self, key: &Self::AesKey, vectors: &mut [Self::Vector; N]);

    /// `word`, in a way that stops the compiler from moving the work on it into vectors.
    #[inline(always)]
    fn keep_scalar(self, word: u32) -> u32 {
        word
    }

    #[inline(always)]
    fn zero(self) -> Self::Vector {
        self.splat(Block::ZERO)
    }

    /// The XOR of all lanes.
    #[inline(always)]
    fn sum(self, vector: Self::Vector) -> Block {
        let mut lanes = [Block::ZERO; MAX_LANES];
        self.store(vector, &mut lanes);
        lanes[0] ^ lanes[1] ^ lanes[2] ^ lanes[3]
    }

    /// The block in the first lane.
    #[inline(always)]
    fn first(self, vector: Self::Vector) -> Block {
        let mut lanes = [Block::ZERO; MAX_LANES];
        self.store(vector, &mut lanes);
        lanes[0]
    }

    /// `[lane(0), lane(1), ...]`.
    #[inline(always)]
    fn by_lane(self, lane: impl Fn(u64) -> Block) -> Self::Vector {
        self.load(&[lane(0), lane(1), lane(2), lane(3)])
    }
}

/// Starts to bring what lies `offset` items from `item` into the cache. There need be nothing there.
#[inline(always)]
pub(crate) fn prefetch<T>(item: &T, offset: isize) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch(std::ptr::from_ref(item).wrapping_offset(offset));
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (item, offset);
}

pub(crate) const MAX_LANES: usize = 4;

/// Vectors that a kernel keeps in flight to hide the latency of AES.
pub(crate) const UNROLL: usize = 4;

/// Blocks in [`UNROLL`] of the widest vectors: a length that suits every level.
pub(crate) const STRIDE: usize = UNROLL * MAX_LANES;

/// Work that can run at any [`Level`]. `run` and all that it calls must be `#[inline(always)]`,
/// and no closure may use a vector, or the code is compiled without the level's instructions.
pub(crate) trait Kernel {
    type Output;
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// A set of instructions that this CPU has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    AesNi(x86::AesNi),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
}

const VARIABLE: &str = "AMALGAM_SIMD";

static WANTED: LazyLock<String> =
    LazyLock::new(|| std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy().to_ascii_lowercase());

static CHOSEN: LazyLock<Result<Level>> = LazyLock::new(|| Level::named(&WANTED));

/// The name of the instructions in use: the best that the CPU has, or those that the environment
/// variable `AMALGAM_SIMD` names. An error if it names a level that this CPU lacks; a caller who
/// goes on regardless gets the portable code.
pub fn simd_level() -> Result<&'static str> {
    CHOSEN.clone().map(Level::name)
}

impl Level {
    /// Every level that this CPU has, slowest first.
    pub(crate) fn available() -> Vec<Self> {
        let levels = [
            Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            x86::AesNi::detect().map(Self::AesNi),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            x86::Avx512::detect().map(Self::Avx512),
        ];
        levels.into_iter().flatten().collect()
    }

    fn named(name: &str) -> Result<Self> {
        let levels = Self::available();
        let found = levels.iter().rfind(|level| name.is_empty() || level.name() == name);
        found.copied().ok_or_else(|| {
            let names: Vec<_> = levels.iter().map(|level| level.name()).collect();
            Error::Usage(format!("{VARIABLE}={name}: this CPU has {}", names.join(", ")))
        })
    }

    #[inline]
    pub(crate) fn current() -> Self {
        #[cfg(test)]
        if let Some(level) = FORCED.get() {
            return level;
        }
        *CHOSEN.as_ref().unwrap_or(&Self::Portable)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::AesNi(_) => "aesni",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
        }
    }

    #[inline]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Portable => portable::Portable.run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::AesNi(simd) => simd.run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => simd.run(kernel),
        }
    }

    /// Runs `work` with this level as the calling thread's current one.
    #[cfg(test)]
    pub(crate) fn force<R>(self, work: impl FnOnce() -> R) -> R {
        let before = FORCED.replace(Some(self));
        let result = work();
        FORCED.set(before);
        result
    }
}

#[cfg(test)]
thread_local! {
    static FORCED: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) };
}

/// Defines a function whose body runs at the current [`Level`], with `simd: S` in scope.
/// References among its arguments take the lifetime `'a`. It may have one constant parameter.
macro_rules! kernel {
    ($(#[$doc:meta])* $vis:vis fn $name:ident<$S:ident $(, const $N:ident)?>($simd:ident, $($arg:ident: $type:ty),* $(,)?)
        $(-> $output:ty)? $body:block) => {
        $(#[$doc])*
        $vis fn $name<'a $(, const $N: usize)?>($($arg: $type),*) $(-> $output)? {
            struct Call<'a $(, const $N: usize)?> { $($arg: $type),* }
            impl<$(const $N: usize)?> $crate::simd::Kernel for Call<'_ $(, $N)?> {
                type Output = $crate::simd::kernel!(@output $($output)?);
                #[inline(always)]
                fn run<$S: $crate::simd::Simd>(self, $simd: $S) -> Self::Output {
                    let Call { $($arg),* } = self;
                    $body
                }
            }
            $crate::simd::Level::current().run(Call { $($arg),* })
        }
    };
    (@output) => { () };
    (@output $output:ty) => { $output };
}
pub(crate) use kernel;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_picked_by_name_and_default_to_the_best() {
        assert_eq!(Level::named("portable").unwrap().name(), "portable");
        assert_eq!(Level::named("").unwrap().name(), Level::available().last().unwrap().name());
        assert!(matches!(Level::named("mmx"), Err(Error::Usage(m)) if m.contains("portable")));
    }
}
