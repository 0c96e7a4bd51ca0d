//! Columns that identify rows. A tree learns them by heart, which is of no use on new rows.

use foldhash::HashSet;

use crate::value::name;

/// With fewer rows, any column may have a different value in each.
pub(crate) const ENOUGH_ROWS: usize = 20;

/// Words that make a name an id's, at its start or its end.
const ID_WORDS: [&str; 6] = ["id", "ids", "uid", "uuid", "guid", "identifier"];
/// Words that do so alone, or after one of [`THINGS`]. A `body mass index` or an `atomic number` is no id.
const NUMBER_WORDS: [&str; 9] = ["index", "idx", "no", "nr", "num", "number", "key", "serial", "pk"];
#[rustfmt::skip]
const THINGS: [&str; 32] = [
    "account", "applicant", "application", "case", "claim", "client", "customer", "employee", "event", "instance", "invoice", "item",
    "line", "loan", "member", "obs", "observation", "order", "participant", "passenger", "patient", "person", "policy", "record",
    "respondent", "row", "sample", "serial", "student", "subject", "transaction", "user",
];
/// What programs call row numbers.
const ROW_NAMES: [&str; 7] = ["row", "rownames", "unnamed", "obs", "sno", "slno", "srno"];

/// Whether a column's name says that it is an id: `Id`, `user_id`, `PassengerId`, `RowNumber` or `index`.
pub fn name_says_id(column: &str) -> bool {
    let words = name::words(column);
    let is_id_word = |word: Option<&String>| word.is_some_and(|word| ID_WORDS.contains(&word.as_str()));
    let joined = words.concat();
    let after_thing = THINGS.iter().filter_map(|thing| joined.strip_prefix(thing)).chain([&*joined]);
    is_id_word(words.first())
        || is_id_word(words.last())
        || ROW_NAMES.contains(&&*joined)
        || column == "#"
        || after_thing.into_iter().any(|rest| ID_WORDS.contains(&rest) || NUMBER_WORDS.contains(&rest))
}

/// Whether nearly every row has a whole number of its own. Categories are given by their codes.
pub(crate) fn values_say_id(cells: impl Iterator<Item = f64> + Clone) -> bool {
    let filled = cells.filter(|cell| !cell.is_nan());
    if !filled.clone().all(|cell| cell.fract() == 0.0) {
        return false;
    }
    let distinct: HashSet<u64> = filled.clone().map(f64::to_bits).collect();
    is_nearly_unique(distinct.len(), filled.count())
}

pub(crate) fn is_nearly_unique(distinct: usize, n_rows: usize) -> bool {
    n_rows >= ENOUGH_ROWS && distinct * 10 >= n_rows * 9
}
