//! A folder of Parquet files that hold one table, as Spark, Dask and pyarrow write it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};
use percent_encoding::percent_decode_str;
use tree_core::{Error, Result};

use super::file::ParquetFile;
use crate::format::arrow::{Layout, TYPE_KEY};
use crate::record::RawTable;
use crate::source::unreadable;
use crate::wording::{counted, listed, quoted};

/// Hive's name for the partition of rows whose value is missing.
const MISSING_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// Levels of subfolders. This also ends a circle of links.
const MOST_DEPTH: usize = 16;

/// One file, and the columns that its subfolders add: `year=2024` gives `year`.
struct Part {
    path: PathBuf,
    file: ParquetFile,
    partitions: Vec<(String, Option<String>)>,
}

pub(in crate::format) fn table<'a>(folder: &Path) -> Result<RawTable<'a>> {
    if folder.join("_delta_log").is_dir() {
        return Err(Error::data(
            "this is a Delta Lake table, whose files may hold deleted rows; export it as Parquet",
        ));
    }
    let (paths, others): (Vec<_>, Vec<_>) =
        files(folder)?.into_iter().partition(|path| is_parquet(&folder.join(path)));
    let mut parts = paths.into_iter().map(|path| Part::open(folder, path)).collect::<Result<Vec<_>>>()?;
    let n_files = parts.len();
    parts.retain(|part| part.file.n_rows() > 0);
    let first =
        parts.first().ok_or_else(|| Error::data("this folder holds no rows of Parquet; name a file"))?;

    // A column that is wholly missing in one file has its type in another.
    let typed = |field: Field| {
        let mut others =
            parts.iter().filter_map(|part| part.file.schema().field_with_name(field.name()).ok());
        others.find(|other| !other.data_type().is_null()).cloned().unwrap_or(field)
    };
    let fields: Vec<Field> = first.fields().map(typed).collect();
    let schema = Arc::new(Schema::new_with_metadata(fields, first.file.schema().metadata().clone()));
    parts.iter().try_for_each(|part| part.check_columns(&schema))?;
    let first_row = first.file.first_row()?.map(|row| first.completed(&row, &schema)).transpose()?;
    let layout = Arc::new(Layout::new(&schema, first_row.as_ref())?);

    let n_rows = parts.iter().fold(0usize, |sum, part| sum.saturating_add(part.file.n_rows()));
    let batch_rows = layout.batch_rows();
    let batches = parts.into_iter().flat_map(move |part| {
        let (schema, (own, failure)) = (Arc::clone(&schema), split(part.file.batches(batch_rows)));
        failure.into_iter().map(Err).chain(own.into_iter().flatten()).map(move |batch| {
            batch
                .and_then(|batch| part.completed(&batch, &schema))
                .map_err(|error| error.at(part.path.display()))
        })
    });
    let mut table = layout.table(batches, n_rows);
    table.notices.push(format!("the table is made of {}", counted(n_files, "Parquet file")));
    if !others.is_empty() {
        let names = listed(others.iter().map(|path| path.to_string_lossy()));
        table.notices.push(format!("left out what is not Parquet: {names}"));
    }
    Ok(table)
}

/// Writers differ in the widths of numbers, offsets and keys, and in units of time.
fn are_read_alike(one: &DataType, other: &DataType) -> bool {
    match (one, other) {
        (DataType::Dictionary(_, one), other) | (other, DataType::Dictionary(_, one)) => {
            are_read_alike(one, other)
        }
        (DataType::Timestamp(..), DataType::Timestamp(..)) => true,
        _ => (one.is_numeric() && other.is_numeric()) || (one.is_string() && other.is_string()),
    }
}

fn split<T>(outcome: Result<T>) -> (Option<T>, Option<Error>) {
    outcome.map_or_else(|error| (None, Some(error)), |value| (Some(value), None))
}

/// The files below `folder`, less hidden ones and markers such as `_SUCCESS`. `part-9` comes before `part-10`.
fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(inner) = pending.pop() {
        for entry in std::fs::read_dir(folder.join(&inner)).map_err(unreadable)? {
            let name = entry.map_err(unreadable)?.file_name();
            let (path, name) = (inner.join(&name), name.to_string_lossy());
            if name.starts_with(['.', '_']) && !name.contains('=') {
                continue;
            } else if !folder.join(&path).is_dir() {
                files.push(path);
            } else if path.iter().count() <= MOST_DEPTH {
                pending.push(path);
            } else {
                return Err(Error::data(format!(
                    "subfolders go more than {MOST_DEPTH} deep; name the table's own folder"
                )));
            }
        }
    }
    files.sort_by_cached_key(|path| {
        let runs =
            path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec()))
            .collect::<Vec<_>>()
    });
    Ok(files)
}

/// Hive gives its files no extension.
fn is_parquet(path: &Path) -> bool {
    let mut mark = [0; 4];
    let read = |mark: &mut [u8]| std::io::Read::read_exact(&mut std::fs::File::open(path)?, mark);
    path.extension().is_some_and(|extension| extension == "parquet")
        || (path.is_file() && read(&mut mark).is_ok() && mark == *b"PAR1")
}

impl Part {
    fn open(folder: &Path, path: PathBuf) -> Result<Self> {
        let file = ParquetFile::open(&folder.join(&path)).map_err(|error| error.at(path.display()))?;
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let partition = |subfolder: &std::ffi::OsStr| {
            let (name, value) = subfolder.to_str()?.split_once('=')?;
            let is_new = file.schema().index_of(&decoded(name)).is_err();
            is_new.then(|| (decoded(name), (value != MISSING_PARTITION).then(|| decoded(value))))
        };
        let partitions = path.parent().into_iter().flatten().filter_map(partition).collect();
        Ok(Self { path, file, partitions })
    }

    /// Partition columns come first, so that the files' last column is still the label by default.
    fn fields(&self) -> impl Iterator<Item = Field> {
        let partition = |(name, _): &(String, _)| {
            Field::new(name, DataType::Utf8, true)
                .with_metadata([(TYPE_KEY.to_owned(), "unknown".to_owned())])
        };
        self.partitions
            .iter()
            .map(partition)
            .chain(self.file.schema().fields().iter().map(|own| Field::clone(own)))
    }

    fn check_columns(&self, schema: &Schema) -> Result<()> {
        let own = Schema::new(self.fields().collect::<Vec<_>>());
        let lacking = |one: &Schema, other: &Schema| {
            one.fields().iter().map(|field| field.name().clone()).find(|name| other.index_of(name).is_err())
        };
        match lacking(&own, schema).or_else(|| lacking(schema, &own)) {
            Some(name) => Err(Error::data(format!(
                "{}: the column {} is in some files and not in others; keep one table in the folder",
                self.path.display(),
                quoted(&name)
            ))),
            None => Ok(()),
        }
    }

    /// `batch` with the partition columns, and its own in the order of `schema`. Only a type that is read differently is cast.
    fn completed(&self, batch: &RecordBatch, schema: &Schema) -> Result<RecordBatch> {
        let column = |field: &Arc<Field>| {
            let array = match self.partitions.iter().find(|(name, _)| name == field.name()) {
                Some((_, value)) => {
                    Arc::new(StringArray::from(vec![value.as_deref(); batch.num_rows()])) as ArrayRef
                }
                None => Arc::clone(batch.column_by_name(field.name()).expect("the columns were checked")),
            };
            let (own, wanted) = (array.data_type(), field.data_type());
            if own == wanted || are_read_alike(own, wanted) {
                return Ok((field.name().clone(), array));
            }
            let strict = arrow_cast::CastOptions { safe: false, ..Default::default() };
            let cast = arrow_cast::cast_with_options(&array, wanted, &strict);
            let fault = |_| {
                Error::data(format!(
                    "column {} holds {own} here, and {wanted} in other files",
                    quoted(field.name())
                ))
            };
            Ok((field.name().clone(), cast.map_err(fault)?))
        };
        let columns = schema.fields().iter().map(column).collect::<Result<Vec<_>>>()?;
        RecordBatch::try_from_iter(columns).map_err(|cause| Error::data(cause.to_string()))
    }
}
