"""The optimiser that a `[training]` table describes."""

from collections.abc import Callable

import optax

from ..study.tables import Training
from .soap import soap

_RULES: dict[str, Callable[..., optax.GradientTransformation]] = {
    "adamw": optax.adamw,
    "lion": optax.lion,
    "adamax": optax.adamaxw,
    "soap": soap,
}


def optimiser(training: Training) -> optax.GradientTransformation:
    peak, warmup = training.learning_rate, min(training.warmup_steps, training.steps - 1)
    if training.decay_rate is None:
        schedule = optax.warmup_cosine_decay_schedule(0.0, peak, warmup, training.steps)
    else:  # eq. 38 of Thel et al.
        schedule = optax.warmup_exponential_decay_schedule(
            0.0, peak, warmup, training.decay_steps, training.decay_rate
        )
    rule = _RULES[training.optimiser]
    moments = {"b2": training.second_moment} if training.second_moment else {}
    clipped = optax.chain(
        optax.clip_by_global_norm(training.clip),
        rule(schedule, weight_decay=training.weight_decay, **moments),
    )
    # A batch whose gradient overflows is skipped; `Trainer` stops if that becomes the rule.
    return optax.apply_if_finite(clipped, max_consecutive_errors=2**30)
