from django.urls import path

from collection.staff import studies

app_name = "studies"
urlpatterns = [
    path("studies/<int:study>/jobs/<int:pk>/cancel/", studies.cancel_job, name="cancel-job")
]
