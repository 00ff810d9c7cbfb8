//! Every kind of file, saved as people save them, and far past its limits.

use crate::common::*;

/// A name, and what it does to a clean file.
type Habit = (&'static str, fn(&str) -> String);

fn each_row(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    (1..).zip(text.lines()).map(|(number, row)| change(number, row) + "\n").collect()
}

const OF_ANY_FILE: &[Habit] = &[
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("a byte order mark", |text| format!("\u{feff}{text}")),
    ("empty rows at the ends", |text| format!("\n \n{text}\n\t\n")),
    ("no last line end", |text| text.trim_end().into()),
    ("trailing spaces", |text| text.replace('\n', " \t\n")),
];

const OF_LISTS: &[Habit] = &[
    ("commas", |text| text.replace(' ', ",")),
    ("commas and spaces", |text| text.replace(' ', ", ")),
    ("semicolons", |text| text.replace(' ', ";")),
    ("tabs", |text| text.replace(' ', "\t")),
    ("brackets", |text| each_row(text, |_, row| format!("[{}]", row.replace(' ', ", ")))),
    ("numbered rows", |text| each_row(text, |number, row| format!("{number} {row}"))),
    ("numbered CSV", |text| each_row(text, |number, row| format!("{number},{}", row.replace(' ', ",")))),
    ("a list's numbers", |text| each_row(text, |number, row| format!("{number}. {row}"))),
    ("a title", |text| format!("My test set of 2026\n{text}")),
    ("empty rows", |text| text.replace('\n', "\n\n,,\n")),
    ("a spreadsheet's", |text| {
        format!(
            "\u{feff}Instances\r\n{}",
            each_row(text, |number, row| format!("{number};{}\r", row.replace(' ', ";")))
        )
    }),
];

/// The habits under which `command` gives another result than it does for the `clean` file.
fn misread(command: &str, name: &str, clean: &str, habits: &[Habit]) -> Vec<String> {
    let result = |text: &str| {
        let desk = Desk::new();
        let reply = desk.write(name, text).run(&format!("{} --format json", command.replace("{}", name)));
        (without_times(reply.out.lines().map(|row| serde_json::from_str(row).unwrap()).collect()), reply.err)
    };
    let expected = result(clean);
    assert!(!expected.0.is_empty(), "{command}: {}", expected.1);
    let results = OF_ANY_FILE.iter().chain(habits).map(|(habit, save)| (habit, result(&save(clean))));
    results
        .filter(|(_, found)| found.0 != expected.0)
        .map(|(habit, found)| format!("{command}, {habit}: {}", found.1))
        .collect()
}

#[test]
fn lists_of_instances_read_alike() {
    let [torus, map] = ["data/torus.psvn", "data/pillars.map"].map(repository);
    let lists = [
        ("tiles:3x3", "1 2 3 4 0 6 7 5 8\n8 6 7 2 5 4 3 0 1\n"),
        ("pancake:4", "3 1 2 4\n4 3 2 1\n"),
        ("cube", "R U F'\nL D2 B\n"),
        (&torus, "4 1 2 3 5 6 7 8 9 10 11 12\n1 2 3 4 8 5 6 7 9 10 11 12\n"),
        (&map, "0 0 9 0\n0 5 0 20\n"),
        ("algebra", "(c*(b*a))\n((b*a)*d)\n"),
        ("connect4", &"4 4 5 5\n".repeat(8)),
        ("connect4", "44455554221\n4455\n"),
        ("checkers", "11-15 23-19\n9-13 22-18\n"),
        ("backgammon", "4HPwATDgc/ABMA\nsGfwATDgc/ABMA\n"),
        ("cryptarithm", "SEND+MORE=MONEY\nTO+GO=OUT\n"),
    ];
    let faults = lists
        .map(|(problem, clean)| misread(&format!("solve {problem} {{}} --resign 100"), "list.txt", clean, OF_LISTS));
    assert!(faults.concat().is_empty(), "{:#?}", faults.concat());
    Desk::new()
        .write("list.txt", "1 4 4\n2 4 4\n")
        .refuses("solve connect4 list.txt", &["line 1", "may count the rows"]);
}

#[test]
fn other_files_read_alike() {
    let [torus, wheels, map] = ["torus.psvn", "wheels.tws", "pillars.map"]
        .map(|name| std::fs::read_to_string(repository(&format!("data/{name}"))).unwrap());
    let [empty_rows, tabs, capitals, title]: [Habit; 4] = [
        ("empty rows", |text| text.replace('\n', "\n\n")),
        ("tabs", |text| text.replace(' ', "\t")),
        ("capitals", |text| text.to_uppercase()),
        ("a title", |text| format!("Saved for the course\n{text}")),
    ];
    let files: [(&str, &str, &str, &[Habit]); 9] = [
        ("run {}", "e.toml", "problem = 'tiles:2x3'\n[test]\nrandom = 2\n", &[empty_rows, tabs]),
        (
            "solve tiles:2x3 --random 1 -e {}",
            "f.toml",
            "formula = '''manhattan\n + w'''\nparameters.w = 2\n",
            &[empty_rows, tabs],
        ),
        ("solve {} --random 1 --resign 9", "p.psvn", &torus, &[empty_rows, tabs, title]),
        ("solve {} --random 1 --resign 9", "p.tws", &wheels, &[empty_rows, tabs, title]),
        ("solve {} --random 1", "p.map", &map, &[empty_rows, tabs, capitals, title]),
        ("solve sokoban {}", "l.xsb", "######\n#@$ .#\n######\n", &[title]),
        (
            "solve go {} --ladder C6 --to-move W",
            "g.sgf",
            "(;SZ[9]\nAB[bd][ce][dc][dd]\nAW[cd]\n;B[gg])\n",
            &[empty_rows, title],
        ),
        (
            "solve colouring:3 {} --count",
            "g.col",
            "p edge 3 2\ne 1 2\ne 2 3\n",
            &[empty_rows, tabs, capitals, title, OF_LISTS[0]],
        ),
        (
            "solve colouring:3 {} --count",
            "g.stu",
            "0001 0002\n0002 0003\n",
            &[empty_rows, title, OF_LISTS[0], OF_LISTS[2], OF_LISTS[4]],
        ),
    ];
    let faults = files.map(|(command, name, clean, habits)| misread(command, name, clean, habits));
    assert!(faults.concat().is_empty(), "{:#?}", faults.concat());
}

/// The shell's caps end a run that would take a gigabyte, or ten seconds of the processor.
#[test]
#[cfg(target_os = "linux")]
fn input_past_a_limit_is_refused_within_caps_on_memory_and_time() {
    let (desk, many) = (Desk::new(), |text: &str| text.repeat(200_000));
    let formula = "solve tiles:3x3 --random 1 --threads 1 -e {}";
    let cases = [
        (formula, "f.toml", format!("formula = '{}1{}'", many("("), many(")")), "200 levels"),
        (formula, "f.toml", format!("formula = '{}1'", many("manhattan + ")), "limited"),
        ("run {}", "e.toml", format!("problem = {}{}", many("["), many("]")), "recurs"),
        ("run {}", "e.toml", "problem = 'cube'\nseeds = 99999999999".into(), "10000"),
        ("run {}", "e.toml", "problem = 'cube'\ntest.random = 99999999999".into(), "1000000"),
        ("run {}", "e.toml", "problem = 'cube'\nsweep.w = { from = 0, to = 1, count = 99999999999 }".into(), "2000"),
        ("list {}", "p.psvn", format!("200000\n{}", many("2 ")), "4096"),
        ("list {}", "p.psvn", "1\n4000000000\nGOAL 0".into(), "65535"),
        ("list {}", "p.tws", "Set A 4000000000 1".into(), "255"),
        ("list {}", "p.map", "type octile\nheight 4000000\nwidth 4000000\nmap\n".into(), "4096"),
        ("solve sokoban {} --threads 1", "l.xsb", format!("{0}\n#@$.#\n{0}", many("#")), "128"),
        ("solve algebra {} --threads 1", "a.txt", format!("{}a{}", many("("), many("*a)")), "1000"),
        ("solve go {} --ladder A1 --threads 1", "g.sgf", format!("{}{}", many("(;"), many(")")), "10000"),
        ("solve go {} --ladder A1 --threads 1", "g.sgf", format!("(;{}{}", many("("), many(")")), "g.sgf"),
        ("solve cryptarithm {} --threads 1", "s.txt", format!("{}A=B", many("A+")), "10000"),
        ("solve colouring:3 {} --threads 1", "g.col", "p edge 4000000000 1".into(), "1000000"),
        ("solve colouring:3 {} --threads 1", "g.stu", many("1 "), "50000000"),
        ("solve tiles:3x3 {} --threads 1", "huge.txt", String::new(), "256 MB"),
    ];
    let mut faults = Vec::new();
    for (command, name, text, clue) in cases {
        desk.write(name, text);
        if name == "huge.txt" {
            std::fs::File::create(desk.path(name)).unwrap().set_len(1 << 32).unwrap();
        }
        let script = format!("ulimit -d 1000000; ulimit -t 10; exec \"$0\" {}", command.replace("{}", name));
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_heurlab")]).current_dir(desk.path("")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr).replace(',', "");
        if output.status.code() != Some(2) || !said.contains(clue) || !said.contains(name) || said.len() > 1000 {
            faults.push(format!("{command}, {clue}: {} {said:.300}", output.status));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
