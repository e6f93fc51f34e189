//! Names for games that still lead to them when written down in another file.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// What `file` should call the game that the command line called `name`: a built-in's name as it
/// is, and a rule file by its path from `file`'s folder.
pub fn name_as_seen_from(name: &str, file: &Path) -> String {
    let folder = file.parent().unwrap_or(Path::new("")).join(".");
    let target = on_disk(Path::new(name)).and_then(|target| fs::canonicalize(target).ok());
    let Some((target, folder)) = target.zip(fs::canonicalize(folder).ok()) else {
        return name.to_owned();
    };
    let shared = target.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return target.display().to_string();
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(target.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The reverse: what the command line would call the game that `file` calls `name`.
pub fn name_as_seen_from_here(name: &str, file: &Path) -> String {
    let beside = file.parent().unwrap_or(Path::new("")).join(name);
    if beside.is_file() { beside.display().to_string() } else { name.to_owned() }
}

fn on_disk(name: &Path) -> Option<PathBuf> {
    let mut with_extension = name.as_os_str().to_owned();
    with_extension.push(".rules");
    [PathBuf::from(with_extension), name.to_owned()].into_iter().find(|path| path.is_file())
}
