//! The studio, through its server.
