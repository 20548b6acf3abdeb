//! Expands `source.start` or `--input` into the first requests of a crawl.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;

use super::{Link, Request, Root, Target, files, fill_body};
use crate::base::error::{Error, Result};
use crate::base::iri::{self, is_web, web_address};
use crate::base::limits::CRAWL_PAGES;
use crate::extract::mapping::{Mapping, Part, Start, Template, range, row};

/// The input that stands for a WARC file on standard input.
pub const STANDARD_INPUT: &str = "-";

/// One row of `source.query`, or one choice from each range: a value for each placeholder.
pub type Row = HashMap<String, String>;

/// The requests for the inputs if there are any, else for the mapping's own starts.
pub fn expand(mapping: &Mapping, inputs: &[String], rows: Option<&[Row]>) -> Result<Vec<Request>> {
    let mut requests = Vec::new();
    for input in inputs {
        if input == STANDARD_INPUT {
            let target = Target::Warc("/dev/stdin".into());
            requests.push(Request { address: "file:///dev/stdin".to_owned(), target, root: None });
            continue;
        }
        let location = Template::parse(input, true, |name| {
            Ok(range(name)?
                .map_or_else(|| Part::Text(format!("{{{name}}}")), |_| Part::Variable(name.to_owned())))
        });
        let start = Start { location: location.map_err(Error::Usage)?, body: None };
        let root = Root::Input(if is_web(input) {
            input.clone()
        } else {
            mapping.project.address(Path::new(input))
        });
        expand_start(mapping, &start, Path::new(""), None, &root, &mut requests)?;
    }
    if inputs.is_empty() {
        if mapping.source.starts.is_empty() {
            let path = mapping.path.display();
            return Err(Error::Usage(format!("{path} has no `source.start`; give it pages as input")));
        }
        let folder = mapping.path.with_file_name("");
        for start in &mapping.source.starts {
            expand_start(mapping, start, &folder, rows, &Root::Start, &mut requests)?;
        }
    }
    Ok(requests)
}

fn expand_start(
    mapping: &Mapping,
    start: &Start,
    folder: &Path,
    rows: Option<&[Row]>,
    root: &Root,
    requests: &mut Vec<Request>,
) -> Result<()> {
    let parts = start.location.parts.iter().chain(start.body.iter().flat_map(|body| &body.parts));
    let names: Vec<&String> = parts
        .filter_map(|part| if let Part::Variable(name) = part { Some(name) } else { None })
        .unique()
        .collect();
    let ranges: Vec<(&String, Vec<String>)> =
        names.iter().filter_map(|&name| Some((name, range(name).ok()??))).collect();
    let no_row = [Row::new()];
    let rows = rows.filter(|_| ranges.len() < names.len()).unwrap_or(&no_row);
    let count = ranges.iter().fold(rows.len(), |count, (_, values)| count.saturating_mul(values.len()));
    if count > CRAWL_PAGES {
        return Err(Error::Usage(format!("a start gives more than the limit of {CRAWL_PAGES} addresses")));
    }
    for (row, choice) in
        rows.iter().cartesian_product(ranges.iter().map(|(_, values)| values).multi_cartesian_product())
    {
        let value = |part: &Part| {
            let Part::Variable(name) = part else { return None };
            let range = ranges.iter().position(|(range, _)| *range == name);
            range.map(|position| choice[position]).or_else(|| row.get(name)).cloned()
        };
        let mut is_from_data = false;
        let location = start.location.fill(|location, part| {
            let value = value(part)?;
            // Before the third slash, a value decides the host.
            is_from_data |= (location.is_empty() || is_web(location) && location.matches('/').count() < 3)
                && !value.bytes().all(|byte| byte.is_ascii_digit());
            if location.is_empty() {
                location.push_str(&value)
            } else {
                iri::push_part(location, &value)
            }
            Some(())
        });
        let body = start.body.as_ref().map(|body| fill_body(body, value));
        let (Some(location), false) = (location, body == Some(None)) else { continue };
        if is_web(&location) {
            let cells = mapping.source.used_columns.iter().filter_map(|column| row.get_key_value(column));
            let row = row::encode(cells);
            let link = web_address(&location).and_then(|url| {
                Link::new(url, body.flatten()).ok_or_else(|| format!("`{location}` is not a valid address"))
            });
            match link {
                Ok(link) => {
                    requests.push(Request::web(link.with_row(&row), is_from_data, Some(root.clone())))
                }
                Err(_) if is_from_data => {}
                Err(mistake) => return Err(Error::Usage(mistake)),
            }
        } else if !is_from_data {
            // A value from the store came from a web page, so it must not name a local file.
            requests.extend(files::requests(mapping, folder, &location, root)?);
        }
    }
    Ok(())
}
