import pytest

from femin.registry import installed
from femin.testing import coupler_checks, surrogate_checks

LAYERS = ("initial", "initial_transition", "encoder", "mixing", "decoder")


def surrogate(name, **settings):
    checks = surrogate_checks(installed().load("surrogate", name), settings)
    return [pytest.param(check, id=f"{name}-{check}") for check in checks]


def coupler(name, disturbs_inputs=False, **settings):
    component = installed().load("coupler", name)
    checks = coupler_checks(component, settings, disturbs_inputs=disturbs_inputs)
    return [pytest.param(check, id="-".join([name, *settings, check.name])) for check in checks]


@pytest.mark.parametrize(
    "check",
    surrogate("lstm", units=8)
    + surrogate("gru", units=8)
    + surrogate("pgml", units=8, window=8)
    + surrogate("dvbf", latent=8, window=8, **dict.fromkeys(LAYERS, (8,))),
)
def test_surrogate(check):
    check()


@pytest.mark.parametrize(
    "check",
    coupler("force")
    + coupler("impedance")
    + coupler("plain")
    + coupler("modal")
    + coupler("rollout", disturbs_inputs=True)
    + coupler("rollout", form="published"),
)
def test_coupler(check):
    check()
