"""Search that is blind to case and accents, and the same on both databases."""

import unicodedata
from typing import Any

from django.db import models

MOST_WORDS = 10


def fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    unmarked = "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cc"))
    return unmarked.translate(_STROKED)


# Unicode gives these no decomposition.
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


class SearchField(models.TextField):
    """Named `searched`, it holds the folded text of other attributes and puts the model in the search box."""

    def __init__(self, *sources: str) -> None:
        self.sources = sources
        super().__init__(editable=False, default="")

    def deconstruct(self) -> tuple[str, str, list[Any], dict[str, Any]]:
        name, path, _, _ = super().deconstruct()
        return name, path, list(self.sources), {}

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        words = " ".join(str(getattr(model_instance, source) or "") for source in self.sources).split()
        folded = fold(" ".join(words))
        setattr(model_instance, self.attname, folded)
        return folded


def is_searchable(model: type[models.Model]) -> bool:
    return any(isinstance(field, SearchField) for field in model._meta.fields)


def search(rows: models.QuerySet[Any], terms: str) -> models.QuerySet[Any]:
    for word in terms.split()[:MOST_WORDS]:
        rows = rows.filter(searched__contains=fold(word[:100]))
    return rows
