"""The states, buttons and clip roles of one character: ours, the scripts' and its clip list's."""

from ..anim.roles import EXTRAS, ROLES, UPPER, Role, attack_role, is_attack
from ..blender.protocols import ClipRow, StoredCharacter
from ..game.registry import registered_states, scripted_buttons
from ..game.state_machine import State
from ..game.states import BUILT_IN, BUTTONS
from ..game.states.extra import extra_state


def _extra_rows(stored: StoredCharacter) -> list[ClipRow]:
    return [row for row in stored.clips if row.name in EXTRAS and row.action is not None]


def states_for(stored: StoredCharacter) -> list[type[State]]:
    extras = [extra_state(row.name, row.trigger, row.upper_body) for row in _extra_rows(stored)]
    return [*BUILT_IN, *extras, *registered_states()]


def buttons_for(stored: StoredCharacter) -> set[str]:
    return {*BUTTONS, *scripted_buttons(), *(row.name for row in _extra_rows(stored))}


def roles_for(stored: StoredCharacter) -> dict[str, Role]:
    roles = dict(ROLES)
    for stage in range(1, stored.combo_length + 1):
        roles.setdefault(attack_role(stage), ROLES["attack"])
    for state in registered_states():
        for role in state.roles:
            roles.setdefault(role, Role("move"))
    for row in _extra_rows(stored):
        roles[row.name] = Role("extra", loop=row.trigger != "ONCE")
    return roles


def upper_roles_for(stored: StoredCharacter) -> set[str]:
    """The roles that need a second in-place clip, of the upper body alone."""
    roles = {row.name for row in _extra_rows(stored) if row.upper_body}
    roles.update(role for each in registered_states() if each.layer == UPPER for role in each.roles)
    return roles | {
        role for role in roles_for(stored) if is_attack(role) and stored.upper_body_attacks
    }
