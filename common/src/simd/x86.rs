//! [`Simd`] on 128, 256 and 512-bit x86 registers.
//!
//! Each level is a token that only its `detect` can make, after the CPU has reported every
//! feature that the level's instructions need. That is the one reason why calling them is sound.
#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Block, Kernel, Simd};

/// The AES-128 key schedule. With all four columns equal, `ShiftRows` does nothing, so the last
/// round's instruction gives `SubWord` several times faster than `aeskeygenassist`.
#[inline]
#[target_feature(enable = "aes,ssse3")]
fn round_keys(key: Block) -> [Block; 11] {
    const CONSTANTS: [i32; 10] = [0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36];
    let rotate_last_word = _mm_set1_epi32(0x0c0f_0e0d);
    let mut keys = [key; 11];
    let mut key: __m128i = cast(key);
    for (next, constant) in keys[1..].iter_mut().zip(CONSTANTS) {
        let word = _mm_aesenclast_si128(_mm_shuffle_epi8(key, rotate_last_word), _mm_set1_epi32(constant));
        key = _mm_xor_si128(key, _mm_slli_si128::<4>(key));
        key = _mm_xor_si128(key, _mm_slli_si128::<8>(key));
        key = _mm_xor_si128(key, word);
        *next = cast(key);
    }
    keys
}

#[inline(always)]
pub(super) fn prefetch<T>(place: *const T) {
    // SAFETY: every x86-64 CPU has the instruction, which reads nothing and never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(place.cast()) }
}

/// Defines a method whose body uses the level's instructions.
macro_rules! methods {
    ($(fn $name:ident$(<const $n:ident: $kind:ty>)?($($arg:ident: $type:ty),*) -> $output:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name$(<const $n: $kind>)?(self, $($arg: $type),*) -> $output {
            // SAFETY: `self` exists, so `detect` found the features. No body touches a pointer.
            unsafe { $body }
        }
    )*};
}
pub(super) use methods;

macro_rules! level {
    ($(#[$doc:meta])* $name:ident, $vector:ty, $register:ident, [$($feature:tt),*],
     $xor:ident, $and:ident, $add:ident, $equal:expr, $shuffle:ident, $left:ident, $right:ident,
     $clmul:ident, $round:ident, $last_round:ident, $zip:ident, $unzip:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name(());

        impl $name {
            pub(super) fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&*).then_some(Self(()))
            }

            /// `vector`, computed before the next pinned one. Left alone, the compiler runs all
            /// rounds on one vector before it starts the next, and the CPU waits out each latency.
            #[inline]
            $(#[target_feature(enable = $feature)])*
            fn pinned(mut vector: $vector) -> $vector {
                // SAFETY: the assembly is only a comment.
                unsafe { asm!("/* {0} */", inout($register) vector, options(nomem, nostack, preserves_flags)) };
                vector
            }

            #[inline]
            pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
                $(#[target_feature(enable = $feature)])*
                fn run<K: Kernel>(simd: $name, kernel: K) -> K::Output {
                    kernel.run(simd)
                }
                // SAFETY: `self` exists, so `detect` found the features that `run` enables.
                unsafe { run(self, kernel) }
            }
        }

        impl Simd for $name {
            const LANES: usize = size_of::<$vector>() / 16;
            type Vector = $vector;
            type AesKey = [$vector; 11];

            #[inline(always)]
            fn splat(self, block: Block) -> $vector {
                cast([block; Self::LANES])
            }

            #[inline(always)]
            fn load(self, blocks: &[Block]) -> $vector {
                let lanes = &blocks[..Self::LANES];
                // SAFETY: `lanes` is as long as the vector, for which any bits are valid.
                unsafe { lanes.as_ptr().cast::<$vector>().read_unaligned() }
            }

            #[inline(always)]
            fn store(self, vector: $vector, blocks: &mut [Block]) {
                let lanes = &mut blocks[..Self::LANES];
                // SAFETY: `lanes` is as long as the vector, and any bits are valid blocks.
                unsafe { lanes.as_mut_ptr().cast::<$vector>().write_unaligned(vector) }
            }

            #[inline(always)]
            fn load_words(self, words: &[u64]) -> $vector {
                let lanes = &words[..2 * Self::LANES];
                // SAFETY: as in `load`.
                unsafe { lanes.as_ptr().cast::<$vector>().read_unaligned() }
            }

            #[inline(always)]
            fn store_words(self, vector: $vector, words: &mut [u64]) {
                let lanes = &mut words[..2 * Self::LANES];
                // SAFETY: as in `store`.
                unsafe { lanes.as_mut_ptr().cast::<$vector>().write_unaligned(vector) }
            }

            #[inline(always)]
            fn keep_scalar(self, mut word: u32) -> u32 {
                // SAFETY: the assembly is only a comment.
                unsafe { asm!("/* {0:e} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags)) };
                word
            }

            methods! {
                fn zip(a: $vector, b: $vector) -> [$vector; 2] { $zip(a, b) }
                fn unzip(a: $vector, b: $vector) -> [$vector; 2] { $unzip(a, b) }
                fn xor(a: $vector, b: $vector) -> $vector { $xor(a, b) }
                fn and(a: $vector, b: $vector) -> $vector { $and(a, b) }
                fn add_halves(a: $vector, b: $vector) -> $vector { $add(a, b) }
                fn equal_halves(a: $vector, b: $vector) -> $vector { $equal(a, b) }
                fn swap_halves(a: $vector) -> $vector { $shuffle::<0b01_00_11_10>(a) }
                fn spread_lowest_bit(a: $vector) -> $vector { $right::<31>($left::<31>($shuffle::<0>(a))) }
                fn clmul<const HALVES: i32>(a: $vector, b: $vector) -> $vector { $clmul::<HALVES>(a, b) }
                fn aes_key(key: Block) -> [$vector; 11] {
                    let mut keys = [cast([Block::ZERO; Self::LANES]); 11];
                    for (wide, narrow) in keys.iter_mut().zip(round_keys(key)) {
                        *wide = cast([narrow; Self::LANES]);
                    }
                    keys
                }
                fn encrypt<const N: usize>(key: &[$vector; 11], vectors: &mut [$vector; N]) -> () {
                    for vector in vectors.iter_mut() {
                        *vector = $xor(*vector, key[0]);
                    }
                    for round_key in &key[1..10] {
                        for vector in vectors.iter_mut() {
                            *vector = Self::pinned($round(*vector, *round_key));
                        }
                    }
                    for vector in vectors.iter_mut() {
                        *vector = $last_round(*vector, key[10]);
                    }
                }
            }
        }
    };
}

#[inline]
#[target_feature(enable = "ssse3")]
fn zip_128(a: __m128i, b: __m128i) -> [__m128i; 2] {
    [a, b]
}

#[inline]
#[target_feature(enable = "avx2")]
fn zip_256(a: __m256i, b: __m256i) -> [__m256i; 2] {
    [_mm256_permute2x128_si256::<0x20>(a, b), _mm256_permute2x128_si256::<0x31>(a, b)]
}

#[inline]
#[target_feature(enable = "avx512f")]
fn zip_512(a: __m512i, b: __m512i) -> [__m512i; 2] {
    let [low, high] = cast([0u64, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15]);
    [_mm512_permutex2var_epi64(a, low, b), _mm512_permutex2var_epi64(a, high, b)]
}

#[inline]
#[target_feature(enable = "avx512f")]
fn unzip_512(a: __m512i, b: __m512i) -> [__m512i; 2] {
    [_mm512_shuffle_i64x2::<0b10_00_10_00>(a, b), _mm512_shuffle_i64x2::<0b11_01_11_01>(a, b)]
}

level! {
    /// AES-NI and PCLMULQDQ.
    AesNi, __m128i, xmm_reg, ["aes", "pclmulqdq", "ssse3", "sse4.1"],
    _mm_xor_si128, _mm_and_si128, _mm_add_epi64, _mm_cmpeq_epi64, _mm_shuffle_epi32,
    _mm_slli_epi32, _mm_srai_epi32, _mm_clmulepi64_si128, _mm_aesenc_si128, _mm_aesenclast_si128,
    zip_128, zip_128
}

level! {
    /// VAES and VPCLMULQDQ on 256 bits.
    Avx2, __m256i, ymm_reg, ["aes", "pclmulqdq", "avx2", "bmi2", "vaes", "vpclmulqdq"],
    _mm256_xor_si256, _mm256_and_si256, _mm256_add_epi64, _mm256_cmpeq_epi64, _mm256_shuffle_epi32,
    _mm256_slli_epi32, _mm256_srai_epi32, _mm256_clmulepi64_epi128, _mm256_aesenc_epi128,
    _mm256_aesenclast_epi128, zip_256, zip_256
}

#[inline]
#[target_feature(enable = "avx512f,avx512dq")]
fn equal_halves_512(a: __m512i, b: __m512i) -> __m512i {
    _mm512_movm_epi64(_mm512_cmpeq_epi64_mask(a, b))
}

level! {
    /// VAES and VPCLMULQDQ on 512 bits.
    Avx512, __m512i, zmm_reg,
    ["aes", "pclmulqdq", "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi2", "vaes", "vpclmulqdq"],
    _mm512_xor_si512, _mm512_and_si512, _mm512_add_epi64, equal_halves_512, _mm512_shuffle_epi32,
    _mm512_slli_epi32, _mm512_srai_epi32, _mm512_clmulepi64_epi128, _mm512_aesenc_epi128,
    _mm512_aesenclast_epi128, zip_512, unzip_512
}
