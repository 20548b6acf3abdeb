//! Makes the statement that records a linkage's accuracy.

use std::path::Path;

use itertools::Itertools;

use crate::base::bytes;
use crate::base::error::{At, Result};
use crate::pipeline::link::{LinkReport, Linkage, Quality};
use crate::store::Generation;
use crate::tools::assessment::{Assessment, DataSet, Measurement, Metric, Program};

/// The share of left entities that are linked and, with a reference, the precision, recall and F1.
///
/// Linking learns from the unlabelled entities. It never sees the reference.
pub fn assess_links(
    generation: &Generation,
    linkage: impl AsRef<Path>,
    report: &LinkReport,
) -> Result<Assessment> {
    let linkage = Linkage::load(linkage.as_ref(), generation.prefixes().clone())?;
    let hash = |path: &Path| bytes::hash_file(path).at(path);
    let mut sources =
        generation.pages()?.into_values().flatten().map(|(_, page)| page.hash + &page.mapping).collect_vec();
    let loaded = generation.manifest().files.values().filter(|file| !file.is_made());
    sources.extend(loaded.map(|file| file.hash.clone()));
    sources.extend(linkage.decisions.as_deref().map(hash).transpose()?);
    let [left, right] = report.entities;
    let entities = DataSet::new(format!("{left} and {right} entities"), &sources);
    let linked = report.links.iter().unique_by(|link| &link.left).count() as f64 / left.max(1) as f64;
    let mut measurements = vec![Measurement::new(Metric::LinkedShare, linked, &entities)];
    if let Some((path, quality)) = linkage.reference.as_ref().zip(report.quality.as_ref()) {
        sources.push(hash(path)?);
        let file = path.file_name().unwrap_or_default().display();
        let data = DataSet::new(format!("the links in {file}"), &sources);
        let Quality { precision, recall, f1, .. } = *quality;
        let figures = [(Metric::Precision, precision), (Metric::Recall, recall), (Metric::F1, f1)];
        measurements.extend(figures.map(|(metric, value)| Measurement::new(metric, value, &data)));
    }
    let program = Program::at(generation.project().address(&linkage.path), hash(&linkage.path)?);
    Ok(Assessment::new(program, Some(entities), measurements))
}
