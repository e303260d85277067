//! Elements as the words that they are in memory.
#![allow(unsafe_code)]

use std::slice::{from_raw_parts, from_raw_parts_mut};

use ark_ff::fields::{Fp, MontBackend, MontConfig};

/// A type that is nothing but words. With all of them zero it is the element 0. Words that no
/// element has give wrong results, and no other harm.
///
/// # Safety
///
/// The type consists of `u64`s alone, and safe code can give them any values.
pub(crate) unsafe trait Words: Copy {
    const WORDS: usize = {
        assert!(align_of::<Self>() == align_of::<u64>() && size_of::<Self>() > 0);
        size_of::<Self>() / 8
    };

    #[inline(always)]
    fn words(elements: &[Self]) -> &[u64] {
        // SAFETY: the same bytes, which by the trait's contract are all initialised words.
        unsafe { from_raw_parts(elements.as_ptr().cast(), elements.len() * Self::WORDS) }
    }

    #[inline(always)]
    fn words_mut(elements: &mut [Self]) -> &mut [u64] {
        // SAFETY: as in `words`, and any words that are written are valid.
        unsafe { from_raw_parts_mut(elements.as_mut_ptr().cast(), elements.len() * Self::WORDS) }
    }

    #[inline(always)]
    fn of_words(words: &[u64]) -> &[Self] {
        // SAFETY: no more bytes, with the alignment that `WORDS` has checked, and any words are valid.
        unsafe { from_raw_parts(words.as_ptr().cast(), words.len() / Self::WORDS) }
    }

    #[inline(always)]
    fn of_words_mut(words: &mut [u64]) -> &mut [Self] {
        // SAFETY: as in `of_words`.
        unsafe { from_raw_parts_mut(words.as_mut_ptr().cast(), words.len() / Self::WORDS) }
    }
}

// SAFETY: it has a public `[u64; N]`, and `WORDS` checks that there is room for nothing else.
unsafe impl<C: MontConfig<N>, const N: usize> Words for Fp<MontBackend<C, N>, N> {
    const WORDS: usize = {
        assert!(size_of::<Self>() == 8 * N && align_of::<Self>() == align_of::<u64>());
        N
    };
}

// SAFETY: it is a transparent array of words, and each value of those is an element.
unsafe impl<const N: usize> Words for super::Binary<N> {}
