//! Tests that use autorig from outside, as a program and as a library. One binary, so that it links once.

mod fitting;
#[path = "../../fixtures/generator/mod.rs"]
mod generator;
mod rigging;
mod support;

mod animating;
mod bad_input;
mod batch;
mod bones;
mod check;
mod command_line;
mod compare;
mod config;
mod correct;
mod corrections;
mod donors;
mod editing;
mod encodings;
mod engines;
mod extents;
mod fbx;
mod fbx_output;
mod gaps;
mod gear;
mod heat;
mod kept_work;
mod library;
mod mesh_formats;
mod methods;
mod mirroring;
mod morphs;
mod orientation;
mod outputs;
mod parts;
mod posing;
mod properties;
mod reaching;
mod retargeting;
mod roles;
mod scenes;
mod schemes;
mod topology;
mod twins;
mod viewer;
