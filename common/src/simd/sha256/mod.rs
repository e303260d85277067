//! SHA-256's compression of several messages at once: sixteen in the lanes of AVX-512, or else two. One
//! message leaves the CPU's SHA unit waiting for each result before it can start on the next.

#[cfg(target_arch = "x86_64")]
mod wide;

/// The first 32 bits of the fraction of a root of each of the first primes.
const fn fractions<const N: usize>(degree: u32) -> [u32; N] {
    let (mut fractions, mut found, mut number) = ([0; N], 0, 2u128);
    while found < N {
        let mut divisor = 2;
        while number % divisor != 0 {
            divisor += 1;
        }
        let (mut root, mut bit) = (0u128, 1 << 35);
        while bit > 0 && divisor == number {
            root |= if (root | bit).pow(degree) <= number << (32 * degree) { bit } else { 0 };
            bit >>= 1;
        }
        fractions[found] = root as u32;
        (found, number) = (found + (divisor == number) as usize, number + 1);
    }
    fractions
}

pub(crate) const INITIAL_STATE: [u32; 8] = fractions(2);
pub(crate) const ROUND_CONSTANTS: [u32; 64] = fractions(3);

/// The number of messages that suits every CPU.
pub(crate) const TOGETHER: usize = 16;

/// Each state has an equal share of `blocks`, and absorbs the first `count` of them. Only the first `used`
/// states are of use afterwards.
pub(crate) fn compress(states: &mut [[u32; 8]; TOGETHER], blocks: &[[u8; 64]], count: usize, used: usize) {
    let each = blocks.len() / TOGETHER;
    #[cfg(target_arch = "x86_64")]
    if let super::Level::Avx512(_) = super::Level::current()
        && used > TOGETHER / 2
    {
        // SAFETY: that level has the features that it enables.
        #[allow(unsafe_code)]
        return unsafe { wide::compress(states, blocks, count) };
    }
    for (pair, blocks) in
        states.as_chunks_mut::<2>().0.iter_mut().zip(blocks.chunks(2 * each)).take(used.div_ceil(2))
    {
        compress_two(pair.each_mut(), [&blocks[..count], &blocks[each..][..count]]);
    }
}

/// Absorbs as many blocks into one state as into the other.
fn compress_two(states: [&mut [u32; 8]; 2], blocks: [&[[u8; 64]]; 2]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("sha") && is_x86_feature_detected!("sse4.1") {
        // SAFETY: the CPU has the features that it enables.
        #[allow(unsafe_code)]
        return unsafe { x86::compress_two(states, blocks) };
    }
    states.into_iter().zip(blocks).for_each(|(state, blocks)| sha2::block_api::compress256(state, blocks));
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    #[target_feature(enable = "sha,sse4.1")]
    pub(super) fn compress_two(states: [&mut [u32; 8]; 2], blocks: [&[[u8; 64]]; 2]) {
        let constants: [__m128i; 16] = cast(super::ROUND_CONSTANTS);
        let big_endian: __m128i = cast([3u8, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12]);
        // The instructions keep a state as these two halves.
        let mut halves: [[__m128i; 2]; 2] =
            [*states[0], *states[1]].map(|[a, b, c, d, e, f, g, h]| cast([f, e, b, a, h, g, d, c]));
        for (first, second) in blocks[0].iter().zip(blocks[1]) {
            let (before, mut words): (_, [[__m128i; 4]; 2]) = (halves, [cast(*first), cast(*second)]);
            macro_rules! four_rounds {
                ($($i:literal)*) => {$(
                    for ([upper, lower], words) in halves.iter_mut().zip(&mut words) {
                        let [oldest, old, recent, last] = [0, 1, 2, 3].map(|later| words[($i + later) % 4]);
                        words[$i % 4] = if $i < 4 {
                            _mm_shuffle_epi8(oldest, big_endian)
                        } else {
                            let early = _mm_sha256msg1_epu32(oldest, old);
                            _mm_sha256msg2_epu32(_mm_add_epi32(early, _mm_alignr_epi8::<4>(last, recent)), last)
                        };
                        let input = _mm_add_epi32(words[$i % 4], constants[$i]);
                        *lower = _mm_sha256rnds2_epu32(*lower, *upper, input);
                        *upper = _mm_sha256rnds2_epu32(*upper, *lower, _mm_shuffle_epi32::<0b1110>(input));
                    }
                )*};
            }
            four_rounds!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
            for (half, &before) in halves.as_flattened_mut().iter_mut().zip(before.as_flattened()) {
                *half = _mm_add_epi32(*half, before);
            }
        }
        for (state, halves) in states.into_iter().zip(halves) {
            let [f, e, b, a, h, g, d, c]: [u32; 8] = cast(halves);
            *state = [a, b, c, d, e, f, g, h];
        }
    }
}
