//! `amalgam example`.

use std::io::Write;
use std::path::{Path, PathBuf};

use amalgam_common::field::{Field, Mersenne61, Modulus};
use amalgam_common::statement::{Example, Role};
use amalgam_common::{Error, FileError, Result};
use clap::ValueEnum;

use super::inspect;
use crate::report::print;
use crate::{flags, progress};

const MAX_MESSAGE: u64 = 1 << 16;

#[derive(clap::Args)]
pub struct Args {
    /// Which statement
    name: Name,
    /// The folder to write it to
    dir: PathBuf,
    /// For both sha256 the bytes of the message [default: 3], for matmul the side of a matrix [1024], for
    /// inner-product the length of a vector [1e6], and for sis that of the secret [1024]
    #[arg(long, value_name = "N", value_parser = size)]
    size: Option<u64>,
    /// For matmul and inner-product, a prime of up to 64 bits [default: 2**61-1]
    #[arg(long, value_name = "PRIME")]
    field: Option<Modulus>,
}

fn size(text: &str) -> Result<u64, &'static str> {
    if text == "0" { Ok(0) } else { flags::number(text) }
}

#[derive(ValueEnum, Clone, Copy)]
enum Name {
    /// I know a message with this SHA-256 digest
    Sha256,
    /// The same as circom's files
    Sha256R1cs,
    /// I know an AES-128 key that turns this plaintext into this ciphertext
    Aes,
    /// I know two matrices with this product
    Matmul,
    /// I know two vectors with this inner product
    InnerProduct,
    /// I know a solution of these linear equations whose entries are -1, 0 or 1
    Sis,
}

/// The examples that are `.poly` files.
#[derive(Clone, Copy)]
pub enum Arrays {
    MatrixProduct,
    InnerProduct,
    Sis,
}

impl Arrays {
    pub fn build(self, field: Option<Modulus>, size: Option<u64>) -> Result<Example> {
        let size = |default| size.map_or(default, |size| size.try_into().unwrap_or(usize::MAX));
        progress::show("building", None, || match (self, field.unwrap_or(Mersenne61.modulus())) {
            (Self::MatrixProduct, modulus) => Example::matrix_product(modulus, size(1024)),
            (Self::InnerProduct, modulus) => Example::inner_product(modulus, size(1_000_000)),
            (Self::Sis, _) if field.is_some() => Err(one_field()),
            (Self::Sis, _) => Example::sis(size(1024)),
        })
    }
}

fn one_field() -> Error {
    Error::Usage("this statement has only one field".into())
}

fn build(args: &Args) -> Result<Example> {
    match (args.name, args.size) {
        (Name::Matmul, size) => Arrays::MatrixProduct.build(args.field, size),
        (Name::InnerProduct, size) => Arrays::InnerProduct.build(args.field, size),
        (Name::Sis, size) => Arrays::Sis.build(args.field, size),
        _ if args.field.is_some() => Err(one_field()),
        (Name::Sha256 | Name::Sha256R1cs, Some(size)) if size > MAX_MESSAGE => {
            Err(Error::Usage(format!("a size of {size}: it must be from 0 to {MAX_MESSAGE}")))
        }
        (name @ (Name::Sha256 | Name::Sha256R1cs), size) => {
            let message: Vec<u8> = (b'a'..=b'z').cycle().take(size.unwrap_or(3) as usize).collect();
            let build = if matches!(name, Name::Sha256) { Example::sha256 } else { Example::sha256_r1cs };
            progress::show("building", None, || build(&message))
        }
        (Name::Aes, Some(_)) => Err(Error::Usage("the aes example has only one size".into())),
        // The key and the plaintext of FIPS 197, appendix C.1.
        (Name::Aes, None) => {
            Example::aes128(std::array::from_fn(|i| i as u8), std::array::from_fn(|i| 0x11 * i as u8))
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (example, name) = (build(args)?, args.name.to_possible_value().expect("no name is skipped"));
    let files: Vec<_> = example
        .files
        .iter()
        .map(|file| (args.dir.join(format!("{}.{}", name.get_name(), file.extension)), file))
        .collect();
    if let Some((path, _)) = files
        .iter()
        .find(|(path, file)| path.exists() && std::fs::read(path).ok().as_ref() != Some(&file.bytes))
    {
        return Err(FileError::new(
            path.display(),
            "it exists with other content; remove it, or pick another folder",
        )
        .into());
    }
    std::fs::create_dir_all(&args.dir).map_err(|e| FileError::new(args.dir.display(), e))?;
    for (path, file) in files.iter().filter(|(path, _)| !path.exists()) {
        write_new(path, &file.bytes).map_err(|e| FileError::new(path.display(), e))?;
    }
    let arguments = |role, flag| {
        let files = files.iter().filter(|(_, file)| file.role == role);
        let named = files.map(|(path, file)| {
            format!(
                "{flag}{}{}",
                file.variable.map(|name| format!("{name}=")).unwrap_or_default(),
                quoted(path)
            )
        });
        named.collect::<String>()
    };
    let (statement, public) = (arguments(Role::Statement, ""), arguments(Role::Public, " --public "));
    print(format_args!(
        "Wrote {statement} ({}), with its public values and a witness.\n\n\
         Verify in one terminal:\n  amalgam verify {statement}{public} --listen 127.0.0.1:7000\n\
         Prove in another:\n  amalgam prove {statement}{public}{} --verifier 127.0.0.1:7000",
        inspect::size(&example.statement),
        arguments(Role::Witness, " --witness "),
    ))
}

/// Leaves no part of a file behind on failure.
fn write_new(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    std::fs::File::create_new(path)?.write_all(bytes).inspect_err(|_| _ = std::fs::remove_file(path))
}

/// The path as a shell takes it.
fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { text } else { format!("'{}'", text.replace('\'', "'\\''")) }
}
