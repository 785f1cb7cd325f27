//! What the parser accepts, and what it says about the rest.

use tampr_pddl::{Domain, Error, Plan, Problem, Solver};

pub const DOMAIN: &str = "(define (domain post) (:requirements :adl :derived-predicates :action-costs)
  (:types van bike - vehicle parcel town)
  (:constants depot - town)
  (:predicates (at ?x - (either vehicle parcel) ?t - town) (in ?p - parcel ?v - vehicle) (road ?a ?b - town)
               (idle ?v - vehicle))
  (:functions (total-cost) - number (length ?a ?b - town) - number)
  (:derived (idle ?v - vehicle) (forall (?p - parcel) (not (in ?p ?v))))
  (:action ride :parameters (?v - (either van bike) ?a ?b - town)
    :precondition (and (at ?v ?a) (road ?a ?b) (not (= ?a ?b)))
    :effect (and (at ?v ?b) (not (at ?v ?a)) (increase (total-cost) (length ?a ?b))))
  (:action load :parameters (?p - parcel ?v - van ?t - town)
    :precondition (and (at ?p ?t) (at ?v ?t))
    :effect (and (in ?p ?v) (not (at ?p ?t)) (increase (total-cost) 0.1)))
  (:action tip :parameters (?v - van ?t - town)
    :precondition (at ?v ?t)
    :effect (forall (?p - parcel) (when (in ?p ?v) (and (at ?p ?t) (not (in ?p ?v)))))))";
pub const PROBLEM: &str = "(define (problem monday) (:domain post)
  (:objects v - van b - bike p q - parcel hill port - town)
  (:init (at v depot) (at b port) (at p depot) (at q depot) (road depot hill) (road hill port) (road depot port)
    (road port port) (= (length depot hill) 2) (= (length hill port) 3) (= (length depot port) 9) (= (total-cost) 0))
  (:goal (and (idle v) (forall (?x - (either parcel bike)) (at ?x port))))
  (:metric minimize (total-cost)))";

fn cheapest(domain: &str, problem: &str) -> f64 {
    let (domain, problem) = crate::parse(domain, problem);
    Solver::new().optimal(true).solve(&domain, &problem).unwrap().cost
}

/// Both files, with `from` replaced wherever it occurs.
fn edited(from: &str, to: &str) -> [String; 2] {
    assert!(DOMAIN.contains(from) || PROBLEM.contains(from), "{from}");
    [DOMAIN, PROBLEM].map(|text| text.replace(from, to))
}

#[test]
fn reads_files_as_people_write_them() {
    assert_eq!(cheapest(&DOMAIN.to_uppercase(), PROBLEM), 5.2);
    for (from, to) in [
        ("\n", " ; a note (\r\n"),
        ("\n", " ; a note )\r"),
        ("(define", "\u{feff}(define"),
        ("(define", "(in-package \"PDDL\") (define"),
        ("(:requirements :adl :derived-predicates :action-costs)", ""),
        (" ?", "?"),
        ("- town", "-town"),
        ("parcel town)", "parcel town - object van - vehicle town)"),
        ("hill", "town"),
        ("hill port - town", "hill port depot port - town"),
        (":precondition (at ?v ?t)", ":precondition (and () (at ?v ?t) (not (road ?t depot)) (imply (road ?t ?t) ()))"),
        ("(:derived (idle ?v - vehicle)", "(:derived (idle ?v)"),
        (" - number", ""),
        ("(at b port)", "(at b port) (at b port) (not (at b hill))"),
        ("(total-cost) 0.1)", "(total-cost) 0.05) (increase total-cost (* 0.5 (+ 0.05 0.05)))"),
    ] {
        let [domain, problem] = edited(from, to);
        assert_eq!(cheapest(&domain, &problem), 5.2, "{to}");
    }
}

#[test]
fn counts_steps_where_there_is_no_metric() {
    assert_eq!(cheapest(DOMAIN, &PROBLEM.replace("(:metric minimize (total-cost))", "")), 4.0);
}

#[test]
fn a_domain_can_be_extended() {
    let airmail = "(define (domain airmail) (:action fly :parameters (?p - parcel ?t - town) :effect (at ?p ?t)))";
    let domain = Domain::parse(DOMAIN).unwrap().extended(airmail).unwrap();
    let solution = Solver::new().optimal(true).solve(&domain, &Problem::parse(&domain, PROBLEM).unwrap()).unwrap();
    assert_eq!(solution.cost, 0.0);
}

#[test]
fn errors_point_at_the_source() {
    let (deep, many) = ("(not ".repeat(300), format!("(forall ({}) ())", "?x ".repeat(300)));
    for (from, to, culprit, message) in [
        ("(road ?a ?b) (not", "(way ?a ?b) (not", "(way", "the predicate `way` is not declared"),
        ("(road ?a ?b) (not", "(road ?a) (not", "(road ?a)", "`road` takes 2 arguments, but has 1"),
        ("(at b port)", "(at b p)", "p)", "`p` has the type `parcel`, but `at` needs `town` here"),
        ("(= ?a ?b)", "(idle ?a)", "?a))", "`?a` has the type `town`, but `idle` needs `vehicle` here"),
        ("(= ?a ?b)", "(= ?a ?c)", "?c", "`?c` is not declared"),
        ("(at b port)", "(at c port)", "c port", "`c` is not declared"),
        ("depot - town", "depot - twon", "twon", "the type `twon` is not declared"),
        ("0.1)))", "0.1))", "(:action load", "this `(` is never closed"),
        ("0.1)))", "0.1))))", ")", "this `)` closes nothing"),
        ("(:action tip", "(:durative-action tip", "(:durative", "durative actions are not supported"),
        ("(= ?a ?b)", "(> (length ?a ?b) 3)", "(>", "numeric fluents are not supported"),
        ("(= ?a ?b)", "(= (length ?a ?b) 3)", "(= (length", "numeric fluents are not supported"),
        ("(total-cost) 0.1", "(length ?t ?t) 1", "(increase (length", "numeric fluents are not supported"),
        ("(and (at ?p ?t) (not", "(and (increase (total-cost) 1) (not", "(increase (total-cost) 1", "a cost inside"),
        ("(at b port)", "(at 10 (at b port))", "(at 10", "timed initial literals are not supported"),
        ("minimize", "maximize", "(:metric", "this metric is not supported"),
        ("hill) 2)", "hill) -2e13)", "-2e13", "expected a number within"),
        ("(total-cost) 0.1", "(total-cost) -0.1", "-0.1", "a negative cost is not supported"),
        ("(total-cost) 0.1", "(total-cost) (/ 1)", "(/ 1)", "`/` takes 2 arguments"),
        ("(at b port)", "(idle b)", "(idle b)", "`idle` is a derived predicate"),
        ("(and (in ?p ?v)", "(and (idle ?v)", "(idle ?v)", "`idle` is a derived predicate"),
        (
            "(forall (?p - parcel) (not (in ?p ?v)))",
            "(not (idle ?v))",
            "(:derived",
            "`idle` depends on its own negation",
        ),
        ("(:action tip", "(:action load", "(:action load :parameters (?v", "the action `load` is declared twice"),
        ("(?v - van ?t", "(?t - van ?t", "(?t - van", "the parameter `?t` is declared twice"),
        ("p q - parcel", "p q v - parcel", "v - parcel", "`v` is declared twice"),
        ("(at b port)", "(not (at v depot))", "(not", "this fact is said to be both true and false"),
        (":precondition (at ?v ?t)", ":precondition (at ?v ?t) (idle ?v)", "(idle ?v)", "expected a keyword"),
        ("(problem monday)", "(domain monday)", "(domain monday)", "expected `(define (problem NAME) …)`"),
        ("(at b port)", "(at b port\0)", "\0", "expected text, but found the control character"),
        ("(:goal", "(:length", "(define", "the problem has no `:goal`"),
        ("(idle v)", &deep, "(not", "brackets nest deeper than the limit"),
        ("(idle v)", &many, "?x", "more variables are in scope than the limit"),
    ] {
        let [domain, problem] = edited(from, to);
        let (text, Error { message: actual, offset }) = match Domain::parse(&domain) {
            Ok(parsed) => (&problem, Problem::parse(&parsed, &problem).unwrap_err()),
            Err(error) => (&domain, error),
        };
        assert!(actual.starts_with(message) && text[offset..].starts_with(culprit), "{to}: {actual}");
    }
}

#[test]
fn a_file_that_lacks_any_one_word_is_solved_or_refused() {
    let (mut solved, mut refused) = (0, 0);
    let both = format!("{DOMAIN}\0{PROBLEM}").replace('(', " ( ").replace(')', " ) ").replace('\0', " \0 ");
    let words: Vec<&str> = both.split_whitespace().collect();
    for missing in (0..words.len()).filter(|&index| words[index] != "\0") {
        let text = [&words[..missing], &words[missing + 1..]].concat().join(" ");
        let (domain, problem) = text.split_once('\0').unwrap();
        match Domain::parse(domain).and_then(|domain| Ok((Problem::parse(&domain, problem)?, domain))) {
            Err(_) => refused += 1,
            Ok((problem, domain)) => {
                assert_eq!(problem.check(&domain), Ok(()));
                solved += usize::from(Solver::new().solve(&domain, &problem).is_ok());
            }
        }
    }
    assert!(solved > 5 && refused > 300, "{solved} solved, {refused} refused");
}

#[test]
fn reads_plans_with_comments_and_times() {
    let plain = Plan::parse("(load p v depot)\n(tip v depot)\n").unwrap();
    assert_eq!(plain.to_string(), "(load p v depot)\n(tip v depot)\n");
    assert_eq!(Plan::parse("; found\r\n0.0: (LOAD p v depot) [1]\r\n1: ( tip v depot ) [1.0] ; end").unwrap(), plain);
    assert_eq!(Plan::parse("(tip v depot)\nload p").unwrap_err().offset, 14);
    assert_eq!(Plan::parse("2: (tip v depot) 1: (load p v depot)").unwrap(), plain);
}
