//! The ways of dividing rows. Each draws as its namesake in scikit-learn does, and gives every row's test fold.

use rand_mt::Mt;
use tree_core::data::ClassId;

/// The fold of a row that is never tested.
pub(crate) const UNTESTED: u32 = u32::MAX;

/// NumPy's `RandomState.shuffle`.
fn shuffle<T>(items: &mut [T], random: &mut Mt) {
    for last in (1..items.len() as u32).rev() {
        let mask = u32::MAX >> last.leading_zeros();
        let drawn = std::iter::repeat_with(|| random.next_u32() & mask).find(|&drawn| drawn <= last);
        items.swap(last as usize, drawn.unwrap_or(last) as usize);
    }
}

/// The rows of each id that occurs, in order of id.
fn rows_by(ids: &[u32]) -> Vec<Vec<usize>> {
    let mut rows: Vec<usize> = (0..ids.len()).collect();
    rows.sort_by_key(|&row| ids[row]);
    rows.chunk_by(|&a, &b| ids[a] == ids[b]).map(<[usize]>::to_vec).collect()
}

/// The number of different ids.
pub(crate) fn count_distinct(ids: &[u32]) -> usize {
    ids.iter().collect::<std::collections::HashSet<_>>().len()
}

/// `StratifiedKFold(shuffle=True)`.
pub(crate) fn stratified_folds(labels: &[ClassId], n_folds: usize, random: &mut Mt) -> Vec<u32> {
    let mut classes = rows_by(labels);
    classes.sort_by_key(|rows| rows[0]);
    let mut dealt = (0..n_folds as u32).cycle();
    let mut folds = vec![0; labels.len()];
    for rows in classes {
        let mut own: Vec<u32> = dealt.by_ref().take(rows.len()).collect();
        own.sort_unstable();
        shuffle(&mut own, random);
        rows.into_iter().zip(own).for_each(|(row, fold)| folds[row] = fold);
    }
    folds
}

/// `StratifiedShuffleSplit`.
pub(crate) fn stratified_holdout(labels: &[ClassId], n_test: usize, random: &mut Mt) -> Vec<u32> {
    let (classes, n_train) = (rows_by(labels), labels.len() - n_test);
    let counts: Vec<usize> = classes.iter().map(Vec::len).collect();
    let trained = share_out(&counts, n_train, random);
    // The rest is tested. These draws, and the two shuffles below, only keep the generator in step.
    share_out(&counts.iter().zip(&trained).map(|(all, used)| all - used).collect::<Vec<_>>(), n_test, random);
    let mut folds = vec![0; labels.len()];
    for (mut rows, trained) in classes.into_iter().zip(trained) {
        shuffle(&mut rows, random);
        rows.into_iter().take(trained).for_each(|row| folds[row] = UNTESTED);
    }
    shuffle(&mut vec![(); n_train], random);
    shuffle(&mut vec![(); n_test], random);
    folds
}

/// Divides `places` in proportion to `counts`, by largest remainders, with ties drawn at random.
fn share_out(counts: &[usize], places: usize, random: &mut Mt) -> Vec<usize> {
    let total = counts.iter().sum::<usize>() as f64;
    let exact: Vec<f64> = counts.iter().map(|&count| count as f64 / total * places as f64).collect();
    let mut shares: Vec<usize> = exact.iter().map(|&share| share as usize).collect();
    let mut left = places.saturating_sub(shares.iter().sum());
    let mut order: Vec<usize> = (0..counts.len()).collect();
    order.sort_by(|&a, &b| exact[b].fract().total_cmp(&exact[a].fract()));
    for tied in order.chunk_by_mut(|&a, &b| exact[a].fract() == exact[b].fract()) {
        if left == 0 {
            break;
        }
        shuffle(tied, random);
        tied.iter().take(left).for_each(|&class| shares[class] += 1);
        left = left.saturating_sub(tied.len());
    }
    shares
}

/// `GroupKFold(shuffle=True)`; and `KFold(shuffle=True)`, if each row is a group.
pub(crate) fn shuffled_folds(groups: &[u32], n_folds: usize, random: &mut Mt) -> Vec<u32> {
    let mut members = rows_by(groups);
    shuffle(&mut members, random);
    let size = |fold: usize| members.len() / n_folds + usize::from(fold < members.len() % n_folds);
    let dealt = (0..n_folds).flat_map(|fold| std::iter::repeat_n(fold as u32, size(fold)));
    let mut folds = vec![0; groups.len()];
    members.iter().zip(dealt).for_each(|(rows, fold)| rows.iter().for_each(|&row| folds[row] = fold));
    folds
}

/// `TimeSeriesSplit` on the rows in order of time, with the last `n_folds` blocks of `block` rows tested. A block
/// starts at the nearest change of time that leaves none empty. There must be more times than folds.
pub(crate) fn forward_folds(times: &[u32], n_folds: usize, block: usize) -> Vec<u32> {
    let moments = rows_by(times);
    let starts: Vec<usize> =
        moments.iter().scan(0, |seen, rows| Some(std::mem::replace(seen, *seen + rows.len()))).collect();
    let (mut folds, mut end) = (vec![UNTESTED; times.len()], moments.len());
    for fold in (0..n_folds).rev() {
        let wanted = times.len().saturating_sub((n_folds - fold) * block);
        let start = (fold + 1..end).min_by_key(|&moment| starts[moment].abs_diff(wanted)).unwrap_or(end);
        moments[start..end].iter().flatten().for_each(|&row| folds[row] = fold as u32);
        end = start;
    }
    folds
}

/// `GroupShuffleSplit`; and `ShuffleSplit`, if each row is a group.
pub(crate) fn grouped_holdout(groups: &[u32], n_test: usize, random: &mut Mt) -> Vec<u32> {
    let mut members = rows_by(groups);
    shuffle(&mut members, random);
    let mut folds = vec![UNTESTED; groups.len()];
    members.into_iter().take(n_test).flatten().for_each(|row| folds[row] = 0);
    folds
}

/// `StratifiedGroupKFold(shuffle=True)`: the most lopsided groups first, each to the fold that leaves the classes
/// most evenly spread.
pub(crate) fn grouped_folds(labels: &[ClassId], groups: &[u32], n_folds: usize, random: &mut Mt) -> Vec<u32> {
    // Order the groups by how unevenly they hold the classes.
    let classes = rows_by(labels);
    let mut class_of = vec![0; labels.len()];
    for (class, rows) in classes.iter().enumerate() {
        rows.iter().for_each(|&row| class_of[row] = class);
    }
    let count_classes = |rows: &[usize]| {
        let mut counts = vec![0.0; classes.len()];
        rows.iter().for_each(|&row| counts[class_of[row]] += 1.0);
        counts
    };
    let mut members: Vec<_> = rows_by(groups)
        .into_iter()
        .map(|rows| (deviation(count_classes(&rows).iter().copied()), rows))
        .collect();
    shuffle(&mut members, random);
    members.sort_by(|a, b| b.0.total_cmp(&a.0));

    // Place each group in turn.
    let mut held = vec![vec![0.0; n_folds]; classes.len()];
    let (mut spreads, mut sizes) = (vec![0.0; classes.len()], vec![0; n_folds]);
    let mut folds = vec![0; labels.len()];
    for (placed, (_, rows)) in members.iter().enumerate() {
        let counts = count_classes(rows);
        let spread_with = |class: usize, fold: usize| {
            let with_group = |at| held[class][at] + if at == fold { counts[class] } else { 0.0 };
            match counts[class] > 0.0 {
                true => deviation((0..n_folds).map(|at| with_group(at) / classes[class].len() as f64)),
                false => spreads[class],
            }
        };
        // Unlike scikit-learn, never leave a fold empty.
        let must_fill = sizes.iter().filter(|&&size| size == 0).count() == members.len() - placed;
        let (mut best, mut least) = (0, f64::MAX);
        for fold in (0..n_folds).filter(|&fold| !must_fill || sizes[fold] == 0) {
            let spread = mean((0..classes.len()).map(|class| spread_with(class, fold)));
            let is_close = (spread - least).abs() <= 1e-8 + 1e-5 * least;
            if spread < least || (is_close && sizes[fold] < sizes[best]) {
                (best, least) = (fold, spread);
            }
        }
        spreads = (0..classes.len()).map(|class| spread_with(class, best)).collect();
        held.iter_mut().zip(&counts).for_each(|(held, count)| held[best] += count);
        sizes[best] += rows.len();
        rows.iter().for_each(|&row| folds[row] = best as u32);
    }
    folds
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn deviation(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let centre = mean(values.clone());
    mean(values.map(|value| (value - centre) * (value - centre))).sqrt()
}
