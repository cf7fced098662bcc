"""The API for imports, exports and statistics."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, Http404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, parsers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.views import signed_in
from analysis.datasets import downloads, exporting, figures, selection, uploads
from analysis.datasets.models import Export, Import
from analysis.datasets.serializers import (
    ExportSerializer,
    ForecastSerializer,
    ImportOptionsSerializer,
    ImportSerializer,
    StatisticsSerializer,
)
from collection.access import StudyAPI

_ZIP, _CSV = ({(200, kind): OpenApiTypes.BINARY} for kind in ("application/zip", "text/csv"))


class SendsFile(StudyAPI):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client may ask for the file's own type, and still get errors as JSON."""
        return super().perform_content_negotiation(request, force=True)


class Imports(StudyAPI, generics.GenericAPIView[Import]):
    queryset = Import.objects.none()
    serializer_class = ImportSerializer

    def get_queryset(self) -> QuerySet[Import]:
        return self.study.imports.select_related("job").defer("preview").order_by("-pk")


class ImportList(Imports, generics.ListCreateAPIView[Import]):
    """A new import runs as a job. Its `report` says what was added."""

    parser_classes = [parsers.MultiPartParser]
    filterset_fields = ["name"]

    def perform_create(self, serializer: Any) -> None:
        options = dict(serializer.validated_data)
        options["confirmed"] = not options.pop("preview")
        serializer.instance = uploads.start(self.study, signed_in(self.request), **options)


class ImportDetail(Imports, generics.RetrieveDestroyAPIView[Import]):
    """Deleting discards the uploaded file. Samples that were imported stay."""

    def perform_destroy(self, instance: Import) -> None:
        uploads.discard(instance)


class ImportConfirm(Imports):
    @extend_schema(request=ImportOptionsSerializer)
    def post(self, request: Request, **kwargs: int) -> Response:
        """Import a file that was sent with `preview`."""
        options = ImportOptionsSerializer(data=request.data, partial=True)
        options.is_valid(raise_exception=True)
        row = uploads.confirm(self.get_object(), **options.validated_data)
        return Response(self.get_serializer(row).data)


class Exports(StudyAPI, generics.GenericAPIView[Export]):
    queryset = Export.objects.none()
    serializer_class = ExportSerializer

    def get_queryset(self) -> QuerySet[Export]:
        return self.study.exports.select_related("job").defer("members", "removed").order_by("-pk")


class ExportList(Exports, generics.ListCreateAPIView[Export]):
    """A new release is built by a job. Its zip is then at `download`."""

    filterset_fields = ["name", "format", "public"]

    def perform_create(self, serializer: Any) -> None:
        export = Export(study=self.study, **serializer.validated_data)
        serializer.instance = exporting.start(export, signed_in(self.request))


class ExportForecast(Exports):
    @extend_schema(responses=ForecastSerializer)
    def post(self, request: Request, **kwargs: int) -> Response:
        """What an export with these options would take and leave out. Nothing is made."""
        options = self.get_serializer(data=request.data)
        options.is_valid(raise_exception=True)
        foreseen = selection.forecast(Export(study=self.study, **options.validated_data))
        return Response(ForecastSerializer(foreseen).data)


class ExportDetail(Exports, generics.RetrieveDestroyAPIView[Export]):
    def perform_destroy(self, instance: Export) -> None:
        exporting.delete(instance)


class ExportFile(SendsFile, Exports):
    @extend_schema(responses=_ZIP)
    def get(self, request: Request, **kwargs: int) -> FileResponse:
        return downloads.release(self.get_object(), signed_in(request))


class ExportRemoved(SendsFile, Exports):
    @extend_schema(responses=_CSV)
    def get(self, request: Request, **kwargs: int) -> FileResponse:
        """The samples that withdrawals have taken out of this release."""
        return downloads.removed(self.get_object())


class ExportRebuild(Exports):
    @extend_schema(request=None)
    def post(self, request: Request, **kwargs: int) -> Response:
        """Build the next version after a withdrawal, or try a failed build again."""
        export = exporting.next_version(self.get_object(), signed_in(request))
        return Response(self.get_serializer(export).data)


class Statistics(StudyAPI):
    @extend_schema(responses=StatisticsSerializer)
    def get(self, request: Request, **kwargs: int) -> Response:
        """Counts and habits. In a large study, asking starts the job that counts them."""
        row, stale = figures.current(self.study, recount=True)
        found = {"values": row.values, "stale": stale, "job": row.job}
        return Response(StatisticsSerializer(found).data)


class StatisticsTable(SendsFile):
    @extend_schema(
        responses=_CSV, parameters=[OpenApiParameter("name", str, "path", enum=figures.TABLES)]
    )
    def get(self, request: Request, name: str, **kwargs: int) -> FileResponse:
        if name not in figures.TABLES:
            raise Http404
        return downloads.statistics(self.study, name)


urlpatterns = [
    path("imports/", ImportList.as_view(), name="imports"),
    path("imports/<int:pk>/", ImportDetail.as_view(), name="import"),
    path("imports/<int:pk>/confirm/", ImportConfirm.as_view(), name="import-confirm"),
    path("exports/", ExportList.as_view(), name="exports"),
    path("exports/forecast/", ExportForecast.as_view(), name="export-forecast"),
    path("exports/<int:pk>/", ExportDetail.as_view(), name="export"),
    path("exports/<int:pk>/file/", ExportFile.as_view(), name="export-file"),
    path("exports/<int:pk>/removed.csv", ExportRemoved.as_view(), name="export-removed"),
    path("exports/<int:pk>/rebuild/", ExportRebuild.as_view(), name="export-rebuild"),
    path("statistics/", Statistics.as_view(), name="statistics"),
    path("statistics/<slug:name>.csv", StatisticsTable.as_view(), name="statistics-table"),
]
