"""Blender's meshes, armatures and actions as arrays, and back."""
