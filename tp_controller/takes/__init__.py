"""Takes: what a play leaves behind, how it becomes keyframes, and the scene's list of them.

Only `properties` is imported on registration, so this file imports nothing.
"""
