//! Adds the surroundings in an MJCF file to a scene.

use std::path::{Path, PathBuf};

use tampr_robot::math::Pose;
use tampr_robot::{Base, InputError, JointKind, Kinematics, Object, Shape, Surroundings};

use super::Furniture;
use crate::{Body, Part, Region, Scene, SceneBuilder};

impl<S: From<Scene>> SceneBuilder<S> {
    /// Adds all that an MJCF file has besides its robot. A body with a free joint is movable, one with hinges or slides is
    /// furniture, and a named box site is a region. Whatever the scene already has by the same name is kept instead.
    pub fn mjcf(self, file: impl AsRef<Path>) -> Result<Self, InputError> {
        Ok(self.with_mjcf(file.as_ref())?.0)
    }

    /// The same, with the files that were read.
    pub(super) fn with_mjcf(mut self, file: &Path) -> Result<(Self, Vec<PathBuf>), InputError> {
        let Surroundings { objects, areas, mut files } = Surroundings::load_mjcf(file)?;
        let bodies = self.posed_bodies().chain(&self.fixed).map(Body::name);
        let others = self.furniture.iter().map(Furniture::name).chain(self.regions.iter().map(|it| &*it.name));
        let taken: Vec<String> = bodies.chain(others).map(String::from).collect();
        for object in objects.into_iter().filter(|object| taken.iter().all(|name| name != object.model.name())) {
            files.extend(object.model.sources().cloned());
            let is_jointed = object.model.joints().iter().any(|joint| joint.kind != JointKind::Fixed);
            self = match object.is_free {
                true => self.movable(movable(&object)),
                false if is_jointed => self.furniture(Furniture::of_object(object)),
                false => self.fixed(rigid(&object)),
            };
        }
        for (name, pose, size) in areas.into_iter().filter(|(name, ..)| !taken.contains(name)) {
            self = self.region(Region::new(name, size).posed(pose));
        }
        Ok((self, files))
    }
}

fn link_poses(object: &Object) -> Vec<Pose> {
    let kinematics = Kinematics::new(&object.model, Base::Fixed(Pose::identity()), &[], &object.values);
    (0..object.model.links().len()).map(|link| kinematics.link(link).offset).collect()
}

/// The object as one body, with any joints in it held still.
fn rigid(object: &Object) -> Body {
    let links = object.model.links();
    let placed = links.iter().zip(link_poses(object));
    let parts =
        placed.flat_map(|(link, pose)| link.parts.iter().map(move |it| Part::of_link(&it.shape, 1.0, pose * it.pose)));
    let color = links.iter().flat_map(|link| &link.visuals).find_map(|visual| visual.color);
    color.into_iter().fold(Body::new(object.model.name(), parts).posed(object.pose), Body::colored)
}

fn movable(object: &Object) -> Body {
    let links = object.model.links();
    let solid: Vec<_> = links.iter().zip(link_poses(object)).filter(|(link, _)| !link.parts.is_empty()).collect();
    let mut body = rigid(object);
    if let [(link, pose)] = solid[..] {
        if let Some(inertia) = link.inertia {
            body = body.mass(inertia.mass).centre_of_mass((pose * inertia.pose).translation.into());
        }
        if matches!(link.parts[..], [tampr_robot::Part { shape: Shape::Box(_), .. }]) {
            body = body.stackable();
        }
    }
    body
}
