"""Space-filling designs, split so that no design serves two purposes."""

import numpy as np

from .study import Study
from .tables import SPLITS, Split

_SWEEP, _AUDIT, _EXTRA = range(len(SPLITS), len(SPLITS) + 3)  # random streams beside the splits'


def designs(study: Study, split: Split) -> list[dict[str, float]]:
    """The first points of a scrambled Sobol sequence of the split's own.

    Asking for more designs therefore keeps the earlier ones, and leaves the other splits alone.
    """
    wanted: int = getattr(study.data, split)
    if study.data.train_until:
        return [study.nominal] * wanted
    return _sampled(study, SPLITS.index(split), wanted)


def sweep_designs(study: Study, wanted: int) -> list[dict[str, float]]:
    return _sampled(study, _SWEEP, wanted)


def extra_candidates(study: Study, wanted: int) -> list[dict[str, float]]:
    return _sampled(study, _EXTRA, wanted)


def audit_order(study: Study, count: int) -> list[int]:
    """A random order that adding designs does not change among the earlier ones."""
    return np.argsort(np.random.default_rng([study.data.seed, _AUDIT]).random(count)).tolist()


def _sampled(study: Study, stream: int, wanted: int) -> list[dict[str, float]]:
    from scipy.stats import qmc  # a third of a second that `simulate` need not spend

    rng = np.random.default_rng([study.data.seed, stream])
    unit = qmc.Sobol(len(study.ranges), rng=rng).random_base2(wanted.bit_length())[:wanted]
    low, high = np.transpose(list(study.ranges.values()))
    return [
        study.fixed | dict(zip(study.ranges, point, strict=True))
        for point in (low + unit * (high - low)).tolist()
    ]


def label(design: dict[str, float], digits: int = 6) -> str:
    return ", ".join(f"{name} = {value:.{digits}g}" for name, value in design.items()) or "nominal"
