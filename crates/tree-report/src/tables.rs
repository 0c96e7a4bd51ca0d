//! What the tables of a report hold.

use std::collections::BTreeMap;

use tree_eval::Measure;

use crate::analysis::{MOST_FULLY_PAIRED, standings};
use crate::stats::{deviation, difference, mean, median};
use crate::table::{Entry, Table};
use crate::text::{capitalised, list, number, p_value, seconds};
use crate::{Analysis, Cell, Pair, PairTest, Report, ScoreTable, Standing};

/// The costs that are shown beside every learner.
pub const COSTS: [Measure; 2] = [Measure::Leaves, Measure::FitSeconds];

impl Report<'_> {
    /// Data sets by learners. `mark` says how the format shows the best of a row.
    pub(crate) fn results_table(&self, scores: &ScoreTable, mark: &str) -> Table {
        let typical = scores.typical();
        let row = |set: usize| {
            let merits = scores.merits(set);
            let best = merits.iter().copied().fold(f64::MIN, f64::max);
            let entry = |(cell, merit): (&Cell, f64)| {
                Entry::new(cell.text(typical)).strong_if(difference(merit, best) == 0.0)
            };
            named(&scores.datasets[set], scores.cells[set].iter().zip(merits).map(entry))
        };
        let mut ranked = standings(scores);
        ranked.sort_by_key(|standing| standing.column);
        let mut footer = Vec::new();
        if scores.ranked_sets().len() > 1 {
            footer.push(named(
                "mean",
                ranked.iter().map(|s| or_dash(s.mean.map(|mean| number(mean, typical)))),
            ));
            footer.push(named("mean rank", ranked.iter().map(|s| Entry::new(format!("{:.2}", s.mean_rank)))));
        }
        let method = self.results.map(|results| format!(" by {}", results.manifest.resampling));
        let best = if scores.higher_is_better { "highest" } else { "lowest" };
        Table {
            caption: format!(
                "{}{}. The best ({best}) on each data set is {mark}.",
                capitalised(scores.title()),
                method.unwrap_or_default()
            ),
            header: named("data set", scores.learners.iter().map(Entry::new)),
            body: (0..scores.datasets.len()).map(row).collect(),
            footer,
            has_learner_columns: true,
            ..Table::default()
        }
    }

    /// The results table of each measure, complete in itself, for a document.
    pub(crate) fn results_tables(&self) -> Vec<Table> {
        let table = |scores: &ScoreTable| {
            let mut table = self.results_table(scores, "in bold");
            table.caption += &self.presets();
            table
        };
        [&self.scores].into_iter().chain(&self.other_scores).map(table).collect()
    }

    /// A sentence that names each learner's preset, after a space.
    pub(crate) fn presets(&self) -> String {
        let mut users: BTreeMap<Option<&str>, Vec<&str>> = BTreeMap::new();
        for (column, learner) in self.scores.learners.iter().enumerate() {
            users.entry(self.preset(column)).or_default().push(learner);
        }
        let mut groups: Vec<_> = users.into_iter().collect();
        groups.sort_by_key(|group| group.1.len());
        let part = |(at, (preset, users)): (usize, &(Option<&str>, Vec<&str>))| {
            let users = match (groups.len(), users.len()) {
                (1, _) => "all learners".into(),
                (_, 4..) if at + 1 == groups.len() => "the others".into(),
                _ => list(users),
            };
            Some(format!("{} for {users}", preset.or((groups.len() > 1).then_some("none"))?))
        };
        let parts: Vec<String> = groups.iter().enumerate().filter_map(part).collect();
        if parts.is_empty() { String::new() } else { format!(" Presets: {}.", parts.join("; ")) }
    }

    pub(crate) fn preset(&self, column: usize) -> Option<&str> {
        self.results?.manifest.learners[column].preset.as_deref()
    }

    /// A row per learner, best first, over all data sets or over `only` one. It is empty if none was ranked.
    pub(crate) fn standings_table(&self, analysis: &Analysis, only: Option<usize>) -> Table {
        let sets = only.map_or_else(|| self.scores.ranked_sets(), |set| vec![set]);
        let mut table = Table { header: vec![Entry::new("learner")], ..Table::default() };
        table.body = analysis.standings.iter().map(|standing| vec![Entry::new(&standing.learner)]).collect();
        let Some(leader) = analysis.standings.first() else { return table };
        let mut add = |heading: &str, text: &dyn Fn(&Standing) -> Option<String>| {
            let texts: Vec<Option<String>> = analysis.standings.iter().map(text).collect();
            let is_useful = texts.iter().any(Option::is_some);
            if is_useful {
                table.header.push(Entry::new(heading));
                table.body.iter_mut().zip(texts).for_each(|(row, text)| row.push(or_dash(text)));
            }
            is_useful
        };
        let has_presets = add("preset", &|s| self.preset(s.column).map(String::from));
        add("mean rank", &|s| (sets.len() > 1).then(|| format!("{:.2}", s.mean_rank)));
        let typical = self.scores.typical();
        add(self.scores.title(), &|s| Some(s.mean.map_or("failed".into(), |mean| number(mean, typical))));
        add("sd", &|s| {
            let spread = deviation(self.scores.cells[sets[0]][s.column].folds()).filter(|_| sets.len() == 1);
            spread.map(|spread| number(spread, typical))
        });
        let versus = |standing: &Standing| analysis.pair(&leader.learner, &standing.learner);
        let is_tested = add("W/T/L", &|s| {
            versus(s).map(|pair| pair.wins_ties_losses).map(|[w, t, l]| format!("{l}/{t}/{w}"))
        });
        add("p", &|s| versus(s).map(|pair| p_value(pair.adjusted_p)));
        for scores in
            self.other_scores.iter().filter(|scores| COSTS.iter().all(|cost| cost.name() != scores.measure))
        {
            let typical = scores.typical();
            add(scores.title(), &|s| Some(number(mean(&scores.means(s.column, &sets)?)?, typical)));
        }
        let mut has_costs = false;
        for (cost, scores) in
            COSTS.iter().zip(&self.costs).filter(|(cost, _)| cost.name() != self.scores.measure)
        {
            let show = |value| if *cost == Measure::Leaves { format!("{value:.0}") } else { seconds(value) };
            has_costs |= add(scores.title(), &|s| median(scores.means(s.column, &sets)?).map(show));
        }

        let unit = if sets.len() > 1 { "data sets" } else { "folds" };
        table.caption = "Learners, best first.".into();
        if is_tested {
            table.caption += &format!(
                " W/T/L counts the {unit} won, tied and lost against the first; p is for that pair, \
                 corrected for all pairs."
            );
        }
        if has_costs && sets.len() > 1 {
            table.caption += " Leaves and fit time are medians over data sets.";
        }
        Table { word_columns: usize::from(has_presets), ..table }
    }

    pub(crate) fn pairs_table(&self) -> Table {
        let analysis = &self.analysis;
        let typical = self.scores.typical();
        let show = |value: f64| number(value, typical);
        let level = format!("{}% interval", (100.0 - 100.0 * analysis.alpha) as f32);
        let headings =
            ["second", "W/T/L", "advantage", &level, "d", "p", "corrected p", "better", "same", "worse"];
        let columns = if analysis.rope.is_some() { 11 } else { 8 };
        let row = |pair: &Pair| {
            let [wins, ties, losses] = pair.wins_ties_losses;
            let odds = pair.odds.map(|odds| [odds.better, odds.equivalent, odds.worse]);
            let tests = [
                Entry::new(&pair.second),
                Entry::new(format!("{wins}/{ties}/{losses}")),
                or_dash(pair.advantage.map(show)),
                or_dash(pair.interval.map(|[low, high]| format!("{} to {}", show(low), show(high)))),
                or_dash(pair.effect_size.map(|size| format!("{size:.2}"))),
                Entry::new(p_value(pair.p)),
                Entry::new(p_value(pair.adjusted_p)).strong_if(pair.winner.is_some()),
            ];
            let odds = [0, 1, 2].map(|at| or_dash(odds.map(|odds| format!("{:.2}", odds[at]))));
            named(&pair.first, tests.into_iter().chain(odds).take(columns - 1))
        };
        let is_shown = |pair: &&Pair| {
            analysis.standings.len() <= MOST_FULLY_PAIRED || pair.first == analysis.standings[0].learner
        };
        let unit = if analysis.test == PairTest::CorrectedT { "folds" } else { "data sets" };
        let mut caption = format!(
            "{} over {unit}; significant differences are in bold. Wins, ties and losses, the mean \
             advantage in {} and Cohen's d are from the first learner's side.",
            capitalised(analysis.test.name()),
            self.scores.title()
        );
        caption.extend(analysis.rope.map(|rope| {
            format!(
                " The last columns are the Bayesian probabilities that it is better, within {rope}, or worse."
            )
        }));
        Table {
            caption,
            header: named("first", headings.iter().map(Entry::new).take(columns - 1)),
            body: analysis.pairs.iter().filter(is_shown).map(row).collect(),
            word_columns: 1,
            ..Table::default()
        }
    }
}

fn named(name: &str, entries: impl IntoIterator<Item = Entry>) -> Vec<Entry> {
    [Entry::new(name)].into_iter().chain(entries).collect()
}

fn or_dash(text: Option<String>) -> Entry {
    Entry::new(text.as_deref().unwrap_or("-"))
}
