"""The control rig: extra bones in the armature, which the deforming bones copy.

It is made of constraints and of drivers with simple expressions, so it needs neither this extension nor scripts.
"""
