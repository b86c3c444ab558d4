import pytest

from tp_controller.blender import properties, protocols


@pytest.mark.parametrize(
    ("protocol", "group"),
    [
        (protocols.StoredCharacter, properties.TP_CONTROLLER_PG_character),
        (protocols.ClipRow, properties.TP_CONTROLLER_PG_clip),
        (protocols.SoundRow, properties.TP_CONTROLLER_PG_sound),
    ],
)
def test_a_protocol_has_the_members_of_its_registered_group(registered, protocol, group):
    typed = {name for base in protocol.__mro__ for name in vars(base).get("__annotations__", ())}
    assert typed | {"name", "rna_type"} == set(group.bl_rna.properties.keys())
