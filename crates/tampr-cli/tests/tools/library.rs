use crate::Folder;

const TABLE: &str = "scene,G1,G2,G3,G4,G5\n1,0,1,0,1,0\n2,1,0,0,1,0\n3,0,0,0,0,1\n4,0,0,0,1,0\n5,1,0,0,0,1\n\
                     6,0,0,0,0,1\n7,0,1,1,0,0\n8,1,0,1,1,0\n";
const ORDER: &str = "G4\t4\t50.0%\nG5\t7\t87.5%\nG2\t8\t100.0%\nG1\t8\t100.0%\nG3\t8\t100.0%\n";

#[track_caller]
fn order(table: &str, options: &str, status: i32) -> String {
    let folder = Folder::new();
    folder.write("table.csv", table);
    folder.write("costs.csv", "G5,G4,G3,G2,G1\n0.1,0.9,0.2,0.3,1\n0.1,1.1,0.2,0.3,1\n");
    folder.run(format!("library order table.csv {options}").trim_end(), status)
}

#[test]
fn orders_a_table_however_it_was_saved() {
    let map_rows = |change: fn(&str) -> String| String::from_iter(TABLE.lines().map(|row| change(row) + "\n"));
    let tables = [
        TABLE.to_owned(),
        format!("\u{feff}{}", TABLE.replace('\n', "\r\n")),
        format!("sep=;\n{}", TABLE.replace(',', ";")),
        format!("Grasps,,,,,\nExported,Monday\n\n{}", TABLE.replace("\n4", "\n,,,,,\n4")),
        TABLE.replace(",0", ",FALSE").replace(",1", ",True").replace(',', "\t"),
        TABLE.replace(",0", ",0%").replace(",1", ", 100 %"),
        TABLE.replace("scene", ""),
        map_rows(|row| row.split_once(',').unwrap().1.to_owned()),
        map_rows(|row| format!("\"shelf; {},,", row.replacen(',', "\",", 1))),
        map_rows(|row| format!("s{row}")).replace("sscene,", ""),
    ];
    tables.iter().for_each(|table| assert_eq!(order(table, "", 0), ORDER, "{table}"));
}

#[test]
fn says_which_columns_it_leaves_out() {
    let expected = "b\t2\t100.0%\na\t2\t100.0%\nthe column `notes` holds no scores, and is left out\n";
    assert_eq!(order("a;;b;notes\n1;;1;dim light\n0;;1;lid on\n", "", 0), expected);
    assert!(order(&format!("a,b\n{}1,0\n", "1,n/a\n".repeat(50)), "", 2).contains(":52:3: the cell `0` under `b`"));
}

#[test]
fn orders_scores() {
    let expected = "a\t1.7\t73.9%\nc\t2.3\t100.0%\nb\t2.3\t100.0%\n";
    assert_eq!(order("a,b,c\n0.9,0.8,0\n0.7,0.7,0.1\n0.1,0,0.7\n", "", 0), expected);
    assert_eq!(order("a;b;c\n0,9;0,8;0\n0,7;0,7;0,1\n0,1;0;0,7\n", "", 0), expected);
    assert_eq!(order(",0,1\n0,-9,-2\n1,-3,-9\n", "", 0), "1\t7\t53.8%\n0\t13\t100.0%\n");
}

#[test]
fn heeds_costs_and_a_budget() {
    assert_eq!(order(TABLE, "--budget 2", 0), "G4\t4\t50.0%\nG5\t7\t87.5%\n");
    assert_eq!(
        order(TABLE, "--costs costs.csv --budget 0.6", 0),
        "G5\t3\t37.5%\t0.1\nG3\t5\t62.5%\t0.3\nG2\t6\t75.0%\t0.6\n"
    );
    assert!(order(TABLE, "--budget 0.5", 0).contains("no candidate"));
    assert!(order(&TABLE.replace("G1", "G0"), "--costs costs.csv", 2).contains("costs.csv: there is no cost for `G0`"));
}

#[test]
fn names_the_place_and_the_cause_of_a_fault() {
    let faults = [
        ("", "table.csv: expected a header"),
        ("a,b\n", "table.csv: expected a header"),
        ("a,b\r\n1,0\r\n\r\n0,maybe\r\n", "table.csv:4:3: the cell `maybe` under `b` is not a score"),
        ("a,b\n1,0\nl,0\n0,1\n", ":3:1: the cell `l` under `a`"),
        ("a,b\n1,0\n0,\n", ":3:3: the cell `` under `b` is empty"),
        ("a,b\n1,0\n0,NaN\n", "is not a number"),
        ("a,b,c\n1,0,1\n0,1\n", ":3:4: this row has 2 cells, but the header has 3"),
        ("a,b\n1,0\n0,1,1\n", ":3:5: this row has 3 cells"),
        ("a,a\n1,0\n", ":1:3: two candidates are named `a`"),
        ("a,,b\n1,0,1\n", ":1:3: this column has no name"),
        ("1,0,1\n0,1,1\n", "must start with a header"),
        ("a,b\n\"1,234\",5\n", "thousands separator"),
        ("a;b\n1.234;0,5\n", "another decimal mark"),
        (",a,b\nx,1,0\nTotal,1,0\n", ":3:1: `Total` looks like a summary"),
        ("PK\u{3}\u{4}\0\0", "save the table as CSV"),
    ];
    for (table, cause) in faults {
        let message = order(table, "", 2);
        assert!(message.contains(cause), "{table}: {message}");
    }
}

#[test]
fn asks_about_a_first_column_that_counts_up() {
    let table = TABLE.replace("scene", "shelf");
    assert!(order(&table, "", 2).contains("--row-names"));
    assert_eq!(order(&table, "--row-names yes", 0), ORDER);
    assert!(order(&table, "--row-names no", 0).starts_with("shelf\t36\t"));
}

#[test]
fn plots_the_curve() {
    let folder = Folder::new();
    folder.write("table.csv", TABLE);
    assert_eq!(folder.run("library order table.csv --plot curve.svg", 0), ORDER);
    assert_eq!(folder.read("curve.svg").matches("<circle").count(), 2 * 5);
    assert!(folder.run("library order table.csv --plot table.csv", 2).contains("this is an input"));
}
