"""ASCII FBX files, which Blender cannot write."""

from array import array

TICKS_A_SECOND = 46_186_158_000


def convert(binary, target):
    """The same file as text."""
    from io_scene_fbx import parse_fbx

    root, _ = parse_fbx.parse(str(binary))
    nodes = "".join(_node(each) for each in root.elems if each.id != b"FileId")
    target.write_text(f"; FBX 7.4.0 project file\n{nodes}")


def _node(node):
    inside = "".join(map(_node, node.elems))
    values = ", ".join(map(_value, node.props))
    return f"{node.id.decode()}: {values}" + (
        f" {{\n{inside}}}\n" if inside or not values else "\n"
    )


def _value(value):
    if isinstance(value, array):
        return f"*{len(value)} {{\na: {','.join(map(repr, value))}\n}}"
    if isinstance(value, bytes):
        # Binary files put an object's class after its name, and text files before.
        return '"{}"'.format("::".join(reversed(value.decode(errors="replace").split("\0\1"))))
    return repr(int(value) if isinstance(value, bool) else value)


def write_old_arm(path, arm_seconds, prop_seconds):
    """FBX 6.1 at 29.97 frames a second: an arm bends its elbow, and a prop beside it turns."""
    models = [
        ("shoulder", "Limb", 0, "Scene"),
        ("elbow", "Limb", 100, "shoulder"),
        ("wrist", "Limb", 100, "elbow"),
        ("prop", "Null", 0, "Scene"),
    ]
    objects = "".join(
        f'Model: "Model::{name}", "{kind}" {{\nVersion: 232\nProperties60: {{\n'
        f'Property: "Lcl Translation", "Lcl Translation", "A+",0,{height},0\n}}\n'
        f'TypeFlags: "{"Skeleton" if kind == "Limb" else kind}"\n}}\n'
        for name, kind, height, _ in models
    )
    links = "".join(
        f'Connect: "OO", "Model::{name}", "Model::{parent}"\n' for name, _, _, parent in models
    )
    turns = _turn("elbow", arm_seconds) + _turn("prop", prop_seconds)
    path.write_text(
        "; FBX 6.1.0 project file\nFBXHeaderExtension: {\nFBXVersion: 6100\n}\n"
        f"Definitions: {{\n}}\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n"
        f'Takes: {{\nTake: "Wave" {{\nLocalTime: 0,{arm_seconds * TICKS_A_SECOND}\n{turns}}}\n}}\n'
        'Version5: {\nSettings: {\nFrameRate: "29.97"\n}\n}\n'
    )


def _turn(name, seconds):
    axes = "".join(
        f'Channel: "{axis}" {{\nDefault: 0\nKeyVer: 4005\nKeyCount: 2\n'
        f"Key: 0,0,L,{seconds * TICKS_A_SECOND},{degrees},L\n}}\n"
        for axis, degrees in zip("XYZ", (0, 0, 60), strict=True)
    )
    return (
        f'Model: "Model::{name}" {{\nChannel: "Transform" {{\nChannel: "R" {{\n{axes}}}\n}}\n}}\n'
    )
