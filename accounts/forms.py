from django.contrib.auth.forms import BaseUserCreationForm

from accounts.models import User


class AccountForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]
