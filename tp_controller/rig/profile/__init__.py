"""Works out a character's anatomy, for clip analysis, foot placement, layers and retargeting.

The evidence, with each module overruling those before it:

- `humanoid` names the parts of a `rest_pose`, from bone names or `by_shape`. Retargeting needs no
  more, which is as well, since a file of clips has no skin.
- `standing` measures size, floor, feet and pelvis on the skin, and `heading` follows the gait.
- `pins` are the user's choices in the Bone Map.

`legs` and `upper_body` add to the resulting `RigProfile` when play needs them.
"""
