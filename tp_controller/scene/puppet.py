"""One character of the file while it is being played: its clips, its pose and its place."""

from collections.abc import Sequence
from contextlib import ExitStack

import bpy
import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer
from mathutils import Matrix

from ..sim.appearance import Appearance
from ..sim.character import Character
from ..sim.errors import Error
from ..sim.tuning import Tuning
from ..sim.vectors import Vec3
from .clip_list import contents_of
from .clips.studio import Poser
from .clips.tracks import CurveDigests
from .clips.transforms import as_matrix
from .display import Display
from .figure import Channel, Figure, Floats
from .footing import Placer, placer_for
from .handles import Handle
from .hierarchy import ancestors
from .placing import capsule_offset, frame_of, placement_of
from .properties import stored_on
from .set_up import Survey, surveyed
from .settings import tuning_of
from .takeover import Takeover


class Puppet:
    def __init__(
        self,
        rig: Object,
        scene: Scene,
        view_layer: ViewLayer,
        holder: Object | None = None,
        digests: CurveDigests | None = None,
    ) -> None:
        """The view layer must have been evaluated.

        `holder` is an ancestor of the rig that is to be moved in its place.
        """
        self._rig, self._name, self._holder = rig, rig.name, Handle(holder) if holder else None
        self._takeover = Takeover(scene, view_layer)
        self._hidden: ExitStack | None = None
        self._display: Display | None = None
        try:
            figure = Figure(rig)
            with surveyed(figure, scene, self._takeover, False, digests) as survey:
                self._take(figure, survey, holder)
        except BaseException:
            self.close()
            raise

    def _take(self, figure: Figure, survey: Survey, holder: Object | None) -> None:
        rig = figure.root
        self.repertoire, self.report = survey.repertoire, survey.report
        self.tuning: Tuning = tuning_of(rig)
        self.clip_list = contents_of(stored_on(rig))
        """As it was when the clips were prepared."""
        self.has_model = not figure.is_bare
        self.parent_moves = any(e.animation_data or e.constraints for e in ancestors(rig))
        self._visible = [Handle(each) for each in figure.objects if each.type == "MESH"]
        if holder is not None:
            self._takeover.hold(holder)
            to_own = np.linalg.inv(self.repertoire.stance.frame)
            self._holder_placement = as_matrix(to_own @ np.array(holder.matrix_world))
            self._to_basis = np.array(rig.matrix_basis) @ np.linalg.inv(self.repertoire.placement)
        self._placer = self._find_feet(figure, survey) if self.tuning.foot_ik else None
        self.leg_channels: list[tuple[Channel, int]] = self._placer.channels if self._placer else []
        """The channels that `place_feet` gives values for, in its order, each with its width."""
        Poser(figure, self.repertoire.still).write(0)
        self._takeover.unclaim(self.repertoire.props)
        self._display = Display(figure, self.repertoire.copies, self.leg_channels, self._takeover)

    def _find_feet(self, figure: Figure, survey: Survey) -> Placer | None:
        idle = self.repertoire.copies.get(self.repertoire.clips["idle"].source)
        if idle is None or len(self.repertoire.stance.body.feet) < 2:
            return None
        self._takeover.claim(figure, idle.rows)
        Poser(figure, self.repertoire.still | idle.rows).write(0)
        return placer_for(figure, self.repertoire, survey.evaluate)

    @property
    def rig(self) -> Object:
        """Held, as looking it up on every redraw takes longer the more objects the file has.

        That is safe because play ends before any undo or load, and deleting voids the reference.
        """
        try:
            self._name = self._rig.name
        except ReferenceError:
            raise Error(f'"{self._name}" was deleted during play. Undo brings it back.') from None
        return self._rig

    @property
    def holder(self) -> Object | None:
        return self._holder.get() if self._holder else None

    def objects(self) -> set[Object]:
        top = self.holder or self.rig
        return {top, *top.children_recursive}

    @property
    def start(self) -> tuple[Vec3, float]:
        """Where the capsule stands at first, and its heading."""
        stance = self.repertoire.stance
        x, y, z = stance.body.origin.tolist()
        dx, dy, dz = capsule_offset(self.tuning, stance.heading)
        return (x + dx, y + dy, z + dz), stance.heading

    def place_feet(self, character: Character, looks: Appearance) -> Floats | None:
        """Called once a tick. The result becomes `looks.legs`."""
        return self._placer.place(character, looks) if self._placer else None

    def show(self, looks: Appearance) -> None:
        rig = self.rig
        # Building and multiplying arrays would cost more than all the arithmetic here.
        frame = Matrix(frame_of(looks, self.tuning))
        placement = placement_of(looks, self.repertoire.copies, self.repertoire.placement)
        if (holder := self.holder) is not None:
            holder.matrix_world = frame @ self._holder_placement
            rig.matrix_basis = as_matrix(self._to_basis @ placement)
        else:
            rig.matrix_world = frame @ as_matrix(placement)
        if self._display is not None:
            self._display.show(looks, rig)

    def set_hidden(self, hidden: bool) -> None:
        """For when the camera is inside the model."""
        if hidden == (self._hidden is not None):
            return
        layer = self._takeover.view_layer
        if self._hidden is not None:
            self._hidden.close()
            self._hidden = None
            return
        self._hidden = ExitStack()
        for handle in self._visible:
            part = handle.get()
            if part is not None and part.visible_get(view_layer=layer):
                self._hidden.callback(self._unhide, handle, part.select_get(view_layer=layer))
                part.hide_set(True, view_layer=layer)

    def _unhide(self, handle: Handle, selected: bool) -> None:
        part, layer = handle.get(), self._takeover.view_layer
        if part is not None and layer is not None and part.name in layer.objects:
            part.hide_set(False, view_layer=layer)
            part.select_set(selected, view_layer=layer)

    def close(self) -> None:
        self.close_all([self])

    @staticmethod
    def close_all(puppets: Sequence["Puppet"]) -> None:
        """Each step is tried for each of them, even if one before it fails."""
        working: list[Action] = []
        with ExitStack() as steps:
            if puppets:
                steps.callback(Takeover.release_all, [each._takeover for each in puppets])
            steps.callback(bpy.data.batch_remove, working)
            for puppet in puppets:
                steps.callback(puppet.set_hidden, False)
                if puppet._display is not None:
                    steps.callback(
                        lambda display: working.extend(display.detach()), puppet._display
                    )
