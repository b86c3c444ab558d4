"""The game itself: no bpy, clock, files or globals."""
