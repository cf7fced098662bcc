from importlib import import_module

from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "analysis.evaluation"

    def ready(self) -> None:
        import_module("analysis.evaluation.runs")  # It receives withdrawals.
