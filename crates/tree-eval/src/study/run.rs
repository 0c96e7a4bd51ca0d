//! A study in progress: what is left to do, doing it on threads, and keeping what is done.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use tree_core::{Cancel, Error, ErrorKind, Result};

use super::design::{FoldJob, Shard, Study};
use super::task::write_folds;
use crate::measures::Measure;
use crate::results::{Existing, Folder, Manifest, Record, Results, Status, protect_inputs, write_results};

/// Collects a study's records, from [`execute`](Self::execute) or from any other scheduler.
pub struct Run<'a> {
    study: &'a Study,
    manifest: Manifest,
    records: Vec<Record>,
    folder: Option<Folder>,
}

impl<'a> Run<'a> {
    /// A run that saves nothing.
    pub fn in_memory(study: &'a Study) -> Result<Self> {
        Ok(Self { study, manifest: study.manifest()?, records: Vec::new(), folder: None })
    }

    /// A run that saves each record in `path` as it comes, and reuses those that are there already.
    /// Several shards may use one folder at once.
    pub fn in_folder(study: &'a Study, path: &Path, existing: Existing) -> Result<Self> {
        let manifest = study.manifest()?;
        protect_inputs(path, &study.inputs)?;
        let (folder, records) = Folder::claim(path, &manifest, existing)?;
        Ok(Self { study, manifest, records, folder: Some(folder) })
    }

    /// The description of the study.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The jobs of `shard` that are still to be run, those of the largest data sets first. A failed fit is tried
    /// again, and so is one that a changed time limit could end otherwise.
    pub fn pending(&self, shard: Shard) -> Vec<FoldJob> {
        let limit = self.manifest.fit_timeout.unwrap_or(f64::INFINITY);
        let stands = |record: &&Record| match record.status {
            Status::Ok => record.scores.get(Measure::FitSeconds).is_none_or(|seconds| seconds <= limit),
            Status::TimedOut(earlier) => earlier >= limit,
            Status::Failed(_) => false,
        };
        let done: HashSet<_> = self.records.iter().filter(stands).map(Record::job).collect();
        let Manifest { datasets, learners, .. } = &self.manifest;
        let is_pending = |job: &FoldJob| {
            !done.contains(&(&*datasets[job.task].name, &*learners[job.entrant].name, job.repeat, job.fold))
        };
        let mut jobs: Vec<FoldJob> = shard.of(self.study.jobs()).filter(is_pending).collect();
        jobs.sort_by_key(|job| Reverse(datasets[job.task].rows * datasets[job.task].features));
        jobs
    }

    /// Keeps the record of a job.
    pub fn add(&mut self, record: Record) -> Result<()> {
        if let Some(folder) = &mut self.folder {
            folder.append(&record)?;
        }
        self.records.push(record);
        Ok(())
    }

    /// Runs `jobs` on as many threads as the pool had in which the run was made. `on_record` is called on this
    /// thread. If a record cannot be saved, `cancel` is stopped.
    pub fn execute(
        &mut self,
        jobs: &[FoldJob],
        cancel: &Cancel,
        mut on_record: impl FnMut(&Record),
    ) -> Result<()> {
        let (study, machine) = (self.study, &self.manifest.machine);
        let batches = &study.batches(jobs);
        // A pool per worker: in a shared one, a fit that waits would take up another job and count its time.
        let pool = |_| rayon::ThreadPoolBuilder::new().num_threads(machine.threads_per_fit).build();
        let pools: Vec<_> = (0..batches.len().min(machine.threads / machine.threads_per_fit))
            .map(pool)
            .collect::<std::result::Result<_, _>>()
            .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot start threads: {cause}")))?;
        let (next, (sender, receiver)) = (&AtomicUsize::new(0), mpsc::sync_channel(pools.len()));
        std::thread::scope(|scope| {
            for (pool, sender) in pools.iter().zip(std::iter::repeat_n(sender, pools.len())) {
                scope.spawn(move || {
                    pool.install(|| {
                        while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed))
                            && sender.send(study.run_batch(batch, cancel)).is_ok()
                        {}
                    });
                });
            }
            receiver.into_iter().try_for_each(|records| {
                for record in records.inspect_err(|_| cancel.stop())? {
                    on_record(&record);
                    self.add(record).inspect_err(|_| cancel.stop())?;
                }
                cancel.check()
            })
        })
    }

    /// The results so far. In a folder, they include what other shards have saved, and its tables are written.
    pub fn finish(self) -> Result<Results> {
        let Some(mut folder) = self.folder else { return Ok(Results::new(self.manifest, self.records)) };
        folder.sync()?;
        let results =
            Results::new(self.manifest, folder.newly_saved_by_others()?.into_iter().chain(self.records));
        write_folds(folder.path(), &self.study.tasks)?;
        write_results(folder.path(), &results)?;
        Ok(results)
    }
}

impl Study {
    /// Runs it all in memory, on as many threads as the current rayon pool has. For more control, use a [`Run`].
    pub fn run(&self) -> Result<Results> {
        let mut run = Run::in_memory(self)?;
        run.execute(&run.pending(Shard::ALL), &Cancel::default(), |_| {})?;
        run.finish()
    }
}
