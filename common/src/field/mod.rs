//! The fields that statements are written over, and the larger ones that their tags lie in.

mod ark;
pub(crate) mod binary;
mod catalogue;
pub(crate) mod engine;
mod extension;
mod f2;
pub(crate) mod gf128;
#[cfg(test)]
pub(crate) mod laws;
mod mersenne;
mod modulus;
mod montgomery;
mod prime;
pub(crate) mod scalar;
pub(crate) mod small;
mod table;
mod tags;
mod view;

pub use ark::Ark;
pub use binary::{Binary, Binary128, Binary256};
pub(crate) use catalogue::{FieldUser, TagUser, Tags, with_extension};
pub(crate) use engine::Engine;
use extension::Extension;
pub use f2::F2;
pub use mersenne::{M61, Mersenne61};
pub use modulus::Modulus;
pub(crate) use modulus::{FILE_LIMBS, MAX_LIMBS};
pub(crate) use prime::Prime;
pub(crate) use scalar::Kernels;
pub use scalar::Scalar;
pub(crate) use scalar::curves;
pub(crate) use small::PrimeScalar;
pub(crate) use table::Table;
pub(crate) use tags::{Gates, PrimeTags, TagField, Value};
pub(crate) use view::Words;

/// A prime field: [`F2`], [`Mersenne61`], or any other as an [`Ark`].
///
/// It is a value, not only a type, so that a file can name its modulus.
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Field: Residues<<Self as Field>::Element> + Clone + Send + Sync + 'static {
    /// An element. It means something only together with its field.
    type Element: Copy + PartialEq + Send + Sync + 'static;

    /// The number of elements.
    fn modulus(&self) -> Modulus;
    /// The element 0.
    fn zero(&self) -> Self::Element;
    /// The element 1.
    fn one(&self) -> Self::Element;
    /// `value`, reduced.
    fn integer(&self, value: u64) -> Self::Element;
    /// `a + b`.
    fn add(&self, a: Self::Element, b: Self::Element) -> Self::Element;
    /// `a - b`.
    fn sub(&self, a: Self::Element, b: Self::Element) -> Self::Element;
    /// `a * b`.
    fn mul(&self, a: Self::Element, b: Self::Element) -> Self::Element;

    /// `-a`.
    #[inline(always)]
    fn neg(&self, a: Self::Element) -> Self::Element {
        self.sub(self.zero(), a)
    }

    /// `Σ a·b`, with one reduction where the field allows it.
    #[inline(always)]
    fn sum_of_products(&self, pairs: impl Iterator<Item = (Self::Element, Self::Element)>) -> Self::Element {
        pairs.fold(self.zero(), |sum, (a, b)| self.add(sum, self.mul(a, b)))
    }
}

/// What the crate needs of a field whose elements are `E`. Limbs are little-endian.
pub(crate) trait Residues<E>: Sized {
    /// The element for an integer below the modulus. Limbs that are missing are zero.
    fn element(&self, limbs: &[u64]) -> E;
    /// Writes the integer for `element` over limbs that are zero and enough for the modulus.
    fn write_limbs(&self, element: E, limbs: &mut [u64]);
    /// Hands `user` the type inside `tags`, which must extend this field.
    fn with_tags<U: TagUser<Self>>(tags: &Tags, user: U) -> U::Output;
}
