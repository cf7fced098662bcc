from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext

from ink import language


class MashqConfig(AppConfig):
    name = "mashq"

    def ready(self) -> None:
        language.install(gettext)
        for module in ("tombstones", "automatic"):  # Each connects a receiver.
            import_module(f"mashq.backup.{module}")
