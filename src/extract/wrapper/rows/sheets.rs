//! Reads the sheets of an Excel or OpenDocument workbook as rows.

use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetType, SheetVisible, Sheets};
use itertools::Itertools;

use super::Rows;
use super::records::Record;
use crate::base::hint::quote;
use crate::base::limits;
use crate::extract::mapping::{Names, Source};

/// Spreadsheets show this many digits of a number. The rest is the error of floating point.
const DIGITS: usize = 15;

/// The sheets that the mapping names, or else the one that has most of its columns.
pub fn sheets<'r>(bytes: &[u8], wanted: &[Names], source: &Source) -> Result<Vec<Rows<'r>>, String> {
    let size = zip::ZipArchive::new(Cursor::new(bytes)).ok().and_then(|archive| archive.decompressed_size());
    if size > Some(limits::WORKBOOK_BYTES.into()) {
        return Err(format!("the workbook expands to more than {} MiB", limits::WORKBOOK_BYTES >> 20));
    }
    let unreadable = |cause| format!("the workbook cannot be read: {cause}");
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let all = book
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        .cloned()
        .collect_vec();
    let is_named = |name: &str| source.sheets.iter().any(|it| it.to_lowercase() == name.to_lowercase());
    let list = |names: Vec<&String>| names.into_iter().map(|name| quote(name)).join(", ");
    if let Some(absent) = source
        .sheets
        .iter()
        .find(|it| *it != "*" && !all.iter().any(|sheet| sheet.name.to_lowercase() == it.to_lowercase()))
    {
        return Err(format!(
            "there is no sheet {}; the sheets are {}",
            quote(absent),
            list(all.iter().map(|it| &it.name).collect())
        ));
    }
    let takes_any = source.sheets.is_empty() || is_named("*");
    let (mut found, mut first_error) = (Vec::new(), None);
    for sheet in
        all.iter().filter(|it| is_named(&it.name) || (takes_any && it.visible == SheetVisible::Visible))
    {
        let mut range = book.worksheet_range(&sheet.name).map_err(unreadable)?;
        fill_merged(&mut book, &sheet.name, &mut range);
        match Rows::of(records(&range), wanted, source)
            .map_err(|cause| format!("sheet {}: {cause}", quote(&sheet.name)))
        {
            Ok(rows) => found.push((&sheet.name, rows)),
            Err(cause) if is_named(&sheet.name) => return Err(cause),
            Err(cause) => _ = first_error.get_or_insert(cause),
        }
    }
    if takes_any {
        let columns = |rows: &Rows| wanted.iter().filter(|names| rows.headers.contains(names)).count();
        let most = found.iter().map(|(_, rows)| columns(rows)).max();
        found.retain(|(name, rows)| is_named(name) || Some(columns(rows)) == most);
    }
    match found.len() {
        0 => Err(first_error.unwrap_or_else(|| "the workbook has no visible sheet".to_owned())),
        2.. if source.sheets.is_empty() => Err(format!(
            "the sheets {} all have the mapping's columns; name some under `source.sheet`, or write `sheet: '*'`",
            list(found.iter().map(|(name, _)| *name).collect())
        )),
        _ => Ok(found.into_iter().map(|(_, rows)| rows).collect()),
    }
}

/// A cell that is merged with those below it stands in each of their rows, as `rowspan` does.
fn fill_merged(book: &mut Sheets<Cursor<&[u8]>>, sheet: &str, range: &mut Range<Data>) {
    let merged = match book {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet).ok(),
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(sheet).ok(),
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet).ok(),
        Sheets::Ods(_) => None,
    };
    let last_row = range.end().map_or(0, |(row, _)| row);
    for area in merged.into_iter().flatten() {
        if let Some(value) = range.get_value(area.start).cloned() {
            (area.start.0..=area.end.0.min(last_row))
                .for_each(|row| range.set_value((row, area.start.1), value.clone()));
        }
    }
}

fn records(range: &Range<Data>) -> Vec<Record> {
    let (top, left) = range.start().unwrap_or_default();
    let mut has_times = vec![false; range.width()];
    for (_, column, cell) in range.used_cells() {
        has_times[column] |= matches!(cell, Data::DateTime(time) if time.as_f64().fract() != 0.0);
    }
    let record = |(row, line): (&[Data], u64)| {
        let cells = row.iter().zip(&has_times).map(|(cell, &has_times)| text(cell, has_times));
        Record::of(line, (0..left).map(|_| (String::new(), false)).chain(cells))
    };
    range
        .rows()
        .zip(u64::from(top) + 1..)
        .filter(|(row, _)| row.iter().any(|it| *it != Data::Empty))
        .map(record)
        .collect()
}

/// A cell's text, and whether that is in machine format. A date has a time if others in its column have.
fn text(cell: &Data, has_times: bool) -> (String, bool) {
    let typed = match cell {
        Data::String(text) => return (text.clone(), false),
        Data::Empty | Data::Error(_) => String::new(),
        Data::Float(number) => format!("{number:.0$e}", DIGITS - 1).parse().unwrap_or(*number).to_string(),
        Data::DateTime(time) if time.is_duration() => {
            let seconds = (time.as_f64() * 86_400_000.0).round() / 1000.0;
            format!("{}PT{}S", if seconds < 0.0 { "-" } else { "" }, seconds.abs())
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
            let fraction = if millisecond == 0 { String::new() } else { format!(".{millisecond:03}") };
            let (date, clock) = (
                format!("{year:04}-{month:02}-{day:02}"),
                format!("{hour:02}:{minute:02}:{second:02}{fraction}"),
            );
            match (time.as_f64() < 1.0, has_times) {
                (true, _) => clock,
                (false, true) => format!("{date}T{clock}"),
                (false, false) => date,
            }
        }
        Data::Int(_) | Data::Bool(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => cell.to_string(),
    };
    (typed, true)
}
