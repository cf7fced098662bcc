from importlib import import_module

from django.apps import AppConfig


class DatasetsConfig(AppConfig):
    name = "analysis.datasets"

    def ready(self) -> None:
        import_module("analysis.datasets.erasure")  # Connects its receiver.
