//! What `DATA` stands for.

use std::path::Path;

use tree_core::params::suggestion;
use tree_core::{Error, Result};
use tree_io::{Loaded, ReadOptions, Source};

/// A table that has been found, and how to read it.
#[derive(Clone, Debug)]
pub struct Located {
    /// The table.
    pub source: Source,
    /// The caller's options, with what the table's publisher says about its columns.
    pub options: ReadOptions,
    /// The publisher's warnings.
    pub notices: Vec<String>,
}

/// Finds `data`: a file, `-` for standard input, the name of a bundled set, or `openml:ID`.
pub fn locate(data: impl AsRef<Path>, options: &ReadOptions) -> Result<Located> {
    let (path, name) = (data.as_ref(), data.as_ref().to_string_lossy());
    let source = if name == "-" {
        Source::Stdin
    } else if let Some(id) = name.strip_prefix("openml:") {
        let id: u32 =
            id.parse().map_err(|_| Error::usage(format!("{name}: give a number, as in openml:61")))?;
        #[cfg(feature = "openml")]
        return crate::openml::OpenMl::for_user()?.locate(id, options);
        #[cfg(not(feature = "openml"))]
        return Err(Error::usage(format!("openml:{id}: build with the `openml` feature to download it")));
    } else if let Some(set) = treebench_datasets::find(&name).filter(|_| !path.is_file()) {
        Source::bytes(set.name, set.csv.as_bytes())
    } else if path.try_exists().unwrap_or(true) {
        Source::File(path.to_owned())
    } else if name.contains(['.', '/', '\\']) {
        return Err(Error::io(path, "there is no such file"));
    } else {
        let names: Vec<&str> = treebench_datasets::ALL.iter().map(|set| set.name).collect();
        let hint = suggestion(&name, names.iter().copied());
        return Err(Error::usage(format!(
            "no file or bundled set is named {name:?}{hint}; the sets are {}",
            names.join(", ")
        )));
    };
    Ok(Located { source, options: options.clone(), notices: Vec::new() })
}

/// Reads `data` for training; see [`locate`].
///
/// ```
/// let iris = treebench::load("iris", &Default::default())?.dataset;
/// assert_eq!(iris.rows().dim(), (150, 4));
/// # Ok::<(), treebench::tree_core::Error>(())
/// ```
pub fn load(data: impl AsRef<Path>, options: &ReadOptions) -> Result<Loaded> {
    let Located { source, options, notices } = locate(data, options)?;
    let mut loaded = tree_io::read(&source, &options)?;
    loaded.notices.extend(notices);
    Ok(loaded)
}
