//! The triangles of a COLLADA `<geometry>`, in its own frame.

use std::collections::HashMap;
use std::rc::Rc;

use roxmltree::NodeId;

use super::document::{Library, numbers, whole_attribute, whole_number, words};
use crate::InputError;
use crate::math::Vector;
use crate::model::mesh::Triangle;
use crate::model::mesh::patch::check_triangle_count;
use crate::model::mesh::polygon::{fan, strip, triangulate};
use crate::model::xml::Element;

const SURFACES: [&str; 5] = ["triangles", "polylist", "polygons", "tristrips", "trifans"];

/// The faces of a geometry that share a material.
pub(super) struct Primitive<'a> {
    pub(super) triangles: Rc<[Triangle]>,
    /// A symbol, which each instance binds to a material.
    pub(super) material: Option<&'a str>,
}

/// Reads each geometry and each array once, however often it is used.
pub(super) struct Geometries<'a> {
    library: &'a Library<'a>,
    primitives: HashMap<NodeId, Vec<Primitive<'a>>>,
    arrays: HashMap<NodeId, Rc<[f64]>>,
}

impl<'a> Geometries<'a> {
    pub(super) fn new(library: &'a Library<'a>) -> Self {
        Self { library, primitives: HashMap::new(), arrays: HashMap::new() }
    }

    pub(super) fn primitives(&mut self, geometry: Element<'a>) -> Result<&[Primitive<'a>], InputError> {
        if !self.primitives.contains_key(&geometry.0.id()) {
            let primitives = self.read(geometry)?;
            self.primitives.insert(geometry.0.id(), primitives);
        }
        Ok(&self.primitives[&geometry.0.id()])
    }

    fn read(&mut self, geometry: Element<'a>) -> Result<Vec<Primitive<'a>>, InputError> {
        let is_implicit = |it: &Element| it.tag() == "brep" || it.0.has_attribute("convex_hull_of");
        if let Some(shape) = geometry.elements().find(is_implicit) {
            return Err(shape.error(format!("this `<{}>` is not read; export it as a mesh", shape.tag())));
        }
        let Some(mesh) = geometry.child("mesh").or_else(|| geometry.child("convex_mesh")) else {
            return Ok(Vec::new());
        };
        let has_faces =
            |element: &Element| element.child("ph").is_some() || element.children("p").flat_map(words).next().is_some();
        let surfaces = mesh.elements().filter(|element| SURFACES.contains(&element.tag()) && has_faces(element));
        let primitive = |element: Element<'a>| {
            let triangles = triangles(element, &self.corners(mesh, element)?)?.into();
            Ok(Primitive { triangles, material: element.0.attribute("material") })
        };
        surfaces.map(primitive).collect()
    }

    /// Follows a primitive's `VERTEX` input to the array of positions.
    fn corners(&mut self, mesh: Element<'a>, primitive: Element<'a>) -> Result<Corners, InputError> {
        let input = |parent: Element<'a>, semantic: &str| {
            let input = parent.children("input").find(|input| input.0.attribute("semantic") == Some(semantic));
            input.ok_or_else(|| parent.error(format!("`<{}>` has no `{semantic}` input", parent.tag())))
        };
        let offset = |input: Element| whole_attribute(input, "offset").map(Option::unwrap_or_default);
        let vertex = input(primitive, "VERTEX")?;
        // A mesh has just one `<vertices>` and a source just one array, so a wrong reference to either does no harm.
        let vertices =
            self.library.source(mesh, vertex, "vertices").map_or_else(|| mesh.required_child("vertices"), Ok)?;
        let position = input(vertices, "POSITION")?;
        let source = self
            .library
            .source(mesh, position, "source")
            .map_or_else(|| self.library.follow(position, "source", "source"), Ok)?;
        let accessor = source.required_child("technique_common")?.required_child("accessor")?;
        let array = self.library.source(source, accessor, "float_array").or_else(|| source.child("int_array"));
        let array = array.map_or_else(|| source.required_child("float_array"), Ok)?;
        let values = self.arrays.get(&array.0.id()).cloned().map_or_else(|| numbers(array).map(Rc::from), Ok)?;
        self.arrays.insert(array.0.id(), values.clone());

        // A parameter with no name stands for a number that is skipped.
        let names = Vec::from_iter(accessor.children("param").map(|param| param.0.attribute("name").unwrap_or("")));
        let named = Vec::from_iter((0..names.len()).filter(|&place| !names[place].is_empty()));
        let stride = whole_attribute(accessor, "stride")?.unwrap_or(names.len().max(3));
        let axes = match ["X", "Y", "Z"].map(|axis| names.iter().position(|name| name.eq_ignore_ascii_case(axis))) {
            _ if stride < 2 => return Err(accessor.error("positions need a `stride` of at least 2")),
            _ if stride == 2 => [Some(0), Some(1), None],
            axes @ [Some(_), Some(_), Some(_)] => axes,
            _ => named.first_chunk().copied().unwrap_or([0, 1, 2]).map(Some),
        };
        let first = offset(accessor)?;
        Ok(Corners {
            width: 1 + primitive.children("input").try_fold(0, |most, input| offset(input).map(|it| it.max(most)))?,
            offset: offset(vertex)?,
            values,
            axes: axes.map(|axis| Some(first + axis?)),
            stride,
        })
    }
}

/// How a list of indices leads to positions.
struct Corners {
    /// Each corner has this many indices, of which the one at `offset` is its vertex's.
    width: usize,
    offset: usize,
    values: Rc<[f64]>,
    /// Where the first vertex's coordinates are in `values`. Each next vertex is `stride` further on.
    /// A flat mesh may have no z.
    axes: [Option<usize>; 3],
    stride: usize,
}

impl Corners {
    /// The positions of the corners in some `<p>` or `<h>` lists, one list after another.
    fn read<'a>(&self, lists: impl IntoIterator<Item = Element<'a>>) -> Result<Vec<Vector>, InputError> {
        let mut corners = Vec::new();
        for list in lists {
            let mut count = 0;
            for word in words(list) {
                if count % self.width == self.offset {
                    let index = whole_number(list, word)?;
                    let value =
                        |axis: usize| self.values.get(axis.saturating_add(index.saturating_mul(self.stride))).copied();
                    let [Some(x), Some(y), Some(z)] = self.axes.map(|axis| axis.map_or(Some(0.0), value)) else {
                        return Err(list.error(format!("a face names vertex {index}, which does not exist")));
                    };
                    corners.push(Vector::new(x, y, z));
                    check_triangle_count(corners.len() / 3).map_err(|cause| list.error(cause))?;
                }
                count += 1;
            }
            if count % self.width != 0 {
                return Err(list.error(format!("its {count} indices do not make corners of {} each", self.width)));
            }
        }
        Ok(corners)
    }
}

fn triangles(primitive: Element, corners: &Corners) -> Result<Vec<Triangle>, InputError> {
    let mut triangles = Vec::new();
    match primitive.tag() {
        "triangles" => match corners.read(primitive.children("p"))?.as_chunks() {
            (whole, []) => triangles.extend(whole),
            _ => return Err(primitive.error("its last triangle lacks a corner")),
        },
        "polylist" => {
            let (counts, all) = (primitive.required_child("vcount")?, corners.read(primitive.children("p"))?);
            let mismatch = || counts.error(format!("these counts do not add up to the {} corners in `<p>`", all.len()));
            let mut rest = &all[..];
            for count in words(counts) {
                let polygon = rest.split_off(..whole_number(counts, count)?).ok_or_else(mismatch)?;
                triangulate(polygon, &[], &mut triangles).map_err(|cause| primitive.error(cause))?;
                check_triangle_count(triangles.len()).map_err(|cause| primitive.error(cause))?;
            }
            if !rest.is_empty() {
                return Err(mismatch());
            }
        }
        kind => {
            for face in primitive.elements().filter(|element| ["p", "ph"].contains(&element.tag())) {
                let (mut points, mut holes) = (corners.read([face.child("p").unwrap_or(face)])?, Vec::new());
                for hole in face.children("h") {
                    let hole = corners.read([hole])?;
                    if hole.len() >= 3 {
                        holes.push(points.len());
                        points.extend(hole);
                    }
                }
                check_triangle_count(triangles.len() + points.len().saturating_sub(2))
                    .map_err(|cause| face.error(cause))?;
                match kind {
                    "tristrips" => triangles.extend(strip(&points)),
                    "trifans" => triangles.extend(fan(&points)),
                    _ => triangulate(&points, &holes, &mut triangles).map_err(|cause| face.error(cause))?,
                }
            }
        }
    }
    Ok(triangles)
}
