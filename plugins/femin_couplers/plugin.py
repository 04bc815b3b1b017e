"""What this package adds to femin."""

from femin import hookimpl


@hookimpl
def femin_couplers() -> dict[str, str]:
    return {
        "force": "femin_couplers.force:ForceCoupler",
        "impedance": "femin_couplers.impedance:ImpedanceCoupler",
        "modal": "femin_couplers.modal:ModalCoupler",
        "plain": "femin_couplers.plain:PlainCoupler",
        "remainder": "femin_couplers.remainder:RemainderCoupler",
        "rollout": "femin_couplers.rollout:RolloutCoupler",
    }
