"""What the methods read, worked out once for each sample and kept in blocks."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from analysis.methods import measurements, papers
from analysis.methods.arrays import Array, Floats, Ints
from analysis.methods.motion import Motion, habit_signals, rhythm_signals, shape_signals
from analysis.methods.options import Options
from analysis.methods.records import device_of
from ink.sample import Sample


class Store(Protocol):
    """Where a run keeps its working data: a dict, or files that every worker can reach."""

    def __getitem__(self, name: str, /) -> Any: ...

    def __setitem__(self, name: str, value: Any, /) -> None: ...


def _for_writer(motion: Motion) -> Floats:
    habits = measurements.habits(motion, motion.in_space())
    return np.concatenate([habits, habit_signals(motion.in_time()).ravel()], dtype=np.float32)


def _for_text(motion: Motion) -> Floats:
    shapes = measurements.shapes(motion, motion.in_space())
    return np.concatenate([shapes, shape_signals(motion.in_time()).ravel()], dtype=np.float32)


def _for_verify(motion: Motion) -> tuple[Floats, Floats]:
    return measurements.habits(motion, motion.in_space()), rhythm_signals(motion).astype(np.float32)


def _measurements(motion: Motion, task: str) -> Floats:
    describe = measurements.shapes if task == "text" else measurements.habits
    return describe(motion, motion.in_space())


INPUTS: dict[str, Callable[[Sample, Options], Any]] = {
    "ink": lambda sample, _: sample.ink,
    "levelled": lambda sample, _: papers.ahwdb_points(sample.ink),
    "resampled": lambda sample, options: papers.dad_points(sample.ink, options.length).ravel(),
    "device": lambda sample, _: np.array(device_of(sample).vector()),
    "measurements": lambda sample, options: _measurements(Motion.of(sample.ink), options.task),
    "mashq-writer": lambda sample, _: _for_writer(Motion.of(sample.ink)),
    "mashq-text": lambda sample, _: _for_text(Motion.of(sample.ink)),
    "mashq-verify": lambda sample, _: _for_verify(Motion.of(sample.ink)),
}
_RAGGED = {"ink", "levelled", "mashq-verify"}


def load(store: Store, name: str, rows: Ints) -> Array:
    """The input `name` of these rows: a matrix, or an array of objects if their sizes differ."""
    starts = store["starts"]
    blocks = starts.searchsorted(rows, "right") - 1
    loaded = {block: store[f"{name}-{block}"] for block in np.unique(blocks).tolist()}
    places = zip(blocks.tolist(), (rows - starts[blocks]).tolist(), strict=True)
    items = [loaded[block][offset] for block, offset in places]
    return np.fromiter(items, object, len(items)) if name in _RAGGED else np.array(items)
