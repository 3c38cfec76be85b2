//! Finds the head, and the islands that belong to it.

use super::homes::Tie;
use super::links::{CONTACT, Link};
use super::parts::{Part, PartKind, Sorter};
use crate::geometry::Vec3;
use crate::mesh::SurfacePoint;
use crate::skeleton::names::has_word;

impl Sorter<'_> {
    pub(super) fn is_on_head(&self, place: &SurfacePoint, head: &std::ops::Range<usize>, parts: &[Part]) -> bool {
        let part = &parts[place.island];
        part.kind == PartKind::Hair || head.contains(&part.joint.unwrap_or_else(|| self.joint_at(place)))
    }

    /// Whether the island surrounds bones of the head, and at most a part of any other.
    pub(super) fn holds_only_head(&self, island: usize, head: &std::ops::Range<usize>) -> bool {
        let mut residents = self.homes[island].residents().filter(|tie| tie.handicap == 1.0);
        let is_head = |joint: u32| head.contains(&(joint as usize));
        // A full helmet stands well off the neck, where a cowl or the skin lies on it.
        let is_neck = |tie: &Tie| {
            self.skeleton.children(tie.joint as usize) == [head.start]
                && tie.radius > 1.5 * self.bones.bones[tie.joint as usize].flesh.radius
        };
        residents.clone().any(|tie| is_head(tie.joint))
            && residents.all(|tie| !tie.beside && (is_head(tie.joint) || is_neck(tie) || tie.cover < 0.7))
    }

    /// Whether the island's top lies on the skull of an upright character.
    pub(super) fn hangs_from_head(
        &self,
        island: usize,
        head: usize,
        links: &[Option<Link>],
        on_head: &dyn Fn(usize) -> bool,
    ) -> bool {
        let bone = &self.bones.bones[head];
        let trunk = self.skeleton.ancestors(head).filter(|&joint| self.bones.bones[joint].role.deforms()).last();
        let upright = trunk.is_some_and(|trunk| (bone.head - self.bones.bones[trunk].head).angle(&Vec3::y()) < 0.7);
        let height = |point: &&u32| self.surface.points[**point as usize].y;
        let top = self.surface.islands[island].points.iter().max_by(|a, b| height(a).total_cmp(&height(b)));
        let Some(top) = top.filter(|_| upright) else { return false };
        // A staff's top may be level with the skull too, but does not touch it.
        let touches = |point: &&u32| {
            on_head(**point as usize) && links[**point as usize].is_some_and(|link| link.place.distance < CONTACT)
        };
        let is_rooted = self.surface.islands[island]
            .points
            .iter()
            .filter(touches)
            .any(|point| height(&point) > height(&top) - bone.flesh.radius);
        on_head(*top as usize) && is_rooted && height(&top) > bone.head.y - 0.25 * bone.flesh.radius
    }

    /// The joint that a humanoid map or a name calls the head; else the highest bone with real girth.
    pub(super) fn find_head(&self) -> Option<usize> {
        let radiating = || (0..self.skeleton.len()).filter(|&joint| !self.bones.bones[joint].segments.is_empty());
        let mapped = radiating().find(|&joint| self.skeleton.joints[joint].humanoid.as_deref() == Some("head"));
        let named = || radiating().find(|&joint| has_word(&self.skeleton.joints[joint].name, &["head"]));
        let highest = || {
            let top =
                |joint: usize| self.bones.bones[joint].segments[0].at(0.5).y + self.bones.bones[joint].flesh.radius;
            let is_branch = |&joint: &usize| {
                self.bones.bones[joint].flesh.is_inside()
                    && self.bones.bones[joint].flesh.radius > 0.015
                    && 2 * self.skeleton.subtree(joint).len() < self.skeleton.len()
            };
            radiating()
                .filter(is_branch)
                .filter(|_| self.skeleton.len() >= 6)
                .max_by(|&a, &b| top(a).total_cmp(&top(b)))
        };
        mapped.or_else(named).or_else(highest)
    }
}
