//! The statements that can be made of a mapping and of a linkage.

use std::path::Path;

use itertools::Itertools;

use super::statement::{Assessment, DataSet, Measurement, Metric, Program};
use crate::error::{At, Result};
use crate::kb::Generation;
use crate::link::LinkReport;
use crate::mapping::{Linkage, Mapping};
use crate::source::{Page, bytes};

impl Assessment {
    /// A mapping's figures on some data, which it may have been made from.
    pub(crate) fn of_mapping(
        mapping: &Mapping,
        data: &DataSet,
        is_training: bool,
        figures: &[(Metric, f64)],
    ) -> Self {
        let measurements = figures.iter().map(|&(metric, value)| Measurement::new(metric, value, data));
        Self::new(Program::mapping(mapping), is_training.then(|| data.clone()), measurements.collect())
    }

    /// How many of the held pages a mapping fits, after it was mended to fit them.
    pub(crate) fn of_repair(mapping: &Mapping, held: &[&Page], fitting: usize) -> Self {
        let data =
            DataSet::new(format!("{} held pages", held.len()), held.iter().map(|page| &page.hash).sorted());
        Self::of_mapping(mapping, &data, true, &[(Metric::FittedShare, fitting as f64 / held.len() as f64)])
    }
}

impl Generation {
    /// The share that a linkage has linked and, if it has a reference, how rightly.
    ///
    /// Linking learns from the unlabelled entities. It never sees the reference.
    pub fn assess_links(&self, linkage: impl AsRef<Path>, report: &LinkReport) -> Result<Assessment> {
        let linkage = Linkage::load(linkage.as_ref(), self.manifest().prefixes())?;
        let hash = |path: &Path| bytes::hash_file(path).at(path);
        let mut sources =
            self.pages()?.into_values().flatten().map(|(_, page)| page.hash + &page.mapping).collect_vec();
        sources.extend(
            self.manifest().files.values().filter(|file| !file.is_made()).map(|file| file.hash.clone()),
        );
        sources.extend(linkage.decisions.as_deref().map(hash).transpose()?);
        let [left, right] = report.entities;
        let entities = DataSet::new(format!("{left} and {right} entities"), &sources);
        let linked = report.links.iter().unique_by(|link| &link.left).count() as f64 / left.max(1) as f64;
        let mut measurements = vec![Measurement::new(Metric::LinkedShare, linked, &entities)];
        if let Some((path, quality)) = linkage.reference.as_ref().zip(report.quality.as_ref()) {
            sources.push(hash(path)?);
            let data = DataSet::new(
                format!("the links in {}", path.file_name().unwrap_or_default().display()),
                &sources,
            );
            let figures = [
                (Metric::Precision, quality.precision),
                (Metric::Recall, quality.recall),
                (Metric::F1, quality.f1),
            ];
            measurements.extend(figures.map(|(metric, value)| Measurement::new(metric, value, &data)));
        }
        let program = Program::at(self.project().address(&linkage.path), hash(&linkage.path)?);
        Ok(Assessment::new(program, Some(entities), measurements))
    }
}
