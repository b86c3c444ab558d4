"""The parts of a humanoid. Spines, necks and fingers are chains that are followed from these."""

SIDES = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "little")
TRUNK = ("root", "hips", "chest", "neck", "head")
ARM = ("shoulder", "upper_arm", "forearm", "hand")
LEG = ("thigh", "shin", "foot", "toe")
LONG_BONES = {"upper_arm": "forearm", "forearm": "hand", "thigh": "shin", "shin": "foot"}
"""Each with the part at its far end."""

PARTS = (*TRUNK, *(f"{side}_{part}" for part in (*ARM, *LEG, *FINGERS) for side in SIDES))
ESSENTIAL = ("hips", "chest", *(f"{side}_{part}" for part in LONG_BONES for side in SIDES))
