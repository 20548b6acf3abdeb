//! Numbers, units and dates that depend on their page: on its other values, its language and its time.

use crate::sandbox::{Ran, Sandbox, extract};

/// Reads each text, as an item of one list on a page in a language, with the given keys.
fn read(language: &str, texts: &str, keys: &str) -> Ran {
    let page =
        format!("<html lang='{language}'><meta charset=utf-8><ul><li>{}</ul>", texts.replace(" | ", "<li>"));
    extract(
        "p.html",
        page,
        &format!("entities: {{item: {{each: li, properties: {{ex:v: {{css: ., {keys}}}}}}}}}"),
    )
}

fn values(ran: &Ran) -> String {
    itertools::join(ran.objects().iter().map(|it| it.split('"').nth(1).unwrap().to_owned()), " | ")
}

/// Each case has a language, the texts, and their values. After a `!` stand the words of a refusal.
#[track_caller]
fn assert_cases(keys: &str, cases: &[(&str, &str, &str)]) {
    let is_wrong = |&(language, texts, expected): &(&str, &str, &str)| {
        let (ran, (wanted, cause)) =
            (read(language, texts, keys), expected.split_once('!').unwrap_or((expected, "")));
        let is_right =
            values(&ran) == wanted.trim() && ran.err.contains(cause) && (ran.code == 0) == cause.is_empty();
        (!is_right).then(|| format!("{language} {texts} with {keys}: {} {}", values(&ran), ran.err))
    };
    let failures: Vec<_> = cases.iter().filter_map(is_wrong).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_number_with_one_reading_is_read() {
    assert_cases(
        "type: decimal",
        &[
            ("", "19,90 €", "19.9"),
            ("en", "2.130,00", "2130"),
            ("", "2 499,00 zł", "2499"),
            ("", "Our price: $149.95", "149.95"),
            ("de", "4.5 | 0.125 | 1,234.56", "4.5 | 0.125 | 1234.56"),
            ("", "1.299,- | 1.144.000 | 12,34,567 | 1'049,95", "1299 | 1144000 | 1234567 | 1049.95"),
            ("de", "Preis 12,50 € inkl. 19% MwSt.* | 118, 99 €", "12.5 | 118.99"),
            ("fr", "12 avis clients | 2,5 millions", "12 | 2500000"),
            ("", "Weight: 5 kg", "5"),
            ("", "CAN$1.23 | Price 29 | 36. 24", "1.23 | 29 | 36.24"),
            ("", "₤1700", "1700"),
            ("", "from $27 | Save $5 | 40% off | ISO 9001", "!comes before the number"),
            ("de", "ab 3,63 € | 5 oder mehr", "!may change its meaning"),
            ("de", "75 ct", "!hundredths of a currency"),
            ("", "74.0 W", "!south or west"),
        ],
    );
}

#[test]
fn an_ambiguous_number_is_settled_by_the_evidence_or_refused() {
    assert_cases(
        "type: decimal",
        &[
            ("de", "1.299 €", "1299"),
            ("es-CL", "$3.340", "3340"),
            ("", "Rp 15.000", "15000"),
            ("", "1.299 €", "1299"),
            ("", "3,990 Ft", "3990"),
            ("", "12.500 KWD", "12.5"),
            ("en-US", "$3.499", "3.499"),
            ("de", "1,659 €", "1.659"),
            ("", "€1.659/l", "1.659"),
            ("", "€1.299 billion", "1299000000"),
            ("", "1.299 | 1,299", "1.299 | 1299"),
            ("", "1.299 | 24,50", "1299 | 24.5"),
            ("de", "1.299 | 24.50", "1.299 | 24.5"),
            ("en", "<b lang=de>1.299</b>", "1.299"),
            ("", "1.299 | 24,50 | 3.5", "24.5 | 3.5 !\"3.5\" suggests a decimal point"),
            ("en", "1.299 €", "!the currency EUR suggests a decimal comma"),
            ("", "$3.340", "!its separator is ambiguous"),
        ],
    );
    assert_cases("type: decimal, locale: en", &[("de", "1.299 | 24,50", "1.299 !not how `en` writes")]);
}

#[test]
fn a_part_of_a_page_has_its_own_language_and_a_data_attribute_has_none() {
    let page = "<html lang=de><p data-x=52.520 title=1.250><b>1.299</b> <span lang=en><i>1.299</i></span>";
    let fields = ["b", "i", "'p @data-x'", "'p @title'"].map(|css| format!("{{css: {css}, type: decimal}}"));
    let mapping = format!(
        "entities: {{a: {{properties: {{ex:a: {}, ex:b: {}, ex:c: {}, ex:d: {}}}}}}}",
        fields[0], fields[1], fields[2], fields[3]
    );
    assert_eq!(values(&extract("p.html", page, &mapping).exits(0)), "1299 | 1.299 | 52.52 | 1250");
}

const ROWS: &str = "entities: {row: {each: row, properties: {ex:n: {column: n, type: decimal}, ex:d: {column: d, type: date}}}}";

#[test]
fn the_last_row_of_a_long_file_settles_the_first() {
    let file = format!("n;d\n1.299;09/03/2024\n{}24,50;25/11/2023\n", "7;\n".repeat(20_000));
    let ran = extract("p.csv", file, ROWS).exits(0);
    assert!(values(&ran).starts_with("1299 | 2024-03-09 | 7") && values(&ran).ends_with("24.5 | 2023-11-25"));

    let other_column = "entities: {row: {each: row, properties: {ex:a: {column: a, type: decimal}, ex:b: {column: b, type: decimal}}}}";
    assert_eq!(values(&extract("p.csv", "a;b\n1,250;24,50\n", other_column).exits(0)), "1.25 | 24.5");
    let late = format!("n,d\n500 g,\n{}2 kg,\n", "7 g,\n".repeat(20_000));
    assert_eq!(extract("p.csv", late, ROWS).says("numbers in g and in kg").out, "");
}

#[test]
fn why_and_check_say_what_decided() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "n;d\n1.299;\n24,50;\n").mapping(&format!(
        "source: {{start: p.csv}}\n{}",
        ROWS.replace("each: row", "each: row, id: 'r{$index}'")
    ));
    let reason = "with a decimal comma, by the field's value \"24,50\"";
    sandbox.run("check m.yaml").says(&format!("read: \"1.299\" {reason}")).says("row: 2 records");
    sandbox.run("run m.yaml").exits(0);
    sandbox.run("why http://shop.test/id/r1 ex:n 1299").exits(0).says(&format!("read: {reason}"));
}

#[test]
fn a_field_has_one_unit() {
    assert_cases(
        "type: decimal",
        &[
            ("", "500 g | 2 kg", "!numbers in g and in kg"),
            ("", "$5 | €5", "!type: currency"),
            ("", "$9.99/mo | $99 per year", "!numbers in $/mo and in $/yr"),
            ("", "512 MB | 2 GB", "!convert them with `unit`"),
            ("", "1 review | 5 reviews | 3 in stock", "1 | 5 | 3"),
            ("", "$5 | 6 USD | 7", "5 | 6 | 7"),
            ("", "2 kg | 3 Kilograms", "2 | 3"),
        ],
    );
    assert_cases(
        "unit: g",
        &[
            ("", "500 g | 2 kg | 1 lb | 2 lb 3 oz | 7", "500 | 2000 | 453.59237 | 992.233309375 | 7"),
            ("de", "1,5 kg | 1.250 g", "1500 | 1250"),
            ("", "2 bags", "!not a known unit"),
            ("", "2 l", "!cannot be converted to g"),
            ("", "5 kg 11 lb", "!two quantities"),
        ],
    );
    assert_cases("unit: cm", &[("", "5m | 5 ft 6 in | 5'11\" | 1 1/2 in", "500 | 167.64 | 180.34 | 3.81")]);
    assert_cases("unit: °C", &[("", "32 °F | -40°F | 98.6 °F", "0 | -40 | 37")]);
    assert_cases("unit: km/h", &[("", "10 m/s | 50 mph", "36 | 80.4672")]);
    assert_cases("unit: m2", &[("", "900 sq. ft. | 80 m² | 1 ha", "83.612736 | 80 | 10000")]);
    assert_cases(
        "unit: l",
        &[
            ("en-GB", "1 gallon", "4.54609"),
            ("en-US", "1 gallon", "3.785411784"),
            ("", "1 gallon", "!differs from country"),
        ],
    );
    assert_cases("unit: deg", &[("", "74.0 W | 33.9° S | 40°30′36″N", "-74 | -33.9 | 40.51")]);
    assert_cases("unit: EUR", &[("", "5 € | £6 | 7", "5 | 7 !it is in GBP, and not in EUR")]);
    let longitude = "entities: {a: {properties: {schema:longitude: {css: p, type: decimal}}}}";
    assert_eq!(values(&extract("p.html", "<p>74.0 W", longitude).exits(0)), "-74");
}

#[test]
fn a_currency_is_read_as_its_code() {
    assert_cases(
        "type: currency",
        &[
            (
                "",
                "19,90 € | £5 | 7 zł | US $5 | $5 AUD | R$ 6,00 | chf",
                "EUR | GBP | PLN | USD | AUD | BRL | CHF",
            ),
            ("en-CA", "$5", "CAD"),
            ("sv", "5 kr", "SEK"),
            ("en", "$5", "!several currencies"),
        ],
    );
    assert_cases("type: currency, unit: USD", &[("", "$5 | €5", "USD | EUR")]);
    assert_cases("type: unit", &[("", "2 kg | 5 miles", "kg | [mi_i]")]);
}

#[test]
fn pages_in_different_currencies_are_published_only_with_their_currency() {
    let sandbox = Sandbox::new();
    let mapping = "source: {start: a}\nentities: {offer: {properties: {ex:price: {css: p, type: decimal}}}}";
    sandbox.mapping(mapping).write("a/1.html", "<p>€5").write("a/2.html", "<p>£6").write("a/3.html", "<p>£7");
    for command in ["extract m.yaml", "check m.yaml"] {
        sandbox.run(command).exits(3).says("is in EUR here, and in GBP on other pages");
    }
    let prices = || sandbox.rows("SELECT ?p { [] ex:price ?p } ORDER BY ?p");
    for command in ["run m.yaml", "run m.yaml --accept"] {
        sandbox.run(command).exits(3).says("1.html");
        assert_eq!(prices(), ["6", "7"]);
    }
    sandbox
        .mapping(&mapping.replace("}}}}", "}, ex:in: {css: p, type: currency}}}}"))
        .run("run m.yaml")
        .exits(0);
    sandbox.write("a/4.html", "<p>8 zł").run("run m.yaml").exits(0);
    assert_eq!(prices(), ["5", "6", "7", "8"]);
}

#[test]
fn the_order_of_day_and_month_is_settled_by_the_evidence_or_refused() {
    assert_cases(
        "type: date",
        &[
            ("", "09/03/2024 | 25/11/2023", "2024-03-09 | 2023-11-25"),
            ("en-US", "09/03/2024 | 25/11/2023", "2024-03-09 | 2023-11-25"),
            ("en-US", "04/07/2026", "2026-04-07"),
            ("de", "04.07.2026", "2026-07-04"),
            ("", "Sat 04/07/2026", "2026-07-04"),
            ("", "9. März 2031 | 9 de marzo de 2031", "2031-03-09 | 2031-03-09"),
            ("en", "04/07/2026", "!order of day and month is ambiguous"),
            ("", "04/07/2026 | 25/11/2023 | 11/25/2023", "2023-11-25 | 2023-11-25 !suggests the month first"),
            ("", "9 listopada 2031", "!not part of a date"),
        ],
    );
}

#[test]
fn a_time_gets_the_offset_of_its_zone() {
    assert_cases(
        "type: dateTime, timezone: America/Chicago",
        &[
            (
                "",
                "March 3, 2031 2:30 PM | July 3, 2031 2:30 PM",
                "2031-03-03T14:30:00-06:00 | 2031-07-03T14:30:00-05:00",
            ),
            (
                "",
                "2031-07-03T14:30:00 | 2031-07-03T14:30:00Z",
                "2031-07-03T14:30:00-05:00 | 2031-07-03T14:30:00Z",
            ),
            (
                "",
                "July 3, 2031 2:30 PM ET | Nov 2, 2031 1:30 AM CST",
                "2031-07-03T14:30:00-04:00 | 2031-11-02T01:30:00-06:00",
            ),
            ("", "March 9, 2031 2:30 AM", "!skip that time"),
            ("", "Nov 2, 2031 1:30 AM", "!show that time twice"),
        ],
    );
    assert_cases("type: dateTime", &[("", "July 3, 2031 2:30 PM CT", "2031-07-03T14:30:00-05:00")]);
    assert_cases(
        "type: dateTime, timezone: Asia/Kolkata",
        &[("", "9 March 2031 14:30 IST", "2031-03-09T14:30:00+05:30")],
    );
    let mapping = "timezone: Asia/Tokyo\nentities: {a: {properties: {ex:t: {json: t, type: dateTime}, ex:u: {json: u, type: date, format: '%s'}}}}";
    let ran = extract("p.json", r#"{"t": "2031-07-03 14:30", "u": 82800}"#, mapping).exits(0);
    assert_eq!(values(&ran), "2031-07-03T14:30:00+09:00 | 1970-01-02");
}

#[test]
fn a_relative_date_counts_from_the_first_fetch() {
    let sandbox = Sandbox::new();
    let dates = [
        "3 days ago",
        "gestern",
        "il y a 2 semaines",
        "an hour ago",
        "yesterday at 14:30",
        "2h ago",
        "2 months ago",
    ];
    sandbox.write("p.html", format!("<li>{}", dates.join("<li>")));
    let fetched = "2031-03-09T01:30:00Z".parse::<jiff::Timestamp>().unwrap();
    std::fs::File::open(sandbox.path("p.html")).unwrap().set_modified(fetched.try_into().unwrap()).unwrap();
    let mapping =
        "source: {start: p.html}\nentities: {a: {each: li, properties: {ex:d: {css: ., type: date}}}}";
    let ran = sandbox.mapping(mapping).run("extract m.yaml --format ntriples").says("exact only to a month");
    assert_eq!(values(&ran), "2031-03-06 | 2031-03-08 | 2031-02-23 | 2031-03-09 | 2031-03-08 | 2031-03-08");
    let ran = sandbox
        .mapping(&mapping.replace("date", "dateTime, timezone: America/Chicago"))
        .run("extract m.yaml --format ntriples");
    assert_eq!(
        values(&ran),
        "2031-03-08T18:30:00-06:00 | 2031-03-07T14:30:00-06:00 | 2031-03-08T17:30:00-06:00"
    );

    sandbox.write("p.html", "<li>5 seconds ago").run("run m.yaml").exits(0);
    let before = sandbox.facts();
    std::thread::sleep(std::time::Duration::from_millis(1100));
    sandbox
        .mapping(
            &(sandbox
                .read("m.yaml")
                .split_once("source")
                .map(|it| format!("source{}\n# edited", it.1))
                .unwrap()),
        )
        .run("run m.yaml")
        .exits(0);
    assert_eq!(sandbox.facts(), before);
}

#[test]
fn another_calendar_is_converted_or_refused() {
    assert_cases(
        "type: date",
        &[
            ("ar-SA", "1445/09/10 | 1445-09-10 | 2024/03/20", "2024-03-20 | 2024-03-20 | 2024-03-20"),
            ("fa", "۱۴۰۲/۱۲/۲۹", "2024-03-19"),
            ("th", "29/02/2567", "2024-02-29"),
            ("ar-EG", "1445/09/10", "!likely not Gregorian"),
            ("", "۱۴۰۲/۱۲/۲۹", "!likely not Gregorian"),
        ],
    );
    assert_cases("type: gYear", &[("ar-SA", "1445", "!likely not Gregorian"), ("th", "2567", "2024")]);
    assert_cases("type: gYear, locale: ar-u-ca-gregory", &[("", "1445", "1445")]);
}

#[test]
fn an_expression_takes_text_as_text() {
    let computed = |file: &str, expression: &str| {
        let mapping = format!(
            "entities: {{r: {{each: row, fields: {{a: {{column: a}}, b: {{column: b}}, n: {{column: n, type: integer}}}}, properties: {{ex:v: {{compute: '{expression}'}}}}}}}}"
        );
        extract("p.csv", format!("a;b;n\n{file}\n"), &mapping)
    };
    for (file, expression, expected) in [
        ("0638;;\n;567 Lake Street;\n3M;;", "COALESCE(?a, ?b)", "0638 | 567 Lake Street | 3M"),
        ("567 Lake Street;567 State Street;\n007;7;", "?a = ?b", "false | false"),
        ("9;10;\n567 Lake Street;567 State Street;\n5 kg;10 kg;", "?a < ?b", "true | true | true"),
        ("007;;7", "?a = ?n", "true"),
        ("007;x;", "IF(?a > 5, ?a, ?b)", "007"),
        ("1.299;;\n24,50;;", "?a * 2", "2598 | 49"),
        ("0638;;", "?a IN (\"0638\", \"x\") && ?a IN (638)", "true"),
        ("Lovelace, Ada;;", "REPLACE(?a, \"(.+), (.+)\", \"$2_$1\")", "Ada_Lovelace"),
    ] {
        assert_eq!(values(&computed(file, expression).exits(0)), expected, "{expression}");
    }
    assert_eq!(computed("500 g;;\n2 kg;;", "?a * 2").says("numbers in g and in kg").out, "");

    let filtered = "entities: {r: {each: row, where: '?k = \"a\"', fields: {k: {column: k}}, properties: {ex:v: {column: v, type: integer}}}}";
    assert_eq!(values(&extract("p.csv", "k,v\na,5 kg\nb,5-7\nc,2 g\n", filtered).exits(0)), "5");
}

#[test]
fn replace_follows_xpath() {
    let sandbox = Sandbox::new();
    let rule = "CONSTRUCT { ?s <http://shop.test/ns#w> ?w } WHERE { ?s <http://shop.test/ns#v> ?v BIND(REPLACE(?v, '([0-9]+) kg', '$1kg') AS ?w) }";
    sandbox.ontology("ex:a ex:v '5 kg' .").write("r.rq", rule).run("load o.ttl r.rq").exits(0);
    assert_eq!(sandbox.rows("SELECT ?w { ?s ex:w ?w }"), ["5kg"]);
    for (call, expected) in [
        (r"REPLACE('ab', '(a)', '$10\\$\\\\')", r"a0$\b"),
        ("REPLACE('a.b', '.', '$1', 'q')", "a$1b"),
        ("REPLACE('abc', '[a-c-[b]]', '_')", "_b_"),
        ("REPLACE('a&b', LCASE('([A&&])'), STR('$1x'))", "ax&xb"),
        ("COALESCE(REPLACE('ab', 'x*', 'y'), REPLACE('ab', 'a', '$'), 'error')", "error"),
    ] {
        assert_eq!(sandbox.rows(&format!("SELECT ({call} AS ?r) {{}}")), [expected], "{call}");
    }
}
