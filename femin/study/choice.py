"""A plugin's class, chosen by name, with its validated settings."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from ..interfaces.component import Component, Settings
from ..registry import installed

C = TypeVar("C", bound=Component)


@dataclass(frozen=True)
class Choice(Generic[C]):
    name: str
    component: type[C]
    settings: Settings

    def with_defaults(self, defaults: dict[str, Any]) -> "Choice[C]":
        """For those of the keys that the settings have, and that nothing has set."""
        schema = type(self.settings)
        unset = (defaults.keys() & schema.model_fields.keys()) - self.settings.model_fields_set
        settings = self.settings.model_copy(update={key: defaults[key] for key in unset})
        return replace(self, settings=settings)

    def record(self) -> dict[str, Any]:
        """Every setting is written out, so a later change of defaults cannot alter the meaning."""
        settings = self.settings.model_dump(mode="json")
        return {"name": self.name, "revision": self.component.revision, "settings": settings}


def recorded_choice(kind: str, record: dict[str, Any]) -> Choice[Any]:
    record = installed().load(kind, record["name"]).migrated(record)
    component = installed().load(kind, record["name"])
    return Choice(record["name"], component, component.Settings.model_validate(record["settings"]))
