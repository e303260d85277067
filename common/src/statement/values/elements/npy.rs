//! NumPy's `.npy` files of integers: the magic, a version, the length of a header, the header as a
//! Python dictionary, and the entries.

use zeroize::Zeroizing;

use super::{CHUNK, Variable, number};
use crate::error::{Error, FileError, Result};
use crate::field::Modulus;
use crate::statement::Source;
use crate::statement::shape::index_of;

pub(in crate::statement) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses a longer one.
const MAX_HEADER: usize = 10_000;

/// A file of 64-bit integers, of the type `<u8` or `<i8`.
pub(in crate::statement) fn write(descr: &str, shape: &[usize], words: &[u64]) -> Vec<u8> {
    let axes: String = shape.iter().map(|len| format!("{len},")).collect();
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({axes}), }}");
    let len = (10 + header.len() + 1).next_multiple_of(64) - 10;
    let header = format!("{header:width$}\n", width = len - 1);
    [MAGIC, &[1, 0], &(len as u16).to_le_bytes(), header.as_bytes(), bytemuck::cast_slice(words)].concat()
}

struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<usize>,
}

impl Header {
    fn parse(text: &str) -> Option<Self> {
        let text: String = text.chars().filter(|c| !c.is_whitespace()).collect();
        let text = text.replace('"', "'");
        let after = |key: &str| Some(text.split_once(&format!("'{key}':"))?.1);
        let descr =
            after("descr")?.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or("a record");
        let order = after("fortran_order")?.split([',', '}']).next()?;
        let axes = after("shape")?.strip_prefix('(')?.split_once(')')?.0.split_terminator(',');
        Some(Self {
            descr: descr.escape_debug().take(20).collect(),
            fortran_order: ["False", "True"].iter().position(|&word| word == order)? == 1,
            shape: axes.map(|len| len.trim_end_matches('L').parse().ok()).collect::<Option<_>>()?,
        })
    }

    /// Whether the entries have a sign, and their bytes.
    fn entry(&self) -> Result<(bool, usize), String> {
        let descr = &self.descr;
        match descr.as_bytes() {
            b"|b1" => Ok((false, 1)),
            [b'<' | b'|', kind @ (b'i' | b'u'), size @ (b'1' | b'2' | b'4' | b'8')] => {
                Ok((*kind == b'i', usize::from(size - b'0')))
            }
            [b'>', b'i' | b'u', _] => {
                Err(format!("the array is big-endian ({descr}); save it with .astype('<{}')", &descr[1..]))
            }
            [_, b'f' | b'c', ..] => Err(format!(
                "the array has the float type {descr}, which may have rounded its values; it must be of integers"
            )),
            [_, b'O', ..] => {
                Err("the array is of Python objects; give values of more than 64 bits in JSON".into())
            }
            _ => Err(format!("the array has the type {descr}; it must be of integers")),
        }
    }
}

pub(super) fn read(
    source: &mut Source,
    modulus: Modulus,
    variable: &Variable,
) -> Result<Zeroizing<Vec<u64>>> {
    let file = source.name().to_owned();
    let fault = |cause: String| Error::from(FileError::new(&file, cause));
    let len = match source.take(8, "the header")?[6] {
        1 => usize::from(u16::from_le_bytes(source.take_array("the header")?)),
        2 | 3 => u32::from_le_bytes(source.take_array("the header")?) as usize,
        version => return Err(Error::Unsupported(format!("{file}: .npy files of version {version}"))),
    };
    if len > MAX_HEADER {
        return Err(fault(format!("the header is longer than the limit of {MAX_HEADER} bytes")));
    }
    let header = Header::parse(&String::from_utf8_lossy(source.take(len, "the header")?));
    let header = header.ok_or_else(|| fault("the header is not that of a NumPy array".into()))?;
    let (has_sign, size) = header.entry().map_err(fault)?;
    if header.fortran_order {
        return Err(fault("the array is in Fortran order; save numpy.ascontiguousarray of it".into()));
    }
    if header.shape != variable.shape() {
        let shape: Vec<_> = header.shape.iter().take(16).collect();
        return Err(fault(format!(
            "the array has the shape {shape:?}, but the statement declares {variable}"
        )));
    }
    let is_boolean = header.descr == "|b1";
    let (stride, spare) = (modulus.limbs().len(), 64 - 8 * size as u32);
    let mut limbs = Zeroizing::new(Vec::with_capacity(variable.len() * stride));
    for start in (0..variable.len()).step_by(CHUNK) {
        let bytes = source.take(CHUNK.min(variable.len() - start) * size, "the array")?;
        for (at, bytes) in (start..).zip(bytes.chunks_exact(size)) {
            let word = match bytes.try_into() {
                Ok(word) => u64::from_le_bytes(word),
                Err(_) => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
            };
            // To NumPy any byte but 0 is true.
            let word = if is_boolean { word.min(1) } else { word };
            let extended = (word << spare) as i64 >> spare;
            let (negative, magnitude) =
                if has_sign { (extended < 0, extended.unsigned_abs()) } else { (false, word) };
            let number = number::signed(&modulus, negative, [magnitude, 0, 0, 0]).map_err(|cause| {
                fault(format!("{} {cause}", Variable::new(variable.name(), &index_of(variable.shape(), at))))
            })?;
            number[..stride].iter().for_each(|&limb| limbs.push(limb));
        }
    }
    source.require_end("the array").map(|()| limbs)
}
