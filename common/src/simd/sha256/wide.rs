//! Sixteen messages, each in a lane of AVX-512.

use std::arch::x86_64::{_mm512_add_epi32 as add, *};

use bytemuck::cast;

use super::{ROUND_CONSTANTS, TOGETHER};

/// Moves the words at even places before those at odd ones, `TIMES` over. That transposes a matrix whose
/// rows have `2^TIMES` words.
#[inline]
#[target_feature(enable = "avx512f")]
fn transposed<const N: usize, const TIMES: usize>(mut vectors: [__m512i; N]) -> [__m512i; N] {
    let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    let odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
    for _ in 0..TIMES {
        let before = vectors;
        for i in 0..N / 2 {
            vectors[i] = _mm512_permutex2var_epi32(before[2 * i], even, before[2 * i + 1]);
            vectors[N / 2 + i] = _mm512_permutex2var_epi32(before[2 * i], odd, before[2 * i + 1]);
        }
    }
    vectors
}

/// The XOR of two rotations of a word, and of a third or a shift.
macro_rules! mixed {
    ($word:expr, $first:literal, $second:literal, $move:ident $third:literal) => {
        _mm512_ternarylogic_epi32::<0x96>(
            _mm512_ror_epi32::<$first>($word),
            _mm512_ror_epi32::<$second>($word),
            $move::<$third>($word),
        )
    };
}

#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn compress(states: &mut [[u32; 8]; TOGETHER], blocks: &[[u8; 64]], count: usize) {
    let big_endian: __m512i = cast([[3u8, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12]; 4]);
    let each = blocks.len() / TOGETHER;
    let mut state = transposed::<8, 3>(cast(*states));
    for block in 0..count {
        let mut words = [big_endian; TOGETHER];
        for (lane, row) in words.iter_mut().enumerate() {
            *row = _mm512_shuffle_epi8(cast(blocks[lane * each + block]), big_endian);
        }
        let (mut words, before) = (transposed::<16, 4>(words), state);
        for (pass, constants) in ROUND_CONSTANTS.as_chunks::<16>().0.iter().enumerate() {
            macro_rules! schedule {
                ($($i:literal)*) => {$(
                    let early = mixed!(words[($i + 1) % 16], 7, 18, _mm512_srli_epi32 3);
                    let late = mixed!(words[($i + 14) % 16], 17, 19, _mm512_srli_epi32 10);
                    words[$i] = add(add(words[$i], early), add(words[($i + 9) % 16], late));
                )*};
            }
            macro_rules! rounds {
                ($($i:literal)*) => {$(
                    let [a, b, c, d, e, f, g, h] = state;
                    let input = add(h, add(words[$i], _mm512_set1_epi32(constants[$i] as i32)));
                    let choice = _mm512_ternarylogic_epi32::<0xca>(e, f, g);
                    let first = add(add(input, choice), mixed!(e, 6, 11, _mm512_ror_epi32 25));
                    let majority = _mm512_ternarylogic_epi32::<0xe8>(a, b, c);
                    let second = add(majority, mixed!(a, 2, 13, _mm512_ror_epi32 22));
                    state = [add(first, second), a, b, c, add(d, first), e, f, g];
                )*};
            }
            if pass > 0 {
                schedule!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
            }
            rounds!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        }
        for (word, before) in state.iter_mut().zip(before) {
            *word = add(*word, before);
        }
    }
    *states = cast(transposed::<8, 4>(state));
}
