//! Files of rows that arrive damaged: nothing is deleted or misread for it, at any size.

use crate::sandbox::Sandbox;

const MAPPING: &str = "source: {start: p}
entities: {item: {each: row, id: '{id}', fields: {id: {column: id}},
    properties: {ex:title: {column: title}, ex:price: {column: price, type: decimal}}}}";

fn rows(count: usize) -> String {
    let rows = (0..count).map(|row| format!("{row},Item {row},£{}.50\n", 1000 + row % 700));
    format!("id,title,price\n{}", rows.collect::<String>())
}

fn stored(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .mapping(MAPPING)
        .write("p/big.csv", rows(count))
        .write("p/small.csv", "id,title,price\nx,Spare,£5\n");
    sandbox.run("run m.yaml").exits(0);
    sandbox
}

#[test]
fn a_damaged_file_keeps_its_facts() {
    for count in [200, 6000] {
        let (sandbox, whole) = (stored(count), rows(count));
        let damages = [
            (whole[..whole.len() - 5].to_owned(), "page-cut"),
            (rows(count * 8 / 10), "list-truncated"),
            (whole.replace("\n150,Item 150,", "\n150,Item 150,blue,"), "value-unreadable"),
            (whole.replace("Item 150,£1150.50", "Item 150,£11.50.50"), "value-unreadable"),
            (whole.replace('£', "").replace(".50", "50"), "unit-changed"),
            (whole.replace("Item 1", "{{ name }} 1"), "placeholder"),
        ];
        for (damaged, code) in damages {
            let report = sandbox.write("p/big.csv", damaged).run("run m.yaml --json").exits(3).json();
            assert_eq!(
                (&report["held"][0]["code"], &report["generation"]),
                (&code.into(), &().into()),
                "{report}"
            );
        }
        std::fs::remove_file(sandbox.path("p/big.csv")).unwrap();
        (0..2).for_each(|_| _ = sandbox.run("run m.yaml").exits(3).says("0 added, 0 inferred, 0 removed"));
        sandbox.write("p/big.csv", whole).run("run m.yaml").exits(0);
    }
}

#[test]
fn a_file_that_is_edited_goes_through() {
    let (sandbox, whole) = (stored(200), rows(200));
    let thinned = whole.lines().step_by(2).map(|line| format!("{line}\n")).collect::<String>();
    for edited in
        [whole.replace("Item 7,", "Item seven,").trim_end().to_owned(), whole + "new,Lid,£900", thinned]
    {
        sandbox.write("p/big.csv", edited).run("run m.yaml").exits(0).says("published");
    }
    std::fs::remove_file(sandbox.path("p/small.csv")).unwrap();
    sandbox.run("run m.yaml").exits(0).says("1 gone");
}
