//! The PDDL layer through its public API.

mod brute_force;
mod costs;
mod language;
mod oracle;
mod relaxation;
mod solving;
mod times;

use tampr_pddl::{Domain, Problem};

fn parse(domain: &str, problem: &str) -> (Domain, Problem) {
    let domain = Domain::parse(domain).unwrap();
    let problem = Problem::parse(&domain, problem).unwrap();
    (domain, problem)
}
