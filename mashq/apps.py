from django.apps import AppConfig
from django.utils.translation import gettext

from ink import language


class MashqConfig(AppConfig):
    name = "mashq"

    def ready(self) -> None:
        language.install(gettext)
