"""Keeps what the virtual cameras see after each step, and saves it as a video."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from sim.bench import Bench
from sim.camera import write_video
from vision.cameras.images import Image

FRAMES_PER_SECOND = 10
LONGEST_STILL_SECONDS = 1.0


class Film:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._scenes = [(0.0, bench.scene())]
        bench.mechanism.watchers.append(self._watch)

    def save(self, path: Path) -> None:
        write_video(path, self._frames(), FRAMES_PER_SECOND)

    def _watch(self, seconds: float) -> None:
        if self._bench.mechanism.step_count == len(self._scenes):
            self._scenes.append((seconds, self._bench.scene()))

    def _frames(self) -> Iterator[dict[str, Image]]:
        """In the board's time, except that every step gets a frame and pauses are cut short."""
        last_seconds, last_scene = self._scenes[-1]
        for (start, scene), (end, _) in pairwise([*self._scenes, (last_seconds + LONGEST_STILL_SECONDS, last_scene)]):
            for _ in range(max(1, round(min(end - start, LONGEST_STILL_SECONDS) * FRAMES_PER_SECOND))):
                yield {name: camera.render(scene) for name, camera in self._bench.cameras.items()}
