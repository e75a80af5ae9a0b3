from typing import Any

from django.core.management.base import BaseCommand, CommandError

from apps.writers.models import Sample
from apps.writers.services import collection
from intaglio.errors import BadInput

BATCH = 1000


class Command(BaseCommand):
    help = "Describe handwriting samples again from their crops, after a release that changes their features."

    def handle(self, *args: Any, **options: Any) -> None:
        rows = Sample.objects.filter(kind=Sample.Kind.CHARACTER).values_list("pk", "features")
        outdated = collection.outdated(rows.iterator())
        try:
            for start in range(0, len(outdated), BATCH):
                collection.describe_again(outdated[start : start + BATCH])
        except BadInput as error:
            raise CommandError(error) from error
        self.stdout.write(f"Samples described again: {len(outdated)}.")
