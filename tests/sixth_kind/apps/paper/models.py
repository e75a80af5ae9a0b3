from django.db import models

from apps.analyses.models import Analysis
from apps.cases.models import Exhibit, LaboratoryContent
from apps.portal.search import SearchField


class Sheet(LaboratoryContent):
    case_path, exhibit_path = "exhibit__case", "exhibit"

    exhibit = models.ForeignKey(Exhibit, models.CASCADE, related_name="+")
    watermark = models.CharField(max_length=80)
    analysis = models.OneToOneField(Analysis, models.CASCADE, null=True, related_name="+")
    searched = SearchField("watermark")

    def __str__(self):
        return self.watermark
