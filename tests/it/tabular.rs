//! Workbooks, calendars, and the settings of delimited files.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::nesting::{entity, records};
use crate::sandbox::{Ran, Sandbox};

fn read(name: &str, file: impl AsRef<[u8]>, source: &str, each: &str, values: &[&str]) -> Ran {
    let sandbox = Sandbox::new();
    sandbox
        .write(name, file)
        .mapping(&format!("source: {{start: {name}, {source}}}\n{}", entity(each, values)));
    sandbox.run("extract m.yaml --format ntriples")
}

const COLUMNS: [&str; 2] = ["{column: a}", "{column: b}"];

#[test]
fn a_delimited_file_can_be_described() {
    for (file, source) in [
        ("a:b\nx,1:y\n", "separator: ':'"),
        ("x,1\ty\n", "separator: tab, header: [a, b]"),
        ("a;x,1\nb;y\n", "transposed: true"),
    ] {
        assert_eq!(records(&read("p.csv", file, source, "row", &COLUMNS).exits(0)), ["x,1/y"], "{source}");
    }
    let first =
        |source| records(&read("p.csv", "a,b\nx,y\n", source, "row", &["{column: column 1}"]).exits(0));
    assert_eq!(
        (first("header: true"), first("header: false")),
        (vec!["x".to_owned()], vec!["a".to_owned(), "x".to_owned()])
    );
}

#[test]
fn a_quote_in_tsv_swallows_no_rows() {
    let file =
        "a\tb\n\"Big\t1\nPan\t2\nRod 6\"\t3\n\"two\nlines\"\t4\nx\t\"y\nz\"\n\"Odd\t6\"\nlast\t\"open\n";
    let rows = records(&read("p.tsv", file, "", "row", &COLUMNS).exits(0));
    assert_eq!(rows, ["\\Big/1", "Pan/2", "Rod 6\\/3", "two lines/4", "x/y z", "\\Odd/6\\", "last/\\open"]);
}

/// A sheet of notes, and then one of data for each name.
fn workbook(names: &[&str]) -> Vec<u8> {
    let mut book = Workbook::new();
    book.add_worksheet()
        .write_row(0, 0, ["Name", "Remark"])
        .unwrap()
        .write_row(1, 0, ["Al", "Checked"])
        .unwrap();
    for name in names {
        let (sheet, date) =
            (book.add_worksheet().set_name(*name).unwrap(), Format::new().set_num_format("dd/mm/yy"));
        sheet.write(0, 1, "Stock report").unwrap().write_row(2, 1, ["Name", "Price", "Day"]).unwrap();
        sheet
            .merge_range(3, 1, 4, 1, "Fig", &Format::new())
            .unwrap()
            .write(3, 2, 1.299)
            .unwrap()
            .write(4, 2, 0.1 + 0.2)
            .unwrap();
        sheet.write_with_format(3, 3, ExcelDateTime::from_ymd(2031, 3, 9).unwrap(), &date).unwrap();
        sheet
            .write_row(5, 1, ["Plum", "24,50"])
            .unwrap()
            .write(6, 1, "Total")
            .unwrap()
            .write(6, 2, 26.099)
            .unwrap();
    }
    book.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_is_read_as_rows() {
    let columns = ["{column: Name}", "{column: Price, type: decimal}", "{column: Day, type: date}"];
    let rows = |name, sheets, source| read(name, workbook(sheets), source, "row", &columns);
    for name in ["p.xlsx", "download"] {
        assert_eq!(
            records(&rows(name, &["May"], "").exits(0)),
            ["Fig/1.299/2031-03-09", "Fig/0.3", "Plum/24.5"]
        );
    }
    rows("p.xlsx", &["May", "June"], "").says("the sheets \"May\", \"June\" all have the mapping's columns");
    assert_eq!(records(&rows("p.xlsx", &["May", "June"], "sheet: june").exits(0)).len(), 3);
    assert_eq!(records(&rows("p.xlsx", &["May", "June"], "sheet: '*'").exits(0)).len(), 6);
    rows("p.xlsx", &["May"], "sheet: July").says("there is no sheet \"July\"");
    let whole = workbook(&["May"]);
    assert_ne!(read("p.xlsx", &whole[..whole.len() - 50], "", "row", &columns).code, 0);
    assert_eq!(records(&read("p.xls", "a\tb\nx\ty\n", "", "row", &COLUMNS).exits(0)), ["x/y"]);
}

#[test]
fn an_opendocument_sheet_is_read_as_rows() {
    let cell = |kind, text| {
        format!(
            "<table:table-cell office:value-type='{kind}' office:value='1.299'><text:p>{text}</text:p></table:table-cell>"
        )
    };
    let string = |text| cell("string", text).replace(" office:value='1.299'", "");
    let rows = [string("a") + &string("b"), string("Fig") + &cell("float", "1,299")]
        .map(|it| format!("<table:table-row>{it}</table:table-row>"));
    let content = format!(
        "<office:document-content><office:body><table:table table:name='S'>{}</table:table></office:body></office:document-content>",
        rows.concat()
    );
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &content),
    ] {
        archive
            .start_file(
                name,
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        std::io::Write::write_all(&mut archive, text.as_bytes()).unwrap();
    }
    let ran = read(
        "p.ods",
        archive.finish().unwrap().into_inner(),
        "",
        "row",
        &["{column: a}", "{column: b, type: decimal, locale: de}"],
    );
    assert_eq!(records(&ran.exits(0)), ["Fig/1.299"]);
}

#[test]
fn a_calendar_is_read_with_its_time_zones() {
    let event = |lines: &str| format!("BEGIN:VEVENT\r\n{}\r\nEND:VEVENT\r\n", lines.replace('|', "\r\n"));
    let events = [
        "SUMMARY:Tea\\, cake| s and more|DTSTART;TZID=America/Chicago:20310703T143000|CATEGORIES:a\\,b,c|ORGANIZER;CN=\"Doe, Jo\":mailto:j@x.test",
        "SUMMARY:B|DTSTART;TZID=\"W. Europe Standard Time\":20310103T143000|BEGIN:VALARM|SUMMARY:Wake|END:VALARM",
        "SUMMARY:C|DTSTART:20310103T143000Z",
        "SUMMARY:D|DTSTART;TZID=Our own:20310103T143000",
    ];
    let calendar =
        format!("BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{}END:VCALENDAR\r\n", events.map(event).concat());
    let values = ["'> SUMMARY'", "{css: dtstart, type: dateTime}", "categories", "organizer @cn"];
    let ran = read("p.ics", &calendar, "", "vevent", &values).exits(3).says("Our own");
    assert_eq!(
        records(&ran),
        [
            "Tea, cakes and more/2031-07-03T14:30:00-05:00/a,b/c/Doe, Jo",
            "B/2031-01-03T14:30:00+01:00",
            "C/2031-01-03T14:30:00Z",
            "D"
        ]
    );
    read("p.ics", &calendar[..calendar.len() / 2], "", "vevent", &values).says("cut off");
    read("p.ics", "BEGIN:VCALENDAR\n".repeat(100_000), "", "vevent", &values).says("nested more than");
}
