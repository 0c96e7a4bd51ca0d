//! Data sets from OpenML, by number.

use std::path::PathBuf;

use md5::{Digest, Md5};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tree_core::{Error, Result};
use tree_io::{ReadOptions, Source};

use crate::Located;
use crate::download::{Downloader, check_digest};

/// An OpenML server, and the folder that keeps what it sent.
#[derive(Clone, Debug)]
pub struct OpenMl {
    /// The base of its JSON API.
    pub url: String,
    /// Each set has a folder in here, named by its number.
    pub cache: PathBuf,
    /// Time-outs and retries.
    pub downloader: Downloader,
}

#[derive(Deserialize)]
struct Description {
    name: String,
    url: String,
    md5_checksum: String,
    status: Option<String>,
    error: Option<String>,
    warning: Option<String>,
}

#[derive(Deserialize)]
struct Columns {
    feature: Vec<Column>,
}

/// Flags are the strings `true` and `false`.
#[derive(Deserialize)]
struct Column {
    name: String,
    is_target: String,
    is_ignore: String,
    is_row_identifier: String,
}

impl OpenMl {
    /// The server in `TREEBENCH_OPENML_URL`, or else the public one.
    pub fn new(cache: PathBuf) -> Self {
        let url =
            std::env::var("TREEBENCH_OPENML_URL").unwrap_or("https://www.openml.org/api/v1/json".into());
        Self { url, cache, downloader: Downloader::default() }
    }

    /// The same, with its cache under `TREEBENCH_CACHE`, or else under the user's cache folder.
    pub(crate) fn for_user() -> Result<Self> {
        let chosen = std::env::var_os("TREEBENCH_CACHE").map(PathBuf::from);
        let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("treebench")));
        Ok(Self::new(
            folder
                .ok_or_else(|| Error::usage("set TREEBENCH_CACHE to a folder for downloads"))?
                .join("openml"),
        ))
    }

    /// Set `id`, from the cache if it is there. The options gain its label, unless they name one, and leave
    /// out its row ids, its other labels and the columns that it marks as ignored.
    pub fn locate(&self, id: u32, options: &ReadOptions) -> Result<Located> {
        self.download(id, options.clone()).map_err(|error| error.at(format_args!("openml:{id}")))
    }

    fn download(&self, id: u32, mut options: ReadOptions) -> Result<Located> {
        let about: Description = self.reply("data", id, "data_set_description")?;
        let columns = self.reply::<Columns>("data/features", id, "data_features")?.feature;
        let mut targets =
            columns.iter().filter(|column| column.is_target == "true").map(|column| &*column.name);
        if options.target.is_none() {
            if targets.clone().count() != 1 {
                let targets: Vec<&str> = targets.collect();
                return Err(Error::usage(format!(
                    "its labels are {targets:?}, and one is needed; name it with --target"
                )));
            }
            options.target = targets.next().map(String::from);
        }
        let is_wanted = |name: &str| {
            [&options.target, &options.weight, &options.group]
                .iter()
                .any(|role| role.as_deref().is_some_and(|role| role.eq_ignore_ascii_case(name)))
        };
        let flagged = columns.iter().filter(|column| {
            [&column.is_target, &column.is_ignore, &column.is_row_identifier]
                .iter()
                .any(|flag| *flag == "true")
        });
        let left_out: Vec<String> =
            flagged.filter(|column| !is_wanted(&column.name)).map(|column| column.name.clone()).collect();

        let check =
            |bytes: Vec<u8>| check_digest("MD5", &Md5::digest(&bytes), &about.md5_checksum).map(|()| bytes);
        let bytes = self.downloader.fetch(&about.url, &self.cache.join(format!("{id}/data.arff")), check)?;
        let remarks = [
            Some(format!("left out {left_out:?}, as OpenML advises")).filter(|_| !left_out.is_empty()),
            about
                .status
                .filter(|status| status != "active")
                .map(|status| format!("its status is {status:?}")),
            about.error.map(|error| format!("OpenML reports the error {error:?}")),
            about.warning.map(|warning| format!("OpenML warns {warning:?}")),
        ];
        let notices = remarks.into_iter().flatten().map(|remark| format!("openml:{id}: {remark}")).collect();
        options.ignore.extend(left_out);
        // Versions of a set share their name, and the name comes from outside.
        let name = about.name.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
        Ok(Located { source: Source::bytes(format!("{name}-{id}.arff"), bytes), options, notices })
    }

    fn reply<T: DeserializeOwned>(&self, call: &str, id: u32, key: &str) -> Result<T> {
        let parse = |bytes: Vec<u8>| {
            let reply = serde_json::from_slice::<serde_json::Value>(&bytes)
                .and_then(|reply| T::deserialize(&reply[key]));
            reply.map_err(|cause| format!("the reply is not a {key} ({cause})"))
        };
        let url = format!("{}/{call}/{id}", self.url.trim_end_matches('/'));
        self.downloader.fetch(&url, &self.cache.join(format!("{id}/{key}.json")), parse)
    }
}
