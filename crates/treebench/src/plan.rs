//! From a study file, or the same settings given in code, to a study that can be run.

mod data;
mod entrants;
mod learners;
mod shorthand;
mod tasks;
mod test_rows;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use data::DataEntry;
use entrants::Expansion;
pub use learners::{LearnerEntry, SizeEntry};
use serde::Deserialize;
use tasks::Loader;
use tree_core::{Error, Result};
use tree_eval::results::LearnerInfo;
use tree_eval::{Entrant, Measure, Outside, Resampling, Study, Task, Tuning};
use tree_io::{Source, TaskKind};

/// The contents of a study file. The default is every learner on every bundled data set.
///
/// ```
/// use treebench::Plan;
///
/// let plan: Plan = r#"
///     data = ["iris"]
///     learner = ["cart:max_depth=2"]
///     resampling.folds = 3
/// "#.parse()?;
/// let results = plan.study(|notice| eprintln!("{notice}"))?.run()?;
/// assert_eq!(results.cell("iris", "cart:max_depth=2").len(), 3);
/// # Ok::<(), treebench::tree_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    /// A title for the report.
    pub title: Option<String>,
    /// The data sets; if there are none, the bundled ones.
    #[serde(deserialize_with = "shorthand::list")]
    pub data: Vec<DataEntry>,
    /// What the labels hold, where a data set does not say. With no data sets, it chooses the bundled ones.
    pub task: Option<TaskKind>,
    /// The learners; if there are none, all of ours.
    #[serde(rename = "learner", deserialize_with = "shorthand::list")]
    pub learners: Vec<LearnerEntry>,
    /// How rows are divided.
    pub resampling: Resampling,
    /// The measures to show, of which the first decides the verdict; if there are none, the usual ones.
    pub measures: Vec<Measure>,
    /// Whether each learner without a grid also runs tuned on its ready one.
    pub tune: bool,
    /// How settings are chosen.
    pub tuning: Tuning,
    /// The limits on size, in conditions, at each of which every learner that takes one is run.
    pub sizes: Vec<usize>,
    /// The class that precision and recall are about; by default the second of two.
    pub positive: Option<String>,
    /// What mistakes cost, such as `yes:5`, in every learner's measure `cost`.
    pub costs: Option<String>,
    /// The interpreter of Python classes that name none.
    pub python: Option<String>,
    /// The learner that the report tests every other against, in place of all pairs.
    pub control: Option<String>,
    /// The limit on one fit with its tuning, in seconds.
    pub fit_timeout: Option<f64>,
    /// The folder that outside learners are run in.
    #[serde(skip)]
    pub directory: PathBuf,
    /// Whether large data sets are [released](Task::release), and read again when they are needed.
    #[serde(skip)]
    pub saves_memory: bool,
    /// The study file, if it was read from one.
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

impl std::str::FromStr for Plan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|cause| Error::usage(cause.to_string().trim_end()))
    }
}

impl Plan {
    /// Reads a study file. Paths in it are taken from its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|cause| Error::io(path, cause))?;
        let mut plan: Self = text.parse().map_err(|error: Error| error.at(path.display()))?;
        plan.file = Some(path.to_owned());
        plan.directory = path.parent().unwrap_or(Path::new("")).to_owned();
        plan.resampling.file = plan.resampling.file.map(|file| plan.directory.join(file));
        plan.data.iter_mut().for_each(|entry| entry.anchor(&plan.directory));
        Ok(plan)
    }

    /// Checks the learners, reads the data and draws the folds. `notice` is told what a user should know.
    pub fn study(&self, mut notice: impl FnMut(String)) -> Result<Study> {
        let unread = self.assemble(Vec::new(), self.entrants()?)?;
        self.notices(&unread).into_iter().for_each(&mut notice);
        self.assemble(self.tasks(notice)?, unread.entrants)
    }

    /// The data sets with their folds.
    pub fn tasks(&self, mut notice: impl FnMut(String)) -> Result<Vec<Task>> {
        match &self.data[..] {
            [] => self.loader().bundled(&mut notice),
            entries => self.loader().tasks(entries, self.saves_memory, &mut notice),
        }
    }

    /// The task of one `entry`. A `table` or `test` rows that are at hand stand in for its sources.
    pub fn task_of(
        &self,
        entry: &DataEntry,
        table: Option<Source>,
        test: Option<Source>,
        mut notice: impl FnMut(String),
    ) -> Result<Task> {
        self.loader().task(entry, table, test, &mut notice)
    }

    fn loader(&self) -> Loader {
        let (positive, costs) = (self.positive.clone(), self.costs.clone());
        Loader { task: self.task, resampling: self.resampling.clone(), positive, costs }
    }

    /// The learners, each followed by its tuned form if it has one.
    pub fn entrants(&self) -> Result<Vec<Entrant>> {
        let ours = entrants::ours();
        let (expansion, mut entrants) = (self.expansion()?, Vec::new());
        for entry in if self.learners.is_empty() { &ours } else { &self.learners } {
            entrants.extend(expansion.of_entry(entry)?);
        }
        Ok(entrants)
    }

    /// The forms of a `learner` that runs in this process. `entry` gives its grid and its size.
    pub fn outside_entrants(
        &self,
        name: &str,
        learner: Arc<dyn Outside>,
        entry: &LearnerEntry,
    ) -> Result<Vec<Entrant>> {
        self.expansion()?.of_outside(name, learner, entry)
    }

    fn expansion(&self) -> Result<Expansion<'_>> {
        self.sizes.iter().try_for_each(|&size| Error::unless_at_least("sizes", size, 1))?;
        let mut tuning = self.tuning.clone();
        tuning.measures.extend(self.measures.iter().filter(|measure| measure.is_quality()));
        let Self { tune, sizes, python, directory, .. } = self;
        Ok(Expansion { tune: *tune, tuning, sizes, python: python.as_deref(), directory })
    }

    /// Names the learners of `study` that this plan's tuning or sizes do not reach, and warns of a cost without prices.
    pub fn notices(&self, study: &Study) -> Vec<String> {
        let learners: Vec<_> = study.entrants.iter().map(Entrant::info).collect();
        let has_tuned_form =
            |name: &str| learners.iter().any(|own| own.name.strip_suffix(Entrant::TUNED) == Some(name));
        let names = |is_left: &dyn Fn(&LearnerInfo) -> bool| {
            let left = learners.iter().filter(|own| !own.baseline && own.tuning.is_none() && is_left(own));
            let mut names: Vec<&str> = left.map(|own| own.family()).collect();
            names.dedup();
            (!names.is_empty()).then(|| names.join(", "))
        };
        let untuned = names(&|own| self.tune && !has_tuned_form(&own.name));
        let no_limit = names(&|own| !self.sizes.is_empty() && own.budget.is_none());
        let notices = [
            untuned.map(|names| format!("left untuned, for want of a grid: {names}")),
            no_limit.map(|names| format!("run once, with no limit from --sizes: {names}")),
            (self.measures.contains(&Measure::Cost) && self.costs.is_none()).then(|| {
                "only learners with costs of their own have a cost; --costs prices all of them alike"
                    .to_owned()
            }),
        ];
        notices.into_iter().flatten().collect()
    }

    /// The study of any `tasks` and `entrants` under this plan's settings. It always has each task's baseline.
    pub fn assemble(&self, tasks: Vec<Task>, mut entrants: Vec<Entrant>) -> Result<Study> {
        self.resampling.check()?;
        self.tuning.check()?;
        for kind in
            TaskKind::ALL.into_iter().filter(|&kind| tasks.iter().any(|task| task.info().kind() == kind))
        {
            if !entrants.iter().any(|entrant| entrant.info().baseline && entrant.info().takes(kind)) {
                entrants.extend(self.expansion()?.of_entry(&entrants::baseline(kind))?);
            }
        }
        let mut study = Study::new(tasks, entrants, self.resampling.clone());
        study.control = self.control.clone();
        study.title = self.title.clone();
        study.fit_timeout = self.fit_timeout.map(time_limit).transpose()?;
        study.measures = self.measures.clone();
        study.inputs = self.inputs();
        Ok(study)
    }

    /// The files that the study reads.
    fn inputs(&self) -> Vec<PathBuf> {
        // Where the system has this name, it leads to the file that standard input was redirected from.
        let file =
            |source: &PathBuf| if source == Path::new("-") { "/dev/stdin".into() } else { source.clone() };
        self.data
            .iter()
            .flat_map(|entry| entry.test.iter().chain([&entry.source]))
            .chain(&self.resampling.file)
            .chain(&self.file)
            .map(file)
            .collect()
    }
}

fn time_limit(seconds: f64) -> Result<Duration> {
    let limit = Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0);
    limit.ok_or_else(|| Error::usage(format!("fit_timeout={seconds}: use a positive number of seconds")))
}
