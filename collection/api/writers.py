"""A study's writers."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.links import link
from accounts.views import signed_in
from collection.access import EDITABLE, StudyAPI
from collection.models import Writer
from collection.withdrawal import withdraw
from collection.writers import enrol


class WriterSerializer(serializers.ModelSerializer[Writer]):
    profile = serializers.SerializerMethodField()

    class Meta:
        model = Writer
        read_only_fields = ["number", "imported_as", "completion_code", "devices", "created"]
        fields = [*read_only_fields, "profile", "excluded"]

    def get_profile(self, writer: Writer) -> dict[str, Any]:
        return writer.profile.answers() if hasattr(writer, "profile") else {}

    def update(self, instance: Writer, validated_data: dict[str, Any]) -> Writer:
        vars(instance).update(validated_data)
        instance.save(update_fields=list(validated_data))  # Never undo a withdrawal in flight.
        return instance


class InvitedWriter(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    link = serializers.CharField()


class Writers(StudyAPI, generics.GenericAPIView[Writer]):
    queryset = Writer.objects.none()
    serializer_class = WriterSerializer
    lookup_field = "number"

    def get_queryset(self) -> QuerySet[Writer]:
        writers = self.study.writers.order_by("number")
        return writers.select_related("profile").prefetch_related("sittings")


class WriterList(Writers, generics.ListAPIView[Writer]):
    filterset_fields = ["excluded", "imported_as"]

    @extend_schema(request=None, responses={201: InvitedWriter})
    def post(self, request: Request, **kwargs: int) -> Response:
        """Invite a new writer. Their personal link is given only this once."""
        writer, token = enrol(self.study)
        invited = {"number": writer.number, "link": link(request, "volunteer:write", token)}
        return Response(invited, status.HTTP_201_CREATED)


class WriterDetail(Writers, generics.RetrieveUpdateDestroyAPIView[Writer]):
    """Deleting a writer withdraws them, which erases their data for good."""

    http_method_names = [*EDITABLE, "delete"]

    def perform_destroy(self, instance: Writer) -> None:
        withdraw(instance, signed_in(self.request))
