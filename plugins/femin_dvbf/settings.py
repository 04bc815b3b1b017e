"""The `[surrogate]` table: a compact default, and the paper's two presets (appendix A)."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from femin import Settings

Width = Annotated[int, Field(ge=1, le=8192)]
Layers = Annotated[tuple[Width, ...], Field(max_length=32)]

_PUBLISHED = {
    "window": 300,
    "bound": 0.2,
    "skips": False,
    "from_start": 0.0,
    "beta": 0.0,
    "input_weight": 1.0,
}
_PRESETS: dict[str, dict[str, Any]] = {
    "compact": {},
    "paper-box-impact": _PUBLISHED
    | {
        "latent": 32,
        "systems": 128,
        "initial_rows": 7,
        "noise": 0.1,
        "initial": [256] * 5,
        "initial_transition": [64],
        "encoder": [256] * 4,
        "mixing": [64],
        "decoder": [256] * 4,
    },
    "paper-tct": _PUBLISHED
    | {
        "latent": 64,
        "systems": 16,
        "initial_rows": 9,
        "noise": 0.18,
        "initial": [128] * 3,
        "initial_transition": [128] * 2,
        "encoder": [512] * 2,
        "mixing": [256] * 3,
        "decoder": [512] * 4,
    },
}

# Rehearsal trains the filter as it runs when coupled, so what only the bound needs is left out.
REHEARSED = {
    "latent": 48,
    "systems": 2,
    "bound": 0.015,
    "initial_rows": 1,
    "initial": (32,),
    "initial_transition": (),
    "encoder": (128,),
    "mixing": (16,),
    "decoder": (96,),
    "skips": False,
    "rebuilds_inputs": False,
    "linear": True,
    "slowest": 300.0,
}
OF_THE_BOUND = {"window", "noise", "from_start", "beta", "input_weight"}

# The paper gives no number of updates; this is about 30 passes over its windows.
_LION = {"optimiser": "lion", "steps": 10_000, "batch": 256, "warmup_steps": 300, "select": "nll"}
TRAINING: dict[str, dict[str, Any]] = {
    "compact": {"steps": 10_000, "batch": 16},
    "paper-box-impact": _LION | {"learning_rate": 6.13e-5, "decay_rate": 0.64, "weight_decay": 0.4},
    "paper-tct": _LION | {"learning_rate": 2.35e-5, "decay_rate": 0.7, "weight_decay": 1.0},
}


class DVBFSettings(Settings):
    preset: Literal["compact", "paper-box-impact", "paper-tct"] = "compact"
    latent: Width = 32
    systems: Width = 4  # M
    bound: PositiveFloat = 0.2  # s
    window: int = Field(200, ge=2)  # T*, in coupling windows
    initial_rows: Width = 4  # K
    noise: NonNegativeFloat = 0.3
    initial: Layers = (96,)
    initial_transition: Layers = (64,)
    encoder: Layers = (96,)
    mixing: Layers = (32,)
    decoder: Layers = (96, 96)
    skips: bool = True
    from_start: float = Field(0.3, ge=0, le=1)
    beta: float = Field(0.5, ge=0, le=1)
    input_weight: NonNegativeFloat = 0.3
    rebuilds_inputs: bool = True  # whether the decoder has outputs for them
    linear: bool = False  # a linear term from the inputs to the mean of the targets
    slowest: float = Field(1.0, ge=1, le=1e6)  # latent states start this much slower than others

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return _PRESETS.get(str(values.get("preset")), {}) | values
