"""The corpus's levels as plain triangles."""

import bpy
import numpy as np

from support import corpus, shapes


def corpus_level(name):
    """Returns the triangles in the world, and a place for the feet. Replaces the open file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    spawn = corpus.load_level(name)
    parts = []
    for each in bpy.context.evaluated_depsgraph_get().objects:
        if each.type == "MESH":
            vertices = np.array([vertex.co[:] for vertex in each.data.vertices])
            triangles = np.array([face.vertices[:] for face in each.data.loop_triangles])
            parts.append(shapes.moved(vertices[triangles], np.array(each.matrix_world)))
    return shapes.join(*parts).astype(np.float32).astype(float), spawn
