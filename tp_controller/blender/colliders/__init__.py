"""The Blender scene as colliders: what is solid, what moves, and where play starts.

`SceneColliders` runs these steps when play starts:

1. `rules` say which objects are solid. `scatter` finds those that also scatter what is not.
2. `scan` copies out the meshes, with `proxies` for what Blender does not evaluate as it collides.
3. `motion` finds what a new frame changes, and `moving_set` chooses what to follow of that.

On each tick, `moving_colliders` evaluates that set, and `kinematic_bodies` moves the bodies.
"""
