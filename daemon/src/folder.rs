//! A folder of statements, with the public values that pin them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use amalgam_common::statement::{BitOrder, Public, Source, Statement};
use amalgam_common::{FileError, Result};

/// A statement of a folder.
pub struct Named {
    /// The name of its file, without the extension.
    pub name: String,
    /// The statement.
    pub statement: Statement,
    /// The public values beside it.
    pub pinned: Option<Public>,
}

/// What a file in a registry's folder is, by its name.
#[derive(Debug, PartialEq, Eq)]
enum Kind<'a> {
    Statement(&'a str),
    Public(&'a str),
    /// Values that are neither of the above, nor a witness: most likely a pin under a wrong name.
    Stray,
    Other,
}

fn kind(file: &str) -> Kind<'_> {
    let lowered = file.to_ascii_lowercase();
    let plain = lowered.strip_suffix(".gz").unwrap_or(&lowered);
    let (stem, extension) = plain.rsplit_once('.').unwrap_or((plain, ""));
    if extension == "ins" && !plain.contains(".public.") {
        // PicoZK writes NAME.type0.ins.
        let is_type = |part: &str| part.strip_prefix("type").is_some_and(|index| index.parse::<u8>().is_ok());
        let name = stem.rsplit_once('.').filter(|(_, last)| is_type(last)).map_or(stem, |(name, _)| name);
        return Kind::Public(&file[..name.len()]);
    }
    match plain.find(".public.").or(plain.strip_suffix(".public").map(str::len)) {
        Some(end) => Kind::Public(&file[..end]),
        None if plain.split('.').any(|part| part == "witness")
            || ["md", "wit", "wtns"].contains(&extension) =>
        {
            Kind::Other
        }
        None if ["json", "npy"].contains(&extension) => Kind::Stray,
        None => Kind::Statement(&file[..stem.len()]),
    }
}

/// Opens a pin. `NAME.public.VARIABLE.npy` holds that variable alone.
fn open_pin(path: &Path) -> Result<Source> {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let parts: Vec<_> = file.rsplit('.').skip_while(|part| part.eq_ignore_ascii_case("gz")).collect();
    match parts[..] {
        [extension, variable, side, ..]
            if extension.eq_ignore_ascii_case("npy") && side.eq_ignore_ascii_case("public") =>
        {
            Source::open(path).map(|source| source.holding(variable))
        }
        [extension, ..] if extension.eq_ignore_ascii_case("npy") => {
            Err(FileError::new(path.display(), "an array must be named NAME.public.VARIABLE.npy").into())
        }
        _ => Source::open(path),
    }
}

/// Reads each statement `NAME.*` in `folder`, pinned to the values in `NAME.public.*` or `NAME.ins` if there
/// are any. Any fault is an error, so that no slip leaves a statement open to all values.
pub fn read_folder(folder: &Path, order: BitOrder) -> Result<Vec<Named>> {
    let list =
        || std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut paths = list().map_err(|e| FileError::new(folder.display(), e))?;
    paths.sort();
    let (mut statements, mut pins) = (BTreeMap::<_, &PathBuf>::new(), BTreeMap::<_, Vec<_>>::new());
    for path in paths.iter().filter(|path| !path.is_dir()) {
        let fault = |cause: String| Err(FileError::new(path.display(), cause).into());
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        match kind(&file) {
            _ if file.starts_with('.') => {}
            Kind::Statement(name) => {
                if let Some(other) = statements.insert(name.to_owned(), path) {
                    return fault(format!("{} has the same name, {name}", other.display()));
                }
            }
            Kind::Public(name) => pins.entry(name.to_owned()).or_default().push(path),
            Kind::Stray => {
                return fault("this pins nothing: the values for NAME go in NAME.public.json or NAME.public.VARIABLE.npy".into());
            }
            Kind::Other => {
                tracing::warn!("ignoring {}: it is not a statement or its public values", path.display())
            }
        }
    }
    if let Some((name, paths)) = pins.iter().find(|(name, _)| !statements.contains_key(*name)) {
        return Err(
            FileError::new(paths[0].display(), format!("there is no statement named {name} to pin")).into()
        );
    }
    let mut all = Vec::new();
    for (name, path) in statements {
        let statement = Statement::read(Source::open(path)?)?;
        let sources =
            pins.get(&name).map(|paths| paths.iter().map(|path| open_pin(path)).collect::<Result<_>>());
        let pinned = sources.map(|sources| Public::read(&statement, sources?, order)).transpose()?;
        let values = if pinned.is_some() { "pinned" } else { "any" };
        tracing::info!(name, statement = %statement.digest(), public = %values, "loaded");
        all.push(Named { name, statement, pinned });
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_name_says_what_it_is() {
        for file in ["aes.v2.txt", "aes.v2.TXT.gz", "aes.v2.bristol"] {
            assert_eq!(kind(file), Kind::Statement("aes.v2"));
        }
        assert_eq!([kind("aes"), kind("aes.gz")], [Kind::Statement("aes"), Kind::Statement("aes")]);
        for file in [
            "Aes.public.json",
            "Aes.Public.JSON",
            "Aes.public.2.json.gz",
            "Aes.public",
            "Aes.ins",
            "Aes.type1.INS.gz",
            "Aes.public.0.ins",
        ] {
            assert_eq!(kind(file), Kind::Public("Aes"));
        }
        for file in [
            "aes.witness.json",
            "aes.witness.txt",
            "witness.json.gz",
            "aes.wtns",
            "aes.type0.wit",
            "README.md",
        ] {
            assert_eq!(kind(file), Kind::Other);
        }
        for file in ["public.json", "aes.json", "aes.pub.json", "C.npy"] {
            assert_eq!(kind(file), Kind::Stray);
        }
    }
}
