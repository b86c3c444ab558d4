# SPDX-License-Identifier: CC0-1.0
"""Source of the playground: the mannequin, its clips, the course and the footstep sounds."""
