from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from accounts import views
from accounts.forms import SignInForm
from accounts.models import User

sign_in = auth.LoginView.as_view(
    template_name="accounts/sign_in.html",
    form_class=SignInForm,
    extra_context={"anybody": User.objects.exists},
)
change_password = auth.PasswordChangeView.as_view(
    template_name="accounts/password.html", success_url=reverse_lazy("accounts:account")
)
reset = auth.PasswordResetConfirmView.as_view(
    template_name="accounts/password.html",
    success_url=reverse_lazy("home"),
    post_reset_login=True,
    post_reset_login_backend="django.contrib.auth.backends.ModelBackend",
)

app_name = "accounts"
urlpatterns = [
    path("setup/<token>/", views.setup, name="setup"),
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("reset/<uidb64>/<token>/", reset, name="reset"),
    path("account/", views.account, name="account"),
    path("account/password/", change_password, name="password"),
    path("account/revoke-token/", views.revoke_token, name="revoke-token"),
    path("people/", views.people, name="people"),
]
