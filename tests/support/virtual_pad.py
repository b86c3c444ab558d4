"""A real SDL controller with no hardware. It also runs inside the window tests' Blender."""

import ctypes

import sdl2


class VirtualPad:
    def __init__(self, name="Virtual Pad", vendor=0, product=0):
        self.rumbles = []
        # The description holds bare pointers, so what they point to is kept alive here.
        self._name = name.encode()
        self._rumble = dict(sdl2.SDL_VirtualJoystickDesc._fields_)["Rumble"](self._note_rumble)
        description = sdl2.SDL_VirtualJoystickDesc(
            version=1,
            type=sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER,
            naxes=6,
            nbuttons=15,
            vendor_id=vendor,
            product_id=product,
            name=self._name,
            Rumble=self._rumble,
        )
        assert sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER) == 0
        index = sdl2.SDL_JoystickAttachVirtualEx(ctypes.byref(description))
        assert index >= 0, sdl2.SDL_GetError()
        self._joystick = sdl2.SDL_JoystickOpen(index)
        self.set(lefttrigger=0, righttrigger=0)

    def _note_rumble(self, _data, low, high):
        self.rumbles.append(low / 0xFFFF)
        return 0

    def set(self, **values):
        """Buttons are 0 or 1, triggers 0 to 1 and sticks -1 to 1, by SDL's names."""
        for name, value in values.items():
            axis = sdl2.SDL_GameControllerGetAxisFromString(name.encode())
            if axis >= 0:
                value = value * 2 - 1 if name.endswith("trigger") else value
                sdl2.SDL_JoystickSetVirtualAxis(self._joystick, axis, round(value * 32767))
            else:
                button = sdl2.SDL_GameControllerGetButtonFromString(name.encode())
                sdl2.SDL_JoystickSetVirtualButton(self._joystick, button, value)
        sdl2.SDL_JoystickUpdate()

    def tap(self, button):
        self.set(**{button: 1})
        self.set(**{button: 0})

    def unplug(self):
        if self._joystick:
            identity = sdl2.SDL_JoystickInstanceID(self._joystick)
            sdl2.SDL_JoystickClose(self._joystick)
            for index in reversed(range(sdl2.SDL_NumJoysticks())):
                if sdl2.SDL_JoystickGetDeviceInstanceID(index) == identity:
                    sdl2.SDL_JoystickDetachVirtual(index)
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)
            self._joystick = None
