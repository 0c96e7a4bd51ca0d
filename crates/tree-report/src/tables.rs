//! What the tables of a report hold.

use std::collections::BTreeMap;

use tree_eval::{Entrant, Measure};

use crate::analysis::{Analysis, MOST_FULLY_PAIRED, Pair, PairTest, Standing, standings};
use crate::part::Part;
use crate::score_table::{Cell, ScoreTable};
use crate::stats::{self, deviation, difference, mean, median};
use crate::table::{Entry, Table};
use crate::text::{capitalised, list, number, p_value, seconds};

/// The form that a table of results is made for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Terminal,
    Document,
    /// A document, with the deviation over folds beside each mean.
    Paper,
}

impl Part<'_> {
    /// Data sets by learners.
    pub(crate) fn results_table(&self, scores: &ScoreTable, style: Style) -> Table {
        let typical = scores.typical();
        let row = |set: usize| {
            let typical = if scores.has_units { scores.only(set).typical() } else { typical };
            let merits = scores.merits(set);
            let best = merits.iter().copied().fold(f64::MIN, f64::max);
            let entry = |(cell, merit): (&Cell, f64)| {
                let spread = deviation(cell.folds()).filter(|_| style == Style::Paper);
                let spread =
                    spread.map(|spread| format!(" ± {}", number(spread, typical))).unwrap_or_default();
                Entry::new(cell.text(typical) + &spread).strong_if(difference(merit, best) == 0.0)
            };
            Entry::row(&scores.datasets[set], scores.cells[set].iter().zip(merits).map(entry))
        };
        let mut ranked = standings(scores);
        ranked.sort_by_key(|standing| standing.column);
        let mut footer = Vec::new();
        if scores.ranked_sets().len() > 1 {
            let (name, typical) = if scores.has_units { ("ratio to best", 1.0) } else { ("mean", typical) };
            footer.push(Entry::row(
                name,
                ranked.iter().map(|s| Entry::or_dash(s.mean.map(|mean| number(mean, typical)))),
            ));
            footer.push(Entry::row(
                "mean rank",
                ranked.iter().map(|s| Entry::new(format!("{:.2}", s.mean_rank))),
            ));
        }
        let mark = if style == Style::Terminal { "starred" } else { "in bold" };
        let has_spread =
            style == Style::Paper && scores.cells.iter().flatten().any(|cell| cell.folds().len() > 1);
        let best = if scores.higher_is_better { "highest" } else { "lowest" };
        Table {
            caption: self.named(&format!(
                "{}{}{}. The best ({best}) on each data set is {mark}.",
                capitalised(scores.title()),
                self.by_resampling(0..scores.datasets.len()),
                if has_spread { ", with the standard deviation over folds" } else { "" }
            )),
            header: Entry::row("data set", scores.learners.iter().map(Entry::new)),
            body: (0..scores.datasets.len()).map(row).collect(),
            footer,
            may_use_letters: true,
            ..Table::default()
        }
    }

    /// The results table of each measure, complete in itself, for a document.
    pub(crate) fn results_tables(&self, style: Style) -> Vec<Table> {
        let table = |scores: &ScoreTable| {
            let mut table = self.results_table(scores, style);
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
        self.learner(column)?.preset.as_deref()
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
                table.body.iter_mut().zip(texts).for_each(|(row, text)| row.push(Entry::or_dash(text)));
            }
            is_useful
        };
        let has_presets = add("preset", &|s| self.preset(s.column).map(String::from));
        add("mean rank", &|s| (sets.len() > 1).then(|| format!("{:.2}", s.mean_rank)));
        let (title, typical) = self.scores.overall_scale(&sets);
        add(&title, &|s| Some(s.mean.map_or("failed".into(), |mean| number(mean, typical))));
        add("sd", &|s| {
            let spread = deviation(self.scores.cells[sets[0]][s.column].folds()).filter(|_| sets.len() == 1);
            spread.map(|spread| number(spread, typical))
        });

        // The tests against the control, or else the leader.
        let reference = analysis.control.as_ref().unwrap_or(&leader.learner);
        let versus = |standing: &Standing| analysis.pair(reference, &standing.learner);
        let is_tested = add("W/T/L", &|s| {
            versus(s).map(|pair| pair.wins_ties_losses).map(|[w, t, l]| format!("{l}/{t}/{w}"))
        });
        add("p", &|s| versus(s).map(|pair| p_value(pair.adjusted_p)));

        // The other measures, and then the costs.
        for scores in
            self.other_scores.iter().filter(|own| self.costs.iter().all(|cost| cost.measure != own.measure))
        {
            let (title, typical) = scores.overall_scale(&sets);
            add(&title, &|s| Some(number(scores.overall(s.column, &sets)?, typical)));
        }
        let mut has_costs = false;
        for cost in self.costs.iter().filter(|cost| cost.measure != self.scores.measure) {
            let is_time = cost.measure == Measure::FitSeconds.name();
            let show = |value| if is_time { seconds(value) } else { format!("{value:.0}") };
            has_costs |= add(cost.title(), &|s| median(cost.means(s.column, &sets)?).map(show));
        }

        let unit = if sets.len() > 1 { "data sets" } else { "folds" };
        table.caption = self.named("Learners, best first.");
        if is_tested {
            let (reference, pairs) =
                analysis.control.as_ref().map_or(("the first", "all"), |name| (name, "its"));
            table.caption += &format!(
                " W/T/L counts the {unit} won, tied and lost against {reference}; p is for that pair, \
                 corrected for {pairs} pairs."
            );
        }
        if has_costs && sets.len() > 1 {
            table.caption +=
                &format!(" {} and fit time are medians over data sets.", capitalised(self.costs[0].title()));
        }
        Table { word_columns: usize::from(has_presets), ..table }
    }

    /// What a difference between two learners is measured in, and the size that sets its decimals.
    fn difference_scale(&self) -> (String, f64) {
        match self.scores.uses_ratios(&self.scores.ranked_sets()) {
            true => (format!("log {}", self.scores.title()), 1.0),
            false => (self.scores.title().to_owned(), self.scores.typical()),
        }
    }

    /// A row per tuned learner: what it gained on its untuned form, at what cost, and what it chose most often.
    pub(crate) fn tuning_table(&self) -> Table {
        let (scores, sets) = (&self.scores, self.scores.ranked_sets());
        let ((gain, typical), (title, _)) = (self.difference_scale(), scores.overall_scale(&sets));
        let merits = |column: usize| match sets[..] {
            [set] => scores.cells[set][column].folds().iter().map(|&score| scores.merit(score)).collect(),
            _ => sets.iter().map(|&set| scores.merits(set)[column]).collect::<Vec<f64>>(),
        };
        let row = |tuned: usize| {
            let settings = self.learner(tuned)?.tuning.as_ref()?.settings;
            let name = scores.learners[tuned].strip_suffix(Entrant::TUNED).unwrap_or(&scores.learners[tuned]);
            let untuned =
                scores.learners.iter().position(|own| own == name).filter(|&column| column != tuned);
            let score = |column: usize| scores.overall(column, &sets);
            let gains: Option<Vec<f64>> =
                untuned.filter(|&own| score(own).and(score(tuned)).is_some()).map(|own| {
                    merits(tuned).into_iter().zip(merits(own)).map(|(a, b)| difference(a, b)).collect()
                });
            let time = |column: usize| median(self.costs[1].means(column, &sets)?);
            let numbers = [untuned.and_then(score), score(tuned), gains.as_deref().and_then(mean)];
            let texts = [self.commonest_choice(tuned), Some(settings.to_string())]
                .into_iter()
                .chain(numbers.map(|value| value.map(|value| number(value, typical))))
                .chain([
                    gains.map(|gains| stats::signs(&gains)).map(|[w, t, l]| format!("{w}/{t}/{l}")),
                    untuned
                        .and_then(time)
                        .zip(time(tuned))
                        .map(|(before, after)| format!("{:.0}", after / before)),
                ]);
            Some(Entry::row(name, texts.map(Entry::or_dash)))
        };
        let headings = ["commonest choice", "settings", "untuned", "tuned", "gain", "W/T/L", "times slower"];
        let unit = if sets.len() > 1 { "data sets" } else { "folds" };
        Table {
            caption: self.named(&format!(
                "What tuning earned and chose: {title} without and with it, the mean gain in {gain}, and the {unit} \
                 on which it won, tied and lost. In brackets are the fits that made the choice."
            )),
            header: Entry::row("learner", headings.map(Entry::new)),
            body: (0..scores.learners.len()).filter_map(row).collect(),
            word_columns: 1,
 has_paired_names: true,
            ..Table::default()
        }
    }

    fn commonest_choice(&self, column: usize) -> Option<String> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for chosen in
            self.records.iter().flat_map(|row| row[column]).filter_map(|record| record.chosen.as_deref())
        {
            *counts.entry(chosen).or_default() += 1;
        }
        let (chosen, count) = counts.iter().max_by_key(|(_, count)| **count)?;
        Some(format!("{chosen} ({count}/{})", counts.values().sum::<usize>()))
    }

    pub(crate) fn pairs_table(&self, style: Style) -> Table {
        let analysis = &self.analysis;
        let (advantage, typical) = self.difference_scale();
        let show = |value: f64| number(value, typical);
        let level = format!("{}% interval", (100.0 - 100.0 * analysis.alpha) as f32);
        let headings =
            ["second", "W/T/L", "advantage", &level, "d", "p", "corrected p", "better", "same", "worse"];
        // A paper's page has room for the interval and the corrected p alone.
        let (is_full, rope) = (style != Style::Paper, analysis.rope.filter(|_| style != Style::Paper));
        let shown = |entries: Vec<Entry>| {
            let is_shown = |at: usize| if at > 6 { rope.is_some() } else { is_full || ![4, 5].contains(&at) };
            entries.into_iter().enumerate().filter(move |(at, _)| is_shown(*at)).map(|(_, entry)| entry)
        };
        let row = |pair: &Pair| {
            let [wins, ties, losses] = pair.wins_ties_losses;
            let odds = pair.odds.map(|odds| [odds.better, odds.equivalent, odds.worse]);
            let tests = [
                Entry::new(&pair.second),
                Entry::new(format!("{wins}/{ties}/{losses}")),
                Entry::or_dash(pair.advantage.map(show)),
                Entry::or_dash(pair.interval.map(|[low, high]| format!("{} to {}", show(low), show(high)))),
                Entry::or_dash(pair.effect_size.map(|size| format!("{size:.2}"))),
                Entry::new(p_value(pair.p)),
                Entry::new(p_value(pair.adjusted_p)).strong_if(pair.winner.is_some()),
            ];
            let odds = [0, 1, 2].map(|at| Entry::or_dash(odds.map(|odds| format!("{:.2}", odds[at]))));
            Entry::row(&pair.first, shown(tests.into_iter().chain(odds).collect()))
        };
        let is_shown = |pair: &&Pair| {
            analysis.standings.len() <= MOST_FULLY_PAIRED || pair.first == analysis.pairs[0].first
        };
        let unit = if analysis.test == PairTest::CorrectedT { "folds" } else { "data sets" };
        let mut caption = format!(
            "{} over {unit}; significant differences are in bold. Wins, ties and losses, and the mean \
             advantage in {advantage}, are from the first learner's side{}.",
            capitalised(analysis.test.name()),
            if is_full { "; so is Cohen's d" } else { "" }
        );
        if let Some(baseline) = self.scores.side_baseline() {
            let test = if analysis.test == PairTest::Nemenyi { ", by Wilcoxon's test" } else { "" };
            caption += &format!(" Pairs with {} are corrected apart{test}.", self.scores.learners[baseline]);
        }
        caption.extend(rope.map(|rope| {
            format!(
                " The last columns are the Bayesian probabilities that it is better, within {rope}, or worse."
            )
        }));
        Table {
            caption: self.named(&caption),
            header: Entry::row("first", shown(headings.map(Entry::new).into())),
            body: analysis.pairs.iter().filter(is_shown).map(row).collect(),
            word_columns: 1,
            has_paired_names: true,
            ..Table::default()
        }
    }
}
