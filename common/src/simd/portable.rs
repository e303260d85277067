//! The twin of the vector code that runs on any CPU.

use aes::Aes128Enc;
use aes::cipher::{BlockCipherEncrypt, KeyInit};

use super::{Block, Kernel, Simd};

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Portable {
    #[inline(never)]
    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        kernel.run(self)
    }
}

/// Carry-less multiplication by integer multiplication. With the operands' bits spread five
/// apart, at most 13 terms meet in a column, so no carry reaches the next column that is kept.
fn clmul64(a: u64, b: u64) -> u128 {
    const SPREAD: u128 = (u128::MAX >> 3) / 31 * 32 + 1;
    let part = |x: u64, i: usize| u128::from(x & (SPREAD << i) as u64);
    let mut product = 0;
    for column in 0..5 {
        let sum = (0..5).fold(0, |sum, i| sum ^ (part(a, i) * part(b, (column + 5 - i) % 5)));
        product |= sum & (SPREAD << column);
    }
    product
}

impl Simd for Portable {
    const LANES: usize = 1;
    type Vector = Block;
    type AesKey = Aes128Enc;

    #[inline(always)]
    fn splat(self, block: Block) -> Block {
        block
    }

    #[inline(always)]
    fn load(self, blocks: &[Block]) -> Block {
        blocks[0]
    }

    #[inline(always)]
    fn store(self, vector: Block, blocks: &mut [Block]) {
        blocks[0] = vector;
    }

    #[inline(always)]
    fn load_words(self, words: &[u64]) -> Block {
        Block::new(words[0], words[1])
    }

    #[inline(always)]
    fn store_words(self, vector: Block, words: &mut [u64]) {
        words[..2].copy_from_slice(&vector.halves());
    }

    #[inline(always)]
    fn zip(self, a: Block, b: Block) -> [Block; 2] {
        [a, b]
    }

    #[inline(always)]
    fn unzip(self, a: Block, b: Block) -> [Block; 2] {
        [a, b]
    }

    #[inline(always)]
    fn xor(self, a: Block, b: Block) -> Block {
        a ^ b
    }

    #[inline(always)]
    fn and(self, a: Block, b: Block) -> Block {
        a & b
    }

    #[inline(always)]
    fn add_halves(self, a: Block, b: Block) -> Block {
        let (a, b) = (a.halves(), b.halves());
        Block::new(a[0].wrapping_add(b[0]), a[1].wrapping_add(b[1]))
    }

    #[inline(always)]
    fn equal_halves(self, a: Block, b: Block) -> Block {
        let [low, high] = (a ^ b).halves();
        (Block::mask(low == 0) & Block::LOW_HALF) ^ (Block::mask(high == 0) & Block::HIGH_HALF)
    }

    #[inline(always)]
    fn swap_halves(self, a: Block) -> Block {
        let [low, high] = a.halves();
        Block::new(high, low)
    }

    #[inline(always)]
    fn spread_lowest_bit(self, a: Block) -> Block {
        Block::mask(a.lowest_bit())
    }

    #[inline(always)]
    fn clmul<const HALVES: i32>(self, a: Block, b: Block) -> Block {
        clmul64(a.halves()[HALVES as usize & 1], b.halves()[HALVES as usize >> 4]).into()
    }

    fn aes_key(self, key: Block) -> Aes128Enc {
        Aes128Enc::new(&bytemuck::cast::<_, [u8; 16]>(key).into())
    }

    #[inline(always)]
    fn encrypt<const N: usize>(self, key: &Aes128Enc, vectors: &mut [Block; N]) {
        let bytes: &mut [[u8; 16]] = bytemuck::cast_slice_mut(vectors);
        key.encrypt_blocks(aes::Block::cast_slice_from_core_mut(bytes));
    }
}
