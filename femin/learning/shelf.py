"""Runs of one shape in a file, so that there may be more of them than memory holds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, Generic, TypeVar

import equinox as eqx
import jax
import numpy as np

from ..errors import InputError

T = TypeVar("T")


class Shelf(Generic[T]):
    """Adds `runs`, which are pytrees, to the end of `file`. Other leaves than arrays are shared.

    The file is read, not mapped: mapped pages count against a job's memory until they are evicted.
    """

    def __init__(self, file: IO[bytes], runs: Iterable[T]) -> None:
        self._file = file
        self._offsets: list[int] = []
        self.extend(runs)

    def extend(self, runs: Iterable[T]) -> None:
        for run in runs:
            arrays, rest = eqx.partition(run, eqx.is_array)
            leaves, structure = jax.tree.flatten(arrays)
            shapes = [(leaf.shape, leaf.dtype) for leaf in leaves]
            if not self._offsets:
                self._rest, self._structure, self._shapes = rest, structure, shapes
                self.run_bytes: int = sum(leaf.nbytes for leaf in leaves)
            if (structure, shapes) != (self._structure, self._shapes):
                raise InputError(
                    "The designs of this study differ in size or structure, which this coupler "
                    "cannot train across. Narrow the ranges in [design]."
                )
            self._offsets.append(self._file.seek(0, 2))
            for leaf in leaves:
                np.save(self._file, leaf, allow_pickle=False)

    def __len__(self) -> int:
        return len(self._offsets)

    def __iter__(self) -> Iterator[T]:
        return (self._tree(self._read(index)) for index in range(len(self)))

    def stacked(self, indices: Sequence[int]) -> T:
        """Those runs, along a new first axis."""
        stacks = [np.empty((len(indices), *shape), dtype) for shape, dtype in self._shapes]
        for row, index in enumerate(indices):
            for stack, leaf in zip(stacks, self._read(index), strict=True):
                stack[row] = leaf
        return self._tree(stacks)

    def _read(self, index: int) -> list[np.ndarray]:
        self._file.seek(self._offsets[index])
        return [np.load(self._file, allow_pickle=False) for _ in self._shapes]

    def _tree(self, leaves: list[np.ndarray]) -> Any:
        return eqx.combine(jax.tree.unflatten(self._structure, leaves), self._rest)
