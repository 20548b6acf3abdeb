//! Fuzzes the CSV reader: it must terminate, and must read back the cells that the csv crate writes.

#![no_main]

use ontoscrape::internal::{Names, Rows, Source};

const HEADER: [&str; 2] = ["#1", "#2"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let wanted = HEADER.map(|name| Names::new(&[name.to_owned()]));
    for wanted in [&wanted[..], &[], &[Names::new(&["column 2".to_owned()])]] {
        assert!(read(bytes, wanted).is_none_or(|rows| rows.len() <= bytes.len()));
    }

    // In a cell, every kind of line break is read as `\n`. A cell that quotes the header may mislead.
    let text = String::from_utf8_lossy(bytes).replace(['\r', '#'], "");
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
    let cells = |row: csv::StringRecord| [0, 1].map(|column| row.get(column).unwrap_or_default().to_owned());
    let is_filled = |row: &[String; 2]| row.iter().any(|cell| !cell.trim().is_empty());
    let table: Vec<_> = reader.records().map(|row| cells(row.unwrap())).filter(is_filled).collect();
    for separator in *b",;\t|" {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(HEADER).unwrap();
        table.iter().for_each(|row| writer.write_record(row).unwrap());
        let expected = table.iter().map(|row| Ok(row.to_vec())).collect();
        assert_eq!(read(&writer.into_inner().unwrap(), &wanted), Some(expected));
    }
});

fn read(file: &[u8], wanted: &[Names]) -> Option<Vec<Result<Vec<String>, String>>> {
    let mut rows = Rows::new(file, wanted, &Source::default()).ok()?;
    let next = || {
        let row = rows.next_row()?;
        Some(row.map(|row| {
            wanted.iter().filter_map(|names| row.get(names)).map(|cell| cell.0.to_owned()).collect()
        }))
    };
    Some(std::iter::from_fn(next).collect())
}
