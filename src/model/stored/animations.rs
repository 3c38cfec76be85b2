//! Animations as lists of channels, whose keys are read only when they are played.

use serde_json::Value;

use super::data::{Data, as_stored};
use crate::model::clip::{Clip, Property, Track};
use crate::model::ids::NodeId;
use crate::support::error::Checked;

#[derive(Clone, Default)]
pub struct Animation {
    /// Its number in the source file, if it is from there.
    pub origin: Option<usize>,
    pub name: Option<String>,
    /// The artist's custom properties.
    pub properties: Value,
    pub channels: Vec<Channel>,
}

#[derive(Clone)]
pub struct Channel {
    /// Its number in the source file's animation, if it is from there. A copy for another node has the same.
    pub origin: Option<usize>,
    /// `None` if it drives something else, such as a material.
    pub node: Option<NodeId>,
    pub drives: Driven,
}

/// What a channel drives.
#[derive(Clone)]
pub enum Driven {
    Property(Property, Data<Track>),
    /// The weight of a single morph target. Only the source file has the keys of this and of those below.
    OneMorphWeight,
    Visibility,
    Other,
}

impl Channel {
    pub fn new(mut track: Track) -> Self {
        track.times.iter_mut().chain(&mut track.values).for_each(|number| *number = as_stored(*number));
        Self { origin: None, node: Some(track.node), drives: Driven::Property(track.property, Data::new(track)) }
    }

    /// The node and the property, if it is one that tracks can drive.
    pub fn target(&self) -> Option<(NodeId, Property)> {
        match self.drives {
            Driven::Property(property, _) => Some((self.node?, property)),
            _ => None,
        }
    }

    /// The node that it moves, turns or scales.
    pub fn moved_node(&self) -> Option<NodeId> {
        self.target().filter(|target| target.1 != Property::MorphWeights).map(|target| target.0)
    }

    pub fn track(&self) -> Checked<Option<Track>> {
        match (&self.drives, self.node) {
            (Driven::Property(_, keys), Some(node)) => Ok(Some(Track { node, ..keys.owned()? })),
            _ => Ok(None),
        }
    }
}

impl Animation {
    pub fn new(clip: Clip) -> Self {
        Self { name: Some(clip.name), channels: clip.tracks.into_iter().map(Channel::new).collect(), ..Self::default() }
    }

    /// Its name, or else its `place` among the animations.
    pub fn title(&self, place: usize) -> String {
        self.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| place.to_string())
    }

    pub fn clip(&self, place: usize) -> Checked<Clip> {
        let tracks = self.channels.iter().filter_map(|channel| channel.track().transpose());
        Ok(Clip { name: self.title(place), tracks: tracks.collect::<Checked<_>>()? })
    }
}
