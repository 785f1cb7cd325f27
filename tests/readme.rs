//! Runs the Rust examples of the manual as doctests.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../docs/library.md")]
struct Library;

#[doc = include_str!("../docs/measured.md")]
struct Measured;

#[doc = include_str!("../docs/experience.md")]
struct Experience;

#[doc = include_str!("../docs/ranking.md")]
struct Ranking;

#[doc = include_str!("../docs/streams.md")]
struct Streams;

#[doc = include_str!("../docs/pddl.md")]
struct Pddl;

#[doc = include_str!("../docs/uncertainty.md")]
struct Uncertainty;

#[doc = include_str!("../docs/hedging.md")]
struct Hedging;

#[doc = include_str!("../docs/guidance.md")]
struct Guidance;

#[doc = include_str!("../docs/trajectories.md")]
struct Trajectories;

#[doc = include_str!("../docs/teams.md")]
struct Teams;
