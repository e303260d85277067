//! Files as a daemon takes them: announced with their sizes, and unparsed.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use amalgam_common::{FileError, Result};
use amalgam_proto::v1::{File, file::Role};

use crate::flags::{open_raw, split_variable};

/// A pipe tells its size only at its end, so it is held in memory, up to this many bytes.
const MOST_PIPED: u64 = 256 << 20;

/// A file's name for messages, its bytes and their number.
pub fn sized(path: &Path) -> Result<(String, Box<dyn Read>, u64)> {
    let ((name, reader), mut bytes) = (open_raw(path)?, Vec::new());
    if let Some(file) = path.metadata().ok().filter(|file| file.is_file() && path != "-") {
        return Ok((name, Box::new(reader.take(file.len())), file.len()));
    }
    match reader.take(MOST_PIPED + 1).read_to_end(&mut bytes).map_err(|e| FileError::new(&name, e))? as u64 {
        size @ ..=MOST_PIPED => Ok((name, Box::new(Cursor::new(bytes)), size)),
        _ => Err(FileError::new(name, "more than the limit of 256 MiB must be in a regular file").into()),
    }
}

/// The announcement of the files for these arguments, and all their bytes.
pub fn gather(arguments: &[(Role, &[PathBuf])]) -> Result<(Vec<File>, Box<dyn Read>)> {
    let (mut files, mut all): (_, Box<dyn Read>) = (Vec::new(), Box::new(std::io::empty()));
    for (role, argument) in
        arguments.iter().flat_map(|(role, arguments)| arguments.iter().map(move |argument| (*role, argument)))
    {
        let (variable, path) = split_variable(argument);
        let (_, reader, size) = sized(path)?;
        files.push(File { role: role.into(), size, variable: variable.unwrap_or_default().into() });
        all = Box::new(all.chain(reader));
    }
    Ok((files, all))
}
