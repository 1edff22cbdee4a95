//! Tables as people and spreadsheets save them.

use super::*;
use spikewalk_scenario::{Columns, HeaderRow, Table};

const KNOWN: Columns = Columns { text: &["name"], numbers: &["firing_rate"] };

fn read(bytes: &[u8], columns: Columns) -> Result<Table, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Table::read(&file, columns)
}

#[test]
fn every_variant_gives_the_same_cells() {
    let clean = "name,firing_rate\n007,0.25\n=é,-1.5\n";
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect();
    let texts = [
        clean,
        "\u{feff}name,firing_rate\r\n007,0.25\r\n'=é,-1.5",
        "name,firing_rate\r007,0.25\r=é,-1.5\r",
        "name;firing_rate\n007;0,25\n=é;-1,5\n",
        "sep=;\nname;firing_rate\n007;2,5E-1\n=é;−1,500\n",
        "name\tfiring_rate\n007\t25%\n=é\t-3/2\n",
        "Firing Rate , NAME\n 0.25 , \"007\"\n-1.5\u{a0},=é \n",
        "Results, trial 3, by name\n# saved by hand\n\nname,firing_rate,,\n,,,\n007,\"0,25\",,\n\n=é,\"-1,5\"\n,\n",
        "# name,firing_rate,Notes,#old\n007,0.25,new,1\n,,checked\n=é,-1.5\n",
        "name firing_rate\n007 0.25\n=é   -1.5 \r\n",
        "Trial 3, by hand\n# name \"firing rate\"\n \"007\" 0,25\n=é -1,5\n",
        "```csv\nname,firing_rate\n007,0.25\n=é,-1.5\n```\n",
        ",name,firing_rate\n0,007,0.25\n1,=é,-1.5\n",
    ];
    for bytes in texts.map(Vec::from).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        let table = read(&bytes, KNOWN).unwrap_or_else(|error| panic!("{error}"));
        let names = table.require("name").unwrap();
        let found =
            (table.header().len(), names.text(0), names.text(1), table.numbers("firing_rate").unwrap());
        assert_eq!(
            found,
            (2, Some("007"), Some("=é"), vec![0.25, -1.5]),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn thousands_separators_are_read_where_they_leave_no_doubt() {
    for (cell, number) in [
        ("1,250.5", 1250.5),
        ("-1.250,5", -1250.5),
        ("12,250,000", 12_250_000.0),
        ("1.250.000", 1_250_000.0),
        ("1 250", 1250.0),
        ("1\u{202f}250,125", 1250.125),
        ("1'250.5", 1250.5),
        ("0,250", 0.25),
    ] {
        let table = Table::parse("t.csv", &format!("name\tfiring_rate\na\t{cell}\n"), KNOWN).unwrap();
        assert_eq!(table.numbers("firing_rate"), Ok(vec![number]), "{cell}");
    }
}

#[test]
fn a_second_header_does_not_hide_the_rows_above_it() {
    let stacked = "name,rate\na,1\n\nname,rate,excitation\nb,1,0.5\n";
    let error = build("gelenbe", "neurons = 'n.csv'", &[("n.csv", stacked)]).unwrap_err();
    assert_says(&error, &["n.csv:4:11", "under no column"]);
}

#[test]
fn a_date_in_a_scenarios_table_is_no_subtraction() {
    let body = "arrivals = 'a.csv'\nneurons = [{ name = 'a', rate = 1 }]";
    let error = build("gelenbe", body, &[("a.csv", "time,to\n3 - 1,a\n2024-01-02,a\n")]).unwrap_err();
    assert_says(&error, &["a.csv:3:1", "a date"]);
}

#[test]
fn unknown_columns_are_found_by_their_look() {
    for text in [
        "x,y\n0.5,1\n",
        "Samples\nof 2 May, by hand, twice\n\nx;y\n0,5;1\n",
        "x\n0,5\n",
        "Samples,\nx,y\n0.5,a\n",
    ] {
        let table = Table::parse("t.csv", text, Columns::default()).unwrap();
        assert_eq!(table.numbers("x"), Ok(vec![0.5]), "{text}");
    }
}

#[test]
fn doubt_is_refused_with_its_cause() {
    let cases: [(&[u8], _); 20] = [
        (b"name,firing_rate\na,\"1,250\"\n", [":2:3", "thousands"]),
        (b"name;firing_rate\na;0,5\nb;1.250\n", [":3:3", "thousands"]),
        (b"name;firing_rate\na;0.5\nb;1,250\n", [":3:3", "thousands"]),
        (b"name;firing_rate\na;2\nb;3.000\n", [":3:3", "thousands"]),
        (b"name;firing_rate\na;1,250,000\nb;1,250\n", [":3:3", "thousands"]),
        (b"name,firing_rate\na,\"1,25.5\"\n", [":2:3", "not a number"]),
        (b"name,firing_rate\na,1\n#b,2\n", [":3:1", "a comment"]),
        (b"name,firing_rate\na,(0.5)\n", [":2:3", "negative number"]),
        (b"name,firing_rate\na,2024-01-02\n", [":2:3", "a date"]),
        (b"name,firing_rate\na,1/2/2024\n", [":2:3", "a date"]),
        (b"name,firing_rate,note\na,1,\"old\nb,2,\n", [":2:5", "never closed"]),
        (b"name,firing_rate,note\na,1,\"old\nb,2,\"new\nc,3,\n", [":2:5", "never closed"]),
        (b"name,firing_rate\na,inf\n", [":2:3", "not a number"]),
        (b"name,firing_rate,Name\n", [":1:18", "twice"]),
        (b"name,firing_rate\ncaf\xe9,1\n", [":2:4", "UTF-8"]),
        (b"name,firing_rate\na,1\nb,2\nTotal,3\n", [":4:1", "totals"]),
        (b"a,1\nb,2\n", ["no header", "column names"]),
        (b"name,firing_rate\na,1\nname,firing_rate\nb,1\n", [":3:1", "repeats the header"]),
        (b"name firing_rate\na 1\nb\n", [":3:1", "one cell for each"]),
        (b"\n", ["empty", "column names"]),
    ];
    for (bytes, parts) in cases {
        assert_says(&read(bytes, KNOWN).and_then(|table| table.numbers("firing_rate")).unwrap_err(), &parts);
    }
}

#[test]
fn a_big_file_is_cut_only_between_rows() {
    let (rows, padding) = (3_000, "x".repeat(1_000));
    let mut text = String::from("name,firing_rate,note\r\n");
    for row in 0..rows {
        text += &format!("n{},{row},\"é\r\n{padding}\r\n\"\r\n", row % 2_000);
    }
    let table = read(text.as_bytes(), KNOWN).unwrap();
    assert_eq!(table.numbers("firing_rate").unwrap(), (0..rows).map(f64::from).collect::<Vec<_>>());
    let names = table.require("name").unwrap();
    assert!((0..rows as usize).all(|row| names.text(row) == Some(&format!("n{}", row % 2_000))));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text + "last,oops,\r\n").unwrap();
    let error = Table::read(&file, KNOWN).unwrap().numbers("firing_rate").unwrap_err();
    assert_says(&error, &[":9002:6", "last,oops"]);
}

#[test]
fn an_endless_line_is_refused() {
    assert_says(&read("x".repeat(3 << 20).as_bytes(), KNOWN).unwrap_err(), &["longer than 1 MB"]);
}

#[test]
fn a_quote_inside_a_cell_is_text_at_any_size() {
    for rows in [100, 50_000] {
        let mut text = String::from("name,firing_rate,note\n5\" probe,0,\n");
        for row in 1..rows {
            text += &format!("n{row},{row},\"the first line of a note,\nand the second\"\n");
        }
        let table = read(text.as_bytes(), KNOWN).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(table.numbers("firing_rate").unwrap(), (0..rows).map(f64::from).collect::<Vec<_>>());
        assert_eq!(table.require("name").unwrap().text(0), Some("5\" probe"));
    }
}

#[test]
fn an_open_quote_is_found_at_its_line_at_any_size() {
    for (rows, last) in [(10, ""), (10, "z,1,\"x\"\n"), (15_000, "z,1,\"x\"\n"), (40_000, "")] {
        let filler = format!("b,2,{}\n", "x".repeat(95)).repeat(rows);
        let text = format!("name,firing_rate,note\na,1,\"old\n{filler}{last}");
        assert_says(&read(text.as_bytes(), KNOWN).unwrap_err(), &[":2:5", "never closed"]);
    }
}

#[test]
fn a_quoted_cell_may_follow_a_space() {
    let rows = "name, rate, batch\na, 1, \"listed(1: 0.5, 3: 0.5)\"\n";
    let net = gelenbe("neurons = 'n.csv'", &[("n.csv", rows)]);
    assert_eq!(net.neurons()[0].features().batch, gelenbe::Batch::Listed(vec![(1, 0.5), (3, 0.5)]));
}

#[test]
fn a_first_row_of_data_is_not_taken_for_a_header() {
    let read = |text: &str, target, header| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Table::read_with(&file, Columns { text: &[], numbers: &[target] }, header)
    };
    for (text, target) in [
        ("5.1,3.5,setosa\n4.9,3,setosa\n", "setosa"),
        ("1.4,1.4,setosa\n4.9,3,setosa\n", "setosa"),
        ("p,x,s\np,x,s2\ne,y,s\n", "p"),
        ("0.5 2 1\n0.25 3 0\n", "1"),
        ("0.5,2\n0.25,3\n", "y"),
    ] {
        assert_says(&read(text, target, HeaderRow::Unstated).unwrap_err(), &["header", "true or false"]);
        let table = read(text, target, HeaderRow::Absent).unwrap();
        assert_eq!((table.rows(), table.header().next()), (text.lines().count(), Some("1")), "{text}");
    }
    for (text, target) in [("x,spam\n1,spam\n", "spam"), ("400,410,kind\n1,2,a\n", "kind")] {
        assert_eq!(read(text, target, HeaderRow::Unstated).unwrap().rows(), 1);
    }
    assert_eq!(read("0,1\n0.5,2\n", "y", HeaderRow::Present).unwrap().numbers("1"), Ok(vec![2.0]));
}

#[test]
fn a_cell_that_stands_in_for_a_number_is_explained() {
    for (cell, cause) in [
        ("n/a", "a missing value"),
        ("—", "a missing value"),
        ("#DIV/0!", "a spreadsheet's error"),
        ("２", "full-width digits"),
        ("0.75-", "minus sign at the end"),
    ] {
        let rows = format!("rate,name\n1,a\n{cell},b\n");
        assert_says(
            &build("gelenbe", "neurons = 'n.csv'", &[("n.csv", &rows)]).unwrap_err(),
            &[":3:1", cause],
        );
        let data = Table::parse("t.csv", &rows, Columns::default()).and_then(|table| table.numbers("rate"));
        assert_says(&data.unwrap_err(), &[":3:1", cause]);
    }
    let formula =
        gelenbe("neurons = 'n.csv'\nparameters = { n = 6, a = 2 }", &[("n.csv", "name,rate\nx,n/a\n")]);
    assert_eq!(formula.neurons()[0].rate, 3.0);
}

#[test]
fn a_row_of_units_is_named_as_the_likely_cause() {
    for rows in ["name,rate\n,1/s\na,2\n", "name,rate\n-,Hz\na,2\n"] {
        let error = build("gelenbe", "neurons = 'n.csv'", &[("n.csv", rows)]).unwrap_err();
        assert_says(&error, &["n.csv:2:", "if this row holds units"]);
    }
}
