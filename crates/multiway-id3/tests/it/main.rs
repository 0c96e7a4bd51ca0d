//! Both growths, on random tables and on tables with known answers.

mod c45;
mod thesis;

use multiway_id3::ndarray::Array2;
use tree_core::{Dataset, Feature, Model, Schema, Seed};

/// A table of numbered classes. Each column has the given number of categories, or is numeric if that is 0.
fn table(categories: &[usize], rows: Array2<f64>, labels: Vec<u32>, weights: Option<Vec<f64>>) -> Dataset {
    let classes = (0..=*labels.iter().max().unwrap()).map(|class| class.to_string()).collect();
    let mut schema = Schema::numeric(categories.len(), classes);
    for (feature, &count) in schema.features.iter_mut().zip(categories).filter(|(_, count)| **count > 0) {
        *feature = Feature::categorical(&feature.name, (0..count).map(|code| format!("{code:05}")));
    }
    Dataset::new(schema, rows, labels, weights).unwrap()
}

/// A small table full of ties, and the number of categories in each column.
fn random_table(random: &mut Seed) -> (Dataset, Vec<usize>) {
    let categories: Vec<usize> = (0..=random.below(4)).map(|_| [0, 0, 2, 4, 10][random.below(5)]).collect();
    let (n_rows, spread, n_classes) = (2 + random.below(60), 2 + random.below(9), 2 + random.below(2));
    let rows = Array2::from_shape_fn((n_rows, categories.len()), |(_, column)| {
        random.below(if categories[column] == 0 { spread } else { categories[column] }) as f64
    });
    let label = |row| (rows[[row, 0]] as usize / 2 + random.below(3) / 2) % n_classes;
    let labels = (0..n_rows).map(label).map(|label| label as u32).collect();
    (table(&categories, rows, labels, None), categories)
}

fn predict(model: &Model, data: &Dataset) -> Vec<u32> {
    model.predict(data.rows_for(model.schema()).unwrap().view()).unwrap()
}
