//! Making a rigged humanoid into a VRM avatar.
