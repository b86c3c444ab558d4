"""Operators whose work may take long. In the window they show progress, and Esc cancels them."""

from collections.abc import Callable
from typing import Any

from ...rig.progress import Job, Paused
from ...rig.rollback import Rollback
from ..characters import is_called_by_script
from ..state import ui_state
from ..untyped import current_context
from .base import BaseOperator

_TIMER_SECONDS = 0.05
"""Between two slices Blender gets this long to draw, and to read the keyboard."""


class SlicedWork:
    """One operator's work, a slice at a time. No input reaches the rest of Blender meanwhile."""

    def __init__(self, operator: Any) -> None:
        """A script that calls the operator gets the work done in one go."""
        is_for_person = operator.options.is_invoke and not is_called_by_script()
        self._title, self._job = operator.bl_label, Job(self._show)
        self._rollback = Rollback() if is_for_person and current_context().window else None
        self._text = ""
        self._has_rested = False

    @property
    def is_paused(self) -> bool:
        return self in ui_state().timers

    def advance(self, work: Callable[[], set[Any]]) -> set[Any]:
        """What the work returns or, if it has paused, RUNNING_MODAL."""
        if self._rollback is None:
            return work()
        context, goes_on = current_context(), False
        try:
            return self._job.run(work)
        except Paused:
            goes_on, self._has_rested = True, False
            context.workspace.status_text_set(f"{self._title}: {self._text}.  Esc cancels")
            if not self.is_paused:
                add_timer = context.window_manager.event_timer_add
                ui_state().timers[self] = add_timer(_TIMER_SECONDS, window=context.window)
            return {"RUNNING_MODAL"}
        finally:
            if not goes_on:
                ui_state().release(self)

    def handle(self, event: Any, work: Callable[[], set[Any]]) -> set[Any]:
        if event.type == "ESC" and event.value == "PRESS":
            assert self._rollback is not None
            ui_state().release(self)
            self._rollback.restore()
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        # The first timer event can come before a key that was pressed during the slice.
        is_due, self._has_rested = self._has_rested, True
        return self.advance(work) if is_due else {"RUNNING_MODAL"}

    def _show(self, text: str) -> None:
        """The pointer can show a number even while Blender draws nothing. It counts the steps."""
        self._text, manager = text, current_context().window_manager
        manager.progress_begin(0, 9999)
        manager.progress_update(len(self._job.steps) % 10000)

    def end(self) -> None:
        self._job.cleanup.close()
        if self._text:
            context = current_context()
            context.window_manager.progress_end()
            if context.workspace is not None:
                context.workspace.status_text_set(None)

    close = end


class LongOperator(BaseOperator):
    """Its `run` may be called several times, as `rig.progress` tells."""

    def execute(self, context: Any) -> set[Any]:
        ui_state().end_preview()
        self._work = SlicedWork(self)
        result = self._work.advance(lambda: BaseOperator.execute(self, context))
        if self._work.is_paused:
            context.window_manager.modal_handler_add(self)
        return result

    def modal(self, context: Any, event: Any) -> set[Any]:
        return self._work.handle(event, lambda: BaseOperator.execute(self, context))

    def cancel(self, context: Any) -> None:
        if work := getattr(self, "_work", None):  # A dialog is cancelled before any work.
            ui_state().release(work)
