"""Settings for health, dodging, attacking and opponents."""

from .declaration import LARGEST, choice, group, setting

LONGEST_COMBO = 32
_FRACTION = (0.0, 1.0)


@group
class FightTuning:
    """Health, dodges, attacks and opponents."""

    max_health: float = setting(
        100.0,
        "Health",
        "Health at the start and after a respawn",
        "NONE",
        (1, 500),
        (0.01, LARGEST),
    )
    hit_time: float = setting(0.4, "Hit Time", "How long a hit staggers, with no hit clip", "TIME")
    dodge_time: float = setting(
        0.5, "Dodge Time", "How long a dodge lasts, with no dodge clip", "TIME", (0.1, 2.0)
    )
    dodge_distance: float = setting(
        2.5,
        "Dodge Distance",
        "How far a dodge goes. Until you change it, each clip with root motion keeps its own",
        "LENGTH",
        (0.0, 8.0),
    )
    dodge_cooldown: float = setting(
        2.0, "Dodge Cooldown", "The wait after one dodge before the next", "TIME", (0.0, 5.0)
    )
    invulnerable_start: float = setting(
        0.0, "Safe From", "How far into a dodge damage stops counting", "FACTOR", limits=_FRACTION
    )
    invulnerable_end: float = setting(
        0.0,
        "Safe Until",
        "How far into a dodge damage counts again. 0 means that a dodge is never safe",
        "FACTOR",
        limits=_FRACTION,
    )
    combo_length: int = setting(
        3, "Combo Length", "How many attacks can be chained", "NONE", (1, 6), (1, LONGEST_COMBO)
    )
    attack_time: float = setting(
        0.5, "Attack Time", "How long a swing lasts, with no attack clip", "TIME", (0.1, 2.0)
    )
    attack_end: float = setting(
        0.95,
        "Attack End",
        "How far into a swing control comes back, if no other is chained",
        "FACTOR",
        limits=_FRACTION,
    )
    attack_movement: float = setting(
        1 / 3,
        "Attack Movement",
        "The share of its speed that the character keeps while attacking with the whole body",
        "FACTOR",
        limits=_FRACTION,
    )
    upper_body_attacks: bool = setting(
        False, "Upper-Body Attacks", "Attack with the arms and chest while the legs keep running"
    )
    upper_body_bone: str = setting(
        "",
        "Upper Body From",
        "The upper body is this bone and all below it in the hierarchy. Leave empty to use "
        "everything above the hips",
    )
    upper_body_collection: str = setting(
        "", "Upper Body Bones", "Use exactly the bones of this bone collection as the upper body"
    )
    lock_on_range: float = setting(
        12.0,
        "Lock-On Range",
        "Strafing locks on to an opponent in view within this distance. 0 never locks on",
        "LENGTH",
        (0.0, 40.0),
    )
    opponent: str = choice(
        "Opponent",
        "What this character does while another one is played",
        none=("None", "Stay as it is, like the rest of the scene"),
        stand=("Stand", "Stand and take hits, as a training dummy"),
        follow=("Follow", "Follow the player, and never attack"),
        chase=("Chase and Attack", "Run at the player and attack"),
    )
    sight_range: float = setting(
        10.0,
        "Sight Range",
        "An opponent notices the player within this distance",
        "LENGTH",
        (0.0, 50.0),
    )
    attack_pause: float = setting(
        1.2, "Attack Pause", "About how long an opponent waits between combos", "TIME", (0.0, 5.0)
    )
    revive_time: float = setting(
        4.0,
        "Revive Time",
        "A beaten opponent starts again after this long. 0 leaves it lying",
        "TIME",
        (0.0, 20.0),
    )
