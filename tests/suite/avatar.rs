//! VRM avatars, their animations and their checks.
