"""Works out a character's anatomy, for clip analysis, foot placement, layers and retargeting.

The evidence, with each module overruling those before it:

- `humanoid` names the parts of a `rest_pose`, from bone names, its `skin` or `by_shape`.
- `standing` measures size, floor, pelvis and `feet` on the skin, in the pose that `reference`
  chooses. `heading` puts the front to a vote, and `head` finds an animal's head by name.
- `pins` are the user's choices in the Bone Map.

`legs` and `upper_body` add to the resulting `RigProfile` when play needs them.
"""
