//! Named columns with no label, and what else a model can be given.

use std::collections::HashMap;

use ndarray::{Array2, ArrayBase, ArrayView1, ArrayView2, CowArray, Data, Ix2};

use crate::data::{Feature, Schema, UNSEEN, Value};
use crate::{Error, Result};

/// Named columns of numbers or text. A model finds its columns and categories in one by their names.
///
/// ```
/// let days = tree_core::Table::new()
///     .column("sky", ["clear", "rain", "clear"])?
///     .column("wind", [Some(3.5), None, Some(12.0)])?;
/// assert_eq!(days.n_rows(), 3);
/// # Ok::<(), tree_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table {
    features: Vec<Feature>,
    cells: Array2<f64>,
}

impl Table {
    /// A table with no columns yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The table with one more column. Text and `bool` make it categorical. `None` and NaN are missing values.
    pub fn column<C: TableCell>(mut self, name: &str, cells: impl IntoIterator<Item = C>) -> Result<Self> {
        let mut codes: HashMap<String, u32> = HashMap::new();
        let mut code_of = |text: &str| match codes.get(text) {
            Some(&code) => code,
            None => {
                let code = codes.len() as u32;
                codes.insert(text.to_owned(), code);
                code
            }
        };
        let cells: Vec<f64> = cells.into_iter().map(|cell| cell.to_number(&mut code_of)).collect();
        if self.features.iter().any(|feature| feature.name == name) {
            return Err(Error::data(format!("the column {name:?} occurs twice; rename one")));
        }
        if self.features.is_empty() {
            self.cells = Array2::zeros((cells.len(), 0));
        }
        self.cells.push_column(ArrayView1::from(&cells)).map_err(|_| {
            let (own, others) = (cells.len(), self.n_rows());
            Error::data(format!(
                "column {name:?} has {own} cells, but the others have {others}; give one per row"
            ))
        })?;
        let mut categories: Vec<(String, u32)> = codes.into_iter().collect();
        categories.sort_unstable_by_key(|(_, code)| *code);
        self.features.push(match C::IS_CATEGORY {
            true => Feature::categorical(name, categories.into_iter().map(|(text, _)| text)),
            false => Feature::numeric(name),
        });
        Ok(self)
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.cells.nrows()
    }
}

/// A type of cell in a [`Table`].
pub trait TableCell {
    /// Whether a column of these is categorical.
    const IS_CATEGORY: bool;

    /// The number itself, or the code that `code_of` gives its text; NaN if it is missing.
    fn to_number(&self, code_of: &mut dyn FnMut(&str) -> u32) -> f64;
}

macro_rules! table_cells {
    ($is_category:literal, |$cell:ident, $code_of:pat_param| $number:expr, $($type:ty),*) => {$(
        impl TableCell for $type {
            const IS_CATEGORY: bool = $is_category;

            fn to_number(&self, $code_of: &mut dyn FnMut(&str) -> u32) -> f64 {
                let $cell = self;
                $number
            }
        }
    )*};
}
table_cells!(false, |cell, _| *cell as f64, f32, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
table_cells!(false, |cell, _| *cell, f64);
table_cells!(true, |cell, code_of| code_of(cell).into(), str, String);
table_cells!(true, |cell, code_of| code_of(&cell.to_string()).into(), bool, char);

impl<C: TableCell + ?Sized> TableCell for &C {
    const IS_CATEGORY: bool = C::IS_CATEGORY;

    fn to_number(&self, code_of: &mut dyn FnMut(&str) -> u32) -> f64 {
        C::to_number(self, code_of)
    }
}

impl<C: TableCell> TableCell for Option<C> {
    const IS_CATEGORY: bool = C::IS_CATEGORY;

    fn to_number(&self, code_of: &mut dyn FnMut(&str) -> u32) -> f64 {
        self.as_ref().map_or(f64::NAN, |cell| cell.to_number(code_of))
    }
}

/// Rows to fit on or to predict: a [`Table`] or a [`Dataset`](crate::Dataset), whose columns go by name, or an
/// array, whose columns go by position.
pub trait Input {
    /// The type of the cells.
    type Cell: Value;

    /// The cells, with categories as positions in their column's list.
    fn cells(&self) -> ArrayView2<'_, Self::Cell>;

    /// The columns' names and types, if they have any.
    fn features(&self) -> Option<&[Feature]>;
}

impl<T: Value, S: Data<Elem = T>> Input for ArrayBase<S, Ix2> {
    type Cell = T;

    fn cells(&self) -> ArrayView2<'_, T> {
        self.view()
    }

    fn features(&self) -> Option<&[Feature]> {
        None
    }
}

impl Input for Table {
    type Cell = f64;

    fn cells(&self) -> ArrayView2<'_, f64> {
        self.cells.view()
    }

    fn features(&self) -> Option<&[Feature]> {
        Some(&self.features)
    }
}

impl<I: Input + ?Sized> Input for &I {
    type Cell = I::Cell;

    fn cells(&self) -> ArrayView2<'_, I::Cell> {
        I::cells(self)
    }

    fn features(&self) -> Option<&[Feature]> {
        I::features(self)
    }
}

impl Schema {
    /// The columns of `rows`, and these classes.
    pub(crate) fn of(rows: &impl Input, classes: Vec<String>) -> Self {
        match rows.features() {
            Some(features) => Self::with_features(features.to_vec(), classes),
            None => Self::numeric(rows.cells().ncols(), classes),
        }
    }

    /// The cells of `rows` as a model with this schema reads them. Named columns and categories are matched by name:
    /// extra columns are left out, and categories that the schema lacks become [`UNSEEN`].
    pub fn align<'a, I: Input>(&self, rows: &'a I) -> Result<CowArray<'a, I::Cell, Ix2>> {
        let cells = rows.cells();
        let Some(given) = rows.features().filter(|given| **given != self.features) else {
            return Ok(cells.into());
        };
        let positions: HashMap<&str, usize> = given.iter().map(|feature| &*feature.name).zip(0..).collect();
        let mut aligned = Array2::default((cells.nrows(), self.features.len()));
        for (wanted, mut column) in self.features.iter().zip(aligned.columns_mut()) {
            let name = &wanted.name;
            let &at = positions.get(name.as_str()).ok_or_else(|| {
                Error::data(format!("the model needs a column named {name:?}; add it, or correct its name"))
            })?;
            column.assign(&cells.column(at));
            match (wanted.names(), given[at].names()) {
                (None, None) => {}
                (Some(known), Some(own)) => {
                    let known: HashMap<&String, i32> = known.iter().zip(0..).collect();
                    if let Some(level) =
                        own.iter().find(|own| !wanted.is_categorical() && !known.contains_key(own))
                    {
                        return Err(Error::data(format!(
                            "column {name:?} holds {level:?}, which has no place in its order; correct it"
                        )));
                    }
                    let code = |name| I::Cell::from_code(known.get(name).copied().unwrap_or(UNSEEN as i32));
                    let codes: Vec<I::Cell> = own.iter().map(code).collect();
                    column.mapv_inplace(|cell| {
                        let position: f64 = cell.into();
                        codes.get(position as usize).filter(|_| position >= 0.0).map_or(cell, |&code| code)
                    });
                }
                _ => {
                    let kind = wanted.kind.name();
                    return Err(Error::data(format!(
                        "column {name:?} was {kind} in training; read it as {kind}"
                    )));
                }
            }
        }
        Ok(aligned.into())
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn columns_and_categories_are_matched_by_name() {
        let schema =
            Schema::with_features(vec![Feature::numeric("x"), Feature::categorical("c", ["a", "b"])], vec![]);
        let table = Table::new().column("c", ["b", "z", "a"]).unwrap().column("extra", [0, 0, 0]).unwrap();
        assert!(schema.align(&table).unwrap_err().to_string().contains("a column named \"x\""));
        let table = table.column("x", [Some(1), Some(2), Some(3)]).unwrap();
        assert_eq!(schema.align(&table).unwrap(), array![[1.0, 1.0], [2.0, UNSEEN], [3.0, 0.0]]);
    }

    #[test]
    fn text_finds_its_level_in_an_ordered_column() {
        let kind = crate::FeatureKind::Ordered(vec!["low".into(), "high".into()]);
        let schema = Schema::with_features(vec![Feature { name: "c".into(), kind }], vec![]);
        let table = |cells| Table::new().column("c", cells).unwrap();
        assert_eq!(schema.align(&table(["high", "low"])).unwrap(), array![[1.0], [0.0]]);
        assert!(schema.align(&table(["high", "mid"])).unwrap_err().to_string().contains("\"mid\""));
    }

    #[test]
    fn uneven_and_repeated_columns_are_refused() {
        let table = Table::new().column("x", [1.5, 2.5]).unwrap();
        assert!(table.clone().column("y", [1]).unwrap_err().to_string().contains("has 1 cells"));
        assert!(table.column("x", [1, 2]).unwrap_err().to_string().contains("occurs twice"));
    }
}
