//! Indices that would be easy to mix up, each with a type of its own.

use std::fmt;
use std::ops::{Index, IndexMut};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// The size limits keep every count below 2³².
            #[inline]
            pub(crate) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The place, from 0.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        id!(@index $name, [T]);
        id!(@index $name, Vec<T>);
    };
    (@index $name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}

id! {
    /// A place among a character's nodes.
    NodeId
}
id! {
    /// A place in `Skeleton::joints`, as weights name it. Code that deals with nothing but one skeleton counts
    /// its joints in `usize`.
    JointId
}
id! {
    /// A place in `Mesh::positions`, as opposed to a welded point or a joint.
    VertexId
}
