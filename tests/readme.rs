//! Runs the Rust examples of the manual as doctests.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../docs/getting-started/library.md")]
struct Library;

#[doc = include_str!("../docs/running/replanning.md")]
struct Replanning;

#[doc = include_str!("../docs/learning/experience.md")]
struct Experience;

#[doc = include_str!("../docs/learning/ranking.md")]
struct Ranking;

#[doc = include_str!("../docs/reference/streams.md")]
struct Streams;

#[doc = include_str!("../docs/reference/pddl.md")]
struct Pddl;

#[doc = include_str!("../docs/running/uncertainty.md")]
struct Uncertainty;

#[doc = include_str!("../docs/learning/hedging.md")]
struct Hedging;

#[doc = include_str!("../docs/running/trajectories.md")]
struct Trajectories;

#[doc = include_str!("../docs/scenes/teams.md")]
struct Teams;
