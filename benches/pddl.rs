//! The PDDL layer on towers of blocks that must be turned upside down.

use criterion::Criterion;
use tampr::pddl::{Domain, Problem, Relaxation, Solver, Task};

const DOMAIN: &str = "(define (domain blocks) (:predicates (on ?a ?b) (down ?a) (clear ?a) (held ?a) (free))
  (:action lift :parameters (?a) :precondition (and (free) (clear ?a) (down ?a))
    :effect (and (held ?a) (not (free)) (not (clear ?a)) (not (down ?a))))
  (:action drop :parameters (?a) :precondition (held ?a) :effect (and (free) (clear ?a) (down ?a) (not (held ?a))))
  (:action take :parameters (?a ?b) :precondition (and (free) (clear ?a) (on ?a ?b))
    :effect (and (held ?a) (clear ?b) (not (free)) (not (clear ?a)) (not (on ?a ?b))))
  (:action stack :parameters (?a ?b) :precondition (and (held ?a) (clear ?b) (not (= ?a ?b)))
    :effect (and (free) (clear ?a) (on ?a ?b) (not (held ?a)) (not (clear ?b)))))";

fn tower(domain: &Domain, height: usize) -> Problem {
    let list = |item: fn(usize, usize) -> String| (1..height).map(|upper| item(upper, upper - 1)).collect::<String>();
    let objects = list(|upper, _| format!(" b{upper}"));
    let start = list(|upper, lower| format!("(on b{upper} b{lower})"));
    let goal = list(|upper, lower| format!("(on b{lower} b{upper})"));
    let init = format!("(free) (down b0) (clear b{}) {start}", height - 1);
    let text = format!("(define (problem tower) (:objects b0{objects}) (:init {init}) (:goal (and {goal})))");
    Problem::parse(domain, &text).expect("the problem is valid")
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let domain = Domain::parse(DOMAIN).expect("the domain is valid");
    for height in [4, 16] {
        let problem = tower(&domain, height);
        criterion.bench_function(&format!("ground and estimate/{height}"), |bencher| {
            bencher.iter(|| {
                let task = Task::ground(&domain, &problem);
                Relaxation::new(&task).plan(&task.initial)
            })
        });
        for (name, solver) in [("solve", Solver::new()), ("solve optimally", Solver::new().optimal(true))] {
            let solve = || solver.solve(&domain, &problem).expect("the tower can be turned");
            criterion.bench_function(&format!("{name}/{height}"), |bencher| bencher.iter(solve));
        }
    }
    criterion.final_summary();
}
