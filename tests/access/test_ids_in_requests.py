"""Someone who may use a route names, in its body or query, a row of a case that they may not read."""

import re

from django import forms

from apps.cases.models import CaseContent
from apps.portal.parts import Action, Endpoint, parts
from apps.writers.models import code_of
from tests.access.routes import EXPECTED, address, row_for, send
from tests.access.who import THE_CASE

QUANTITIES = (
    "days page x y width height position revision version round top harmonics angles pixels most_writers "
    "reference_loops questioned_loops clusters depth outline measurements level column row place"
)
"""Bare numbers and JSON that name no row. Any other has to be tried in `tries`."""
NOT_IDS = {("writer-validate", "questioned"), ("report-comment", "about")}
MISSING = 987_654


def tries(world):
    """For each field that takes a bare id: a hidden row's id, and the request that would name it."""
    writer, sample = world.private.pk, world.private.samples.first().pk
    analysis = world.other.analyses.first().pk
    own = world.rows["sample"].pk
    questioned = {"questioned_writer": world.rows["writer"].pk, "reason": "Why"}
    findings = (analysis, lambda pk: {"findings": [f"analysis-{pk}"]})
    return {
        ("comparisonchart-picture", "sample"): (sample, lambda pk: {"sample": pk}),
        ("comparisonchart-overlay", "known"): (sample, lambda pk: {"known": pk, "questioned": own}),
        ("comparisonchart-overlay", "questioned"): (sample, lambda pk: {"known": own, "questioned": pk}),
        ("case-likelihood-ratio", "known_writer"): (writer, lambda pk: {"known_writer": pk, **questioned}),
        ("writer-compare", "code"): (writer, lambda pk: {"code": code_of(pk), "reason": "Why"}),
        ("writer-identify", "codes"): (writer, lambda pk: {"codes": code_of(pk), "reason": "Why"}),
        ("writer-reference-collection", "codes"): (writer, lambda pk: {"codes": pk, "reason": "Why"}),
        ("case-draft-report", "findings"): findings,
        ("examinationrequest-draft-report", "findings"): findings,
        ("report-choose-contents", "findings"): findings,
        ("disclosure-approve", "withheld"): (analysis, lambda pk: {"withheld": [f"analyses.analysis:{pk}"]}),
        ("entry-export", "person"): (world.other.people.first().pk, lambda pk: {"person": pk}),
    }


def users_of(world, endpoint):
    return sorted(EXPECTED[endpoint.name] & THE_CASE)


def test_no_form_offers_or_takes_a_row_of_another_case(linked):
    hidden = set()
    for endpoint in parts(Endpoint):
        row = None if endpoint.roles is not None else row_for(linked, endpoint.name)
        for person in users_of(linked, endpoint):
            user = getattr(linked, person)
            for name, field in endpoint.form(user=user, row=row).fields.items():
                if isinstance(field, forms.ModelChoiceField) and issubclass(
                    field.queryset.model, CaseContent
                ):
                    theirs = field.queryset.model.objects.filter(
                        **{field.queryset.model.case_path: linked.other}
                    )
                    hidden.update(theirs)
                    assert not field.queryset.filter(pk__in=theirs).exists(), f"{endpoint.name}: {name}"
                elif isinstance(field, forms.ModelChoiceField):
                    assert all(choice.permits(user) for choice in field.queryset), f"{endpoint.name}: {name}"
    assert len({type(row) for row in hidden}) >= 6


def test_a_bare_id_of_a_hidden_row_is_answered_like_one_of_no_row(linked):
    endpoints, tried = {endpoint.name: endpoint for endpoint in parts(Endpoint)}, tries(linked)
    for endpoint in endpoints.values():
        bare = re.findall(r"<int:(\w+)>", endpoint.slug) + [
            name
            for name, field in (endpoint.form.borrowed_fields() | endpoint.form.base_fields).items()
            if type(field) in (forms.IntegerField, forms.JSONField)
            or (type(field) in (forms.ChoiceField, forms.MultipleChoiceField) and not field.choices)
        ]
        for name in set(bare) - set(QUANTITIES.split()):
            assert (endpoint.name, name) in {*tried, *NOT_IDS}, "Try it, or say that it names no row."

    for (name, _), (hidden, request) in tried.items():
        method = "post" if isinstance(endpoints[name], Action) else "get"
        client = linked.clients[users_of(linked, endpoints[name])[0]]["api"]
        answers = [
            send(client, method, address(linked, f"api:{name}"), request(pk)) for pk in (hidden, MISSING)
        ]
        found, missing = ((answer.status_code, re.sub(rb"\d+", b"#", said)) for answer, said in answers)
        assert found == missing, name
        assert found[0] in (400, 404) or found[1].count(b"\n") == 1, name  # Refused, or a table with no row.
