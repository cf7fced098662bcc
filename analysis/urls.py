from django.shortcuts import render
from django.urls import path

from collection.access import for_researchers

overview = for_researchers(lambda request, study: render(request, "study.html", {"study": study}))
app_name = "analysis"
urlpatterns = [path("", overview, name="overview")]
