"""Forgotten passwords, with no mail server: the site's owner hands over a one-time link."""

from django.contrib.auth.tokens import default_token_generator
from django.utils.http import urlsafe_base64_encode

from accounts.models import User


def reset_arguments(user: User) -> list[str]:
    """The arguments of the user's `accounts:reset` link, good for one use within three days."""
    return [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
