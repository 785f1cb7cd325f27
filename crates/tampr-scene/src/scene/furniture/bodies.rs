//! Reads a piece of furniture's URDF, and groups its links into bodies.

use std::path::PathBuf;

use tampr_robot::math::{Pose, pose, rpy};
use tampr_robot::{JointKind, Link, Model, UrdfOptions};

use super::Furniture;
use super::joints::Setting;
use crate::fault::{Fault, check_numbers, check_sizes, check_visuals, unknown};
use crate::{Body, Joint, Part};

/// What a piece of furniture adds to a scene.
pub(super) struct Unpacked {
    /// The links that never move, unless none of them has a shape.
    pub(super) fixed: Option<Body>,
    /// Each comes after the one that carries it.
    pub(super) jointed: Vec<(Body, Joint)>,
    pub(super) sources: Vec<PathBuf>,
}

impl Furniture {
    pub(in crate::scene) fn pose(&self) -> Pose {
        pose(self.position, self.rpy)
    }

    pub(super) fn unpack(&self) -> Result<Unpacked, Fault> {
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        check_sizes("scale", self.scale.as_slice())?;
        let model = self.model()?;
        let mut fixed = Body::new(&self.name, []).at(self.position).rotated(self.rpy);
        let mut jointed: Vec<(Body, Joint)> = Vec::new();
        // For each link: the jointed body that it belongs to, if any, and its pose in its body's frame.
        let mut places = vec![(None::<usize>, Pose::identity())];
        for (joint, setting) in model.joints().iter().zip(self.settings(&model)?) {
            let (carrier, mount) = places[joint.parent];
            let motion = joint.axis * setting.zero;
            let motion = if joint.kind == JointKind::Prismatic { Pose::from(motion) } else { Pose::rotation(motion) };
            let origin = mount * self.scaled(&joint.origin) * motion;
            if setting.moves {
                let parent = carrier.map(|carrier| jointed[carrier].0.name().to_owned());
                jointed.push(self.jointed_body(joint, &setting, parent, origin));
                places.push((Some(jointed.len() - 1), Pose::identity()));
            } else {
                places.push((carrier, origin));
            }
        }
        for (link, (owner, pose)) in model.links().iter().zip(places) {
            self.add_link(owner.map_or(&mut fixed, |owner| &mut jointed[owner].0), link, &pose);
        }
        let fixed = (!fixed.rigid.parts.is_empty()).then_some(fixed);
        if fixed.is_none() && jointed.is_empty() {
            return Err(Fault::new("no link of the URDF has a `<collision>` or a `<visual>` shape").under("urdf"));
        }
        for (body, _) in &mut jointed {
            body.may_touch.extend(fixed.as_ref().map(|_| self.name.clone()));
        }
        Ok(Unpacked { fixed, jointed, sources: model.sources().cloned().collect() })
    }

    fn model(&self) -> Result<Model, Fault> {
        if let Some(model) = &self.model {
            return Ok(model.clone());
        }
        if let Some((name, folder)) = self.packages.iter().find(|(_, folder)| !folder.is_dir()) {
            return Err(Fault::new(format!("there is no folder `{}`", folder.display())).under(name).under("packages"));
        }
        let options = UrdfOptions {
            packages: self.packages.clone(),
            is_unit_known: self.scale.is_some(),
            ..UrdfOptions::default()
        };
        let mut model = Model::load_urdf_with(&self.urdf, &options).map_err(|it| Fault::in_named_file("urdf", &it))?;
        for (index, name) in self.ignore_visuals.iter().enumerate() {
            let missing = || Fault::new(unknown("link", name, model.links().iter().map(|link| link.name.as_str())));
            let link = model.link_named(name).ok_or_else(|| missing().under(index).under("ignore_visuals"))?;
            model.ignore_visuals(link);
        }
        check_visuals(model.links().iter())?;
        Ok(model)
    }

    /// The body that a joint moves, with no shapes yet. `origin` is its closed pose on its parent, or else on the root link.
    fn jointed_body(
        &self,
        joint: &tampr_robot::Joint,
        setting: &Setting,
        parent: Option<String>,
        origin: Pose,
    ) -> (Body, Joint) {
        let pose = if parent.is_some() { origin } else { self.pose() * origin };
        let body = Body::new(format!("{}/{}", self.name, joint.name), []);
        let mut body = self.grasps.get(&joint.name).cloned().into_iter().fold(body, Body::grasps);
        (body.parent, body.may_touch, body.tags) = (parent, self.may_touch.clone(), self.tags.clone());
        let kind = if joint.kind == JointKind::Prismatic { Joint::slide } else { Joint::hinge };
        let joint = kind(joint.axis.into(), setting.range.map(|limit| limit - setting.zero));
        (body.at(pose.translation.into()).rotated(rpy(&pose)), joint.start(setting.start - setting.zero))
    }

    /// Gives a body the shapes of a link that is at `pose` in the body's frame.
    fn add_link(&self, body: &mut Body, link: &Link, pose: &Pose) {
        let parts = link.parts.iter().map(|it| Part::of_link(&it.shape, self.factor(), pose * self.scaled(&it.pose)));
        body.rigid.parts.extend(parts);
        body.rigid.color = self.color.or(body.rigid.color).or(link.visuals.iter().find_map(|visual| visual.color));
    }

    fn scaled(&self, pose: &Pose) -> Pose {
        Pose::from_parts((pose.translation.vector * self.factor()).into(), pose.rotation)
    }
}
