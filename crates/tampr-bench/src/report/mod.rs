//! Results as tables and plots.
//!
//! [`summarize`] and [`compare`] each give a [`Document`], which can be written as text, Markdown or HTML.

mod chart;
mod comparison;
mod curves;
mod document;
mod learning;
mod statistics;
mod summary;
mod verdict;

use std::collections::BTreeMap;

pub use chart::is_chart;
pub use comparison::{Comparison, compare};
pub use curves::plot_curves;
pub use document::Document;
pub use learning::{Curves, learning_curves};
pub use summary::{is_summary_page, summarize};

/// The items under each key, in the order of the keys.
fn grouped<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> BTreeMap<K, Vec<T>> {
    let mut groups: BTreeMap<K, Vec<T>> = BTreeMap::new();
    items.into_iter().for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups
}

/// Each family's items, and then all of them if there are several families.
fn by_family<'a, T: Copy>(items: &[T], family: impl Fn(&T) -> &'a str) -> Vec<(&'a str, Vec<T>)> {
    let mut groups: Vec<_> = grouped(items.iter().copied(), family).into_iter().collect();
    groups.extend((groups.len() > 1).then(|| ("all", items.to_vec())));
    groups
}

/// Three significant digits, or all that come before the point.
fn figure(value: f64) -> String {
    match value {
        _ if value.is_infinite() => "∞".to_owned(),
        0.0 => "0".to_owned(),
        _ => format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize),
    }
}
