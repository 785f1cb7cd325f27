//! Cutting polygons, strips and fans into triangles.

use std::collections::BTreeMap;

use earcut::Earcut;

use super::Triangle;
use crate::math::Vector;

/// The time to cut up a concave polygon can grow much faster than its corners.
const MAX_CONCAVE_CORNERS: usize = 10_000;
/// Products of coordinates must not overflow. The tighter limit on a mesh applies once it has been scaled.
const MAX_COORDINATE: f64 = 1e30;

/// The triangles of a strip, all facing the way that the first does.
pub(super) fn strip(corners: &[Vector]) -> impl Iterator<Item = Triangle> {
    let triangle = |(index, it): (usize, &[Vector])| [it[index % 2], it[1 - index % 2], it[2]];
    // Exporters join strips by repeating a corner. The triangles with that corner twice are not part of the surface.
    corners.windows(3).enumerate().map(triangle).filter(|[a, b, c]| a != b && b != c && c != a)
}

/// The triangles of a fan about the first corner.
pub(super) fn fan<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]])
}

/// Adds the triangles of a polygon, which may be concave. They face the way that it does. The error is the cause.
///
/// `corners` lists the outline and then the holes, and `holes` says where each hole starts. Every edge of the polygon is
/// an edge of a triangle, so a closed mesh stays closed.
pub(super) fn triangulate(corners: &[Vector], holes: &[usize], triangles: &mut Vec<Triangle>) -> Result<(), String> {
    if !corners.iter().flatten().all(|coordinate| coordinate.abs() <= MAX_COORDINATE) {
        return Err("a vertex is huge or not a number".to_owned());
    }
    let outline = &corners[..holes.first().copied().unwrap_or(corners.len())];
    let area = |[a, b, c]: Triangle| (b - a).cross(&(c - a));
    let normal: Vector = fan(outline).map(area).sum();
    if normal == Vector::zeros() || holes.is_empty() && fan(outline).all(|it| area(it).dot(&normal) >= 0.0) {
        triangles.extend(fan(outline));
        return Ok(());
    }
    if corners.len() > MAX_CONCAVE_CORNERS {
        return Err(format!("a concave polygon has more corners than the limit of {MAX_CONCAVE_CORNERS}"));
    }

    // Seen along the axis that is nearest to its normal, with the other two in this order, the outline runs anticlockwise.
    let axis = normal.iamax();
    let [u, v] = if normal[axis] > 0.0 { [1, 2] } else { [2, 1] }.map(|step| (axis + step) % 3);
    let mut indices: Vec<usize> = Vec::new();
    Earcut::new().earcut(corners.iter().map(|it| [it[u] - corners[0][u], it[v] - corners[0][v]]), holes, &mut indices);
    let cut = indices.as_chunks::<3>().0;

    let starts = Vec::from_iter([0].iter().chain(holes).copied().chain([corners.len()]));
    let rings = starts.windows(2).map(|ends| {
        let turn: f64 = fan(&corners[ends[0]..ends[1]]).map(|it| area(it)[axis] * normal[axis].signum()).sum();
        // A hole must run against the outline, but files give it either way.
        if ends[0] > 0 && turn > 0.0 { (ends[0]..ends[1]).rev().collect() } else { (ends[0]..ends[1]).collect() }
    });
    let gaps = gaps(rings, cut);
    let all = cut.iter().copied().chain(gaps.iter().flat_map(|gap| fan(gap)));
    triangles.extend(all.map(|triangle| triangle.map(|index| corners[index])));
    Ok(())
}

/// The loops of edges that lie between a polygon's rings and its triangles.
///
/// Earcut drops some corners that are in line with their neighbours, which leaves a slit of no width against the next
/// face. It also gives up on parts of a polygon that crosses itself. Filling these loops mends both.
fn gaps(rings: impl Iterator<Item = Vec<usize>>, triangles: &[[usize; 3]]) -> Vec<Vec<usize>> {
    let mut edges: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut balance: BTreeMap<[usize; 2], i32> = BTreeMap::new();
    let mut count = |ring: &[usize], weight: i32| {
        for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            *balance.entry([from, to]).or_default() += weight;
            *balance.entry([to, from]).or_default() -= weight;
        }
    };
    rings.for_each(|ring| count(&ring, 1));
    triangles.iter().for_each(|triangle| count(triangle, -1));
    for ([from, to], surplus) in balance.into_iter().filter(|&(_, surplus)| surplus > 0) {
        edges.entry(from).or_default().extend((0..surplus).map(|_| to));
    }

    // As many edges leave each corner as arrive, so a walk always goes on until it meets itself.
    let mut gaps = Vec::new();
    for start in Vec::from_iter(edges.keys().copied()) {
        let mut walk = vec![start];
        while let Some(next) = walk.last().and_then(|corner| edges.get_mut(corner)?.pop()) {
            if let Some(met) = walk.iter().position(|&corner| corner == next) {
                gaps.push(walk.split_off(met));
            }
            walk.push(next);
        }
    }
    gaps
}
