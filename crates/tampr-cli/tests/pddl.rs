//! The exit statuses, streams and files of `tampr pddl`.

use std::process::Command;

const DOMAIN: &str = "(define (domain stairs)
  (:predicates (on ?step) (next ?low ?high))
  (:action climb :parameters (?low ?high)
    :precondition (and (on ?low) (next ?low ?high))
    :effect (and (on ?high) (not (on ?low)))))";
const PROBLEM: &str = "(define (problem up) (:domain stairs)
  (:objects a b c) (:init (on a) (next a b) (next b c)) (:goal (on c)))";
const PLAN: &str = "(climb a b)\n(climb b c)\n; cost = 2 (unit cost)\n";

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(domain: impl AsRef<[u8]>, problem: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("domain.pddl", domain);
        folder.write("problem.pddl", problem);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.0.path().join(name)).ok()
    }

    /// The exit status, then standard output and standard error.
    fn run(&self, verb: &str, options: &[&str]) -> (i32, [String; 2]) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tampr"));
        command.current_dir(&self.0).args(["pddl", verb, "domain.pddl", "problem.pddl"]).args(options);
        let output = command.output().unwrap();
        (output.status.code().unwrap(), [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()))
    }
}

#[test]
fn solves_and_validates() {
    let folder = Folder::with(DOMAIN, PROBLEM);
    for (options, is_proved) in [(&[][..], false), (&["--optimal"], true), (&["--improve", "60"], true)] {
        let (status, [out, err]) = folder.run("solve", options);
        assert!(status == 0 && out == PLAN && err.starts_with("2 steps, cost 2"), "{out}{err}");
        assert_eq!(err.contains("optimal"), is_proved);
    }
    assert_eq!(folder.run("solve", &["--output", "plan"]).1[0], "");
    assert_eq!(folder.read("plan").unwrap(), PLAN);
    assert_eq!(folder.run("validate", &["plan"]), (0, ["valid, cost 2\n".into(), String::new()]));

    folder.write("plan", "(climb a b)\n(climb a b)");
    let verdict = "invalid: step 2, (climb a b): its precondition (on a) is false\n";
    assert_eq!(folder.run("validate", &["plan"]), (1, [verdict.into(), String::new()]));
}

#[test]
fn reads_utf_16() {
    let text = format!("\u{feff}{}", DOMAIN.replace('\n', "\r\n"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Folder::with(bytes, PROBLEM).run("solve", &[]).1[0], PLAN);
}

#[test]
fn says_why_there_is_no_plan_and_writes_no_file() {
    let many: String = (0..1000).map(|index| format!(" o{index}")).collect();
    let huge = Folder::with(
        DOMAIN.replace("(?low ?high)", "(?low ?high ?x ?y ?z)"),
        &PROBLEM.replacen(" c", &format!(" c{many}"), 1),
    );
    for (folder, limit, reason) in [
        (&Folder::with(DOMAIN, &PROBLEM.replace("(next b c)", "")), "--time-limit=60", "no plan: proved unsolvable"),
        (&huge, "--memory-limit=1", "no plan: out of memory"),
        (&huge, "--time-limit=0.01", "no plan: out of time"),
    ] {
        let (status, [out, err]) = folder.run("solve", &[limit, "--output", "plan"]);
        assert!(status == 1 && out.is_empty() && err.starts_with(reason) && folder.read("plan").is_none(), "{err}");
    }
}

#[test]
fn bad_input_names_the_file_and_the_place() {
    let (typo, sound) =
        (Folder::with(DOMAIN.replace("(on ?high)", "(in ?high)"), PROBLEM), Folder::with(DOMAIN, PROBLEM));
    sound.write("plan", "(climb a b)\n(climb b c");
    for ((status, [_, err]), start) in [
        (typo.run("solve", &[]), "error: domain.pddl:5:18: the predicate `in` is not declared"),
        (sound.run("validate", &["plan"]), "error: plan:2:1: this `(` is never closed"),
        (sound.run("validate", &["absent"]), "error: absent: cannot be read"),
        (sound.run("solve", &["--output", "absent/plan"]), "error: absent/plan: cannot be written"),
        (sound.run("solve", &["--output", "problem.pddl"]), "error: problem.pddl: this is an input"),
    ] {
        assert!(status == 2 && err.starts_with(start), "{err}");
    }
}

#[test]
fn steps_at_one_time_are_simultaneous() {
    let folder = Folder::with(DOMAIN, PROBLEM);
    folder.write("plan", "0: (climb a b) [ 1 ]\n0.001: (climb b c) [ 1 ]");
    assert_eq!(folder.run("validate", &["plan"]).0, 1);
    assert_eq!(folder.run("validate", &["plan", "--tolerance", "0.001"]).0, 0);
}
