"""A training in progress, in one file, so that an interrupted one goes on where it was."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..interfaces.surrogate import Surrogate
from ..learning.trained import Validation
from ..learning.trainer import Learner
from .formats import check_header, header, reading
from .trees import filled, named_arrays, read_arrays, write_arrays


class Checkpoint(NamedTuple):
    learner: Learner
    best: Surrogate
    validations: list[Validation]
    seconds: float
    extra: list[dict[str, float]] | None  # the designs added, once they are chosen


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    facts = {name: getattr(checkpoint, name) for name in ("validations", "seconds", "extra")}
    description = np.array(json.dumps(header("femin checkpoint") | facts))
    write_arrays(path, named_arrays(checkpoint[:2]) | {"description": description})


def read_checkpoint(path: Path, fresh: Checkpoint) -> Checkpoint:
    with reading(path):
        arrays = read_arrays(path)
        facts = json.loads(str(arrays["description"]))
        check_header(facts, "femin checkpoint", path)
        validations = [Validation(*validation) for validation in facts["validations"]]
        learner, best = filled(fresh[:2], arrays)
        return Checkpoint(learner, best, validations, facts["seconds"], facts.get("extra"))
