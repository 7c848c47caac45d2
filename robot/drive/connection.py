"""A board that has been told its pins, and the queue of moves on it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from robot.drive.commands import BoardMove, Motors
from robot.link.errors import DriveError, HomingError, StoppedError
from robot.link.handshake import begin_session
from robot.link.protocol import COUNTER_RANGE, LONGEST_MS, REFUSALS, State
from robot.link.session import Session
from robot.link.wire import Wire

STOP_SECONDS = 1.0


@dataclass
class Progress:
    """How far a list of moves got, as far as the host knows."""

    session: int
    first: int  # the board's count of finished moves before them
    sent: int = 0
    done: int = 0

    def count(self, board_done: int) -> int:
        return (board_done - self.first) % COUNTER_RANGE


class Connection:
    def __init__(
        self,
        wire: Wire,
        motors: Motors,
        on_report: Callable[[State, State], None],
        on_failure: Callable[[DriveError], None],
    ) -> None:
        self._motors = motors
        try:
            identity = begin_session(wire, motors.machine.board.type)
        except BaseException:
            wire.close()
            raise
        self.session = Session(wire, identity, on_report, on_failure)
        try:
            for text in (*motors.setup(), "READY"):
                self.command(text)
        except BaseException:
            self.session.close()
            raise

    def command(self, text: str) -> None:
        state = self.session.command(text)
        if state.result == "state":
            self.raise_if_halted()
        if state.result != "ok":
            reason = REFUSALS.get(state.result, state.result)
            raise DriveError(f'The board refused "{text}": {reason}. Check the config with `robotd doctor`.')

    def resume(self) -> None:
        """Ends a halt. A stop that is still on its way is waited for, so that it cannot hit a later move."""
        if self.session.stopping:
            self.session.wait(lambda state: state.halted, STOP_SECONDS)
            self.session.stopping = False
        self.command("READY")
        self.raise_if_halted()

    def switches(self) -> dict[str, bool]:
        closed, steppers = self.session.state.switches, self._motors.steppers
        return {name: bool(closed >> n & 1) for n, (name, stepper) in enumerate(steppers.items()) if stepper.switch}

    def new_progress(self) -> Progress:
        return Progress(self.session.identity.session, self.session.state.done)

    def perform(self, move: BoardMove) -> None:
        self.stream([move], self.new_progress(), None)

    def stream(self, moves: Sequence[BoardMove], progress: Progress, on_done: Callable[[int], None] | None) -> None:
        """Keeps the board's queue full until all the moves are done. Whatever goes wrong, the machine is halted."""
        try:
            while progress.done < len(moves):
                self._send_or_wait(moves, progress)
                while progress.done < progress.count(self.session.state.done):
                    progress.done += 1
                    if on_done:
                        on_done(progress.done - 1)
        except BaseException:
            self.halt()
            progress.done = progress.count(self.session.state.done)
            raise

    def halt(self) -> None:
        """Stops the machine, and waits until the board confirms it or is found to be gone."""
        self.session.stop()
        with suppress(DriveError):
            self.session.wait(lambda state: state.halted, STOP_SECONDS)

    def raise_if_halted(self) -> None:
        mode = self.session.state.mode
        if mode == "button":
            raise StoppedError("The stop button was pressed. Release it; the next job homes the machine first.")
        if mode == "stop" or self.session.stopping:
            raise StoppedError("The machine was told to halt. The next job homes the machine first.")
        if mode == "homing":
            raise HomingError("A homing switch did not answer in time.")
        if self.session.state.halted:
            raise DriveError(
                "The board stopped the machine, because it heard nothing from this computer for most of a second. "
                "Check the USB cable, and close programs that overload the computer."
            )

    def _send_or_wait(self, moves: Sequence[BoardMove], progress: Progress) -> None:
        self.raise_if_halted()
        wanted = moves[progress.done : progress.sent + 1]
        if progress.sent < len(moves) and sum(move.slots for move in wanted) <= self.session.identity.queue_slots:
            progress.sent += 1
            self.command(moves[progress.sent - 1].text)
        elif not self.session.wait(
            lambda state: state.halted or progress.count(state.done) > progress.done, 3 * LONGEST_MS / 1000
        ):
            raise DriveError("The board never finished a move. Reset it, and run `robotd flash` if that happens again.")
