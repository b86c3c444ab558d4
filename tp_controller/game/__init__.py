"""Characters, their states, controllers and cameras. No bpy, clock or files."""
