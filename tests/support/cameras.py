from tp_controller.game.cameras.mode import CameraSubject


def subject(tuning, feet, heading, is_moving=False, look_at=None, height=None):
    return CameraSubject(tuning, feet, heading, height or tuning.height, is_moving, look_at=look_at)
