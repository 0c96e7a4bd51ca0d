//! Data sets, tasks and suites from OpenML.

mod replies;
mod tasks;

use std::path::PathBuf;

use md5::{Digest, Md5};
use serde::de::DeserializeOwned;
use tree_core::{Error, Result};
use tree_io::{ReadOptions, Source};

use self::replies::{Column, Columns, Description};
pub use self::tasks::OpenMlTask;
use crate::Located;
use crate::download::{Downloader, check_digest};

const PUBLIC_SERVER: &str = "https://www.openml.org/api/v1/json";

/// An OpenML server, and the folder that keeps what it sent.
#[derive(Clone, Debug)]
pub struct OpenMl {
    /// The base of its JSON API.
    pub url: String,
    /// See [`folder`](Self::folder).
    pub cache: PathBuf,
    /// Time-outs and retries.
    pub downloader: Downloader,
}

/// What a data set is downloaded for, which decides the columns that are left out.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Plain,
    /// As it was before any edit of its description.
    AsUploaded,
    /// For a task, which names its own label.
    Task,
}

/// What becomes of a reply that is in the cache.
enum Cached {
    Reuse,
    Replace,
}

impl OpenMl {
    /// The server in `TREEBENCH_OPENML_URL`, or else the public one.
    pub fn new(cache: PathBuf) -> Self {
        let url = std::env::var("TREEBENCH_OPENML_URL").unwrap_or(PUBLIC_SERVER.into());
        Self { url, cache, downloader: Downloader::default() }
    }

    /// The same, with its cache under `TREEBENCH_CACHE`, or else under the user's cache folder.
    pub(crate) fn for_user() -> Result<Self> {
        let chosen = std::env::var_os("TREEBENCH_CACHE").map(PathBuf::from);
        let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("treebench")));
        let folder = folder.ok_or_else(|| Error::usage("set TREEBENCH_CACHE to a folder for downloads"))?;
        Ok(Self::new(folder.join("openml")))
    }

    /// Where set `id` is kept. Servers number their sets apart, so each but the public one has a folder of its own.
    pub fn folder(&self, id: u32) -> PathBuf {
        self.server_folder().join(id.to_string())
    }

    fn server_folder(&self) -> PathBuf {
        let digest = u128::from_be_bytes(Md5::digest(self.base()).into());
        let server =
            if self.base() == PUBLIC_SERVER { String::new() } else { format!("server-{digest:032x}") };
        self.cache.join(server)
    }

    /// Set `id`, from the cache if it is there. The options gain its label, unless they name one, and leave out its
    /// other labels, and the row ids and ignored columns that either its description or its list of columns names.
    pub fn locate(&self, id: u32, options: &ReadOptions) -> Result<Located> {
        self.download(id, options.clone(), Purpose::Plain)
            .map_err(|error| error.at(format_args!("openml:{id}")))
    }

    /// Like [`locate`](Self::locate), but by the list of columns alone, as scikit-learn and so the published studies
    /// chose them. An edit on OpenML changes only the description.
    pub fn locate_as_uploaded(&self, id: u32, options: &ReadOptions) -> Result<Located> {
        self.download(id, options.clone(), Purpose::AsUploaded)
            .map_err(|error| error.at(format_args!("openml:{id}")))
    }

    fn download(&self, id: u32, mut options: ReadOptions, purpose: Purpose) -> Result<Located> {
        let follows_edits = purpose != Purpose::AsUploaded;
        let mut remarks = Vec::new();
        let about = self.description(id, Cached::Reuse)?;
        let columns = match self.reply::<Columns>("data/features", id, "data_features", Cached::Reuse) {
            Ok(columns) => columns.feature.into_vec(),
            Err(error) if follows_edits => {
                remarks.push(format!("its columns are chosen by its description alone: {error}"));
                Vec::new()
            }
            Err(error) => return Err(error),
        };
        let (about, source) = self.table(id, about, &mut remarks)?;
        let names = tree_io::column_names(&source, &options)?;
        let choice = replies::Choice::new(
            Some(&about).filter(|_| follows_edits),
            &columns,
            &names,
            purpose == Purpose::Task,
        );
        remarks.extend(choice.apply(&mut options)?);
        if !source.to_string().ends_with(".arff") {
            // pandas, which wrote this file, may have marked plain categories as ordered.
            let is_nominal = |column: &&Column| column.is_nominal() && names.contains(&column.name);
            let nominal = columns.iter().filter(is_nominal).map(|column| column.name.clone());
            options.categorical.extend(nominal.filter(|name| !options.numeric.contains(name)));
        }
        let notices =
            remarks.into_iter().chain(about.warnings()).map(|remark| format!("openml:{id}: {remark}"));
        Ok(Located { source, options, notices: notices.collect() })
    }

    /// The data, with the description that led to it. Addresses change, so a failure asks for the description again.
    fn table(&self, id: u32, about: Description, remarks: &mut Vec<String>) -> Result<(Description, Source)> {
        let failure = match self.arff(id, &about) {
            Ok(source) => return Ok((about, source)),
            Err(failure) => failure,
        };
        let (about, outcome) = match self.description(id, Cached::Replace) {
            Ok(fresh) if (&fresh.url, &fresh.md5_checksum) != (&about.url, &about.md5_checksum) => {
                let outcome = self.arff(id, &fresh);
                (fresh, outcome)
            }
            fresh => (fresh.unwrap_or(about), Err(failure)),
        };
        let source = outcome.or_else(|failure| {
            let source = self.parquet(id, &about).ok_or_else(|| failure.clone())?;
            remarks.push(format!("read its Parquet file, for which OpenML has no checksum: {failure}"));
            Ok::<_, Error>(source)
        })?;
        Ok((about, source))
    }

    fn arff(&self, id: u32, about: &Description) -> Result<Source> {
        let check =
            |bytes: Vec<u8>| check_digest("MD5", &Md5::digest(&bytes), &about.md5_checksum).map(|()| bytes);
        let bytes = self.downloader.fetch(&about.url, &self.folder(id).join("data.arff"), check)?;
        Ok(Source::bytes(format!("{}-{id}.arff", about.file_name()), bytes))
    }

    fn parquet(&self, id: u32, about: &Description) -> Option<Source> {
        let check = |bytes: Vec<u8>| {
            let source = Source::bytes(format!("{}-{id}.parquet", about.file_name()), bytes);
            let is_parquet = matches!(&source, Source::Bytes { bytes, .. } if bytes.starts_with(b"PAR1"));
            let opens = is_parquet && tree_io::column_names(&source, &ReadOptions::default()).is_ok();
            opens.then_some(source).ok_or_else(|| "it is not Parquet".to_owned())
        };
        self.downloader.fetch(about.parquet_url()?, &self.folder(id).join("data.parquet"), check).ok()
    }

    fn description(&self, id: u32, cached: Cached) -> Result<Description> {
        self.reply("data", id, "data_set_description", cached)
    }

    fn reply<T: DeserializeOwned>(&self, call: &str, id: u32, key: &str, cached: Cached) -> Result<T> {
        let parse = |bytes: Vec<u8>| parse(&bytes, key);
        let url = format!("{}/{call}/{id}", self.base());
        let path = self.folder(id).join(format!("{key}.json"));
        match cached {
            Cached::Reuse => self.downloader.fetch(&url, &path, parse),
            Cached::Replace => self.downloader.refresh(&url, &path, parse),
        }
    }

    fn base(&self) -> &str {
        self.url.trim_end_matches('/')
    }
}

/// What a reply holds under `key`.
fn parse<T: DeserializeOwned>(bytes: &[u8], key: &str) -> std::result::Result<T, String> {
    let reply =
        serde_json::from_slice::<serde_json::Value>(bytes).and_then(|reply| T::deserialize(&reply[key]));
    reply.map_err(|cause| format!("the reply is not a {key} ({cause})"))
}
