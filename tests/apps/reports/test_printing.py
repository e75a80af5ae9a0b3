import hashlib
import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pypdfium2
import pytest
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko_certvalidator import ValidationContext

from apps.analyses.findings import Facts, Finding, Offer, Picture, Table, Text
from apps.cases import services
from apps.documents.services import add_picture
from apps.reports import printing
from tests.world import SECRET, api, body, picture

MARKUP = '#panic() $x$ *a* @b <script> =1+1 ]) \\ // "q" -- c'


def test_a_released_report_has_what_iso_17025_asks(desk, world):
    letterhead = {"name": "National Laboratory", "address": "1 Long Road", "accreditation": "Accredited 123"}
    api(world.administrator).post(
        f"/api/units/{world.unit.pk}/set-letterhead/", letterhead | {"logo": picture()}, format="multipart"
    )
    scan = add_picture(world.officer, world.exhibit, picture())
    analysis = desk.analyse()
    report = desk.released(deviations="Two of ten notes were sampled.")
    pages = desk.pages(f"reports/{report.pk}/pdf")
    for place, page in enumerate(pages, 1):
        assert f"Page {place} of {len(pages)}" in page
        assert report.number in page
    text = " ".join(pages)
    expected = [
        *letterhead.values(),
        *(report.title, "Who wrote it?", "It is so.", world.exhibit.number, world.exhibit.description),
        *("Officer", "Examiner", "Supervisor", printing.day(report.released_at), "Two of ten notes"),
        *("The mean is 1.5.", "Arithmetic.", "trial.mean v7", "relate only to the items"),
        f"END OF REPORT {report.number}",
    ]
    assert [words for words in expected if words not in text] == []
    assert all(sha in text.replace(" ", "") for sha in (scan.file_id, analysis.input_hashes["sample"]))
    assert "DRAFT" not in text
    assert "made up" not in text


def test_the_pdf_is_archival_has_its_hash_on_record_and_can_be_set_again(desk, world):
    desk.analyse()
    report = desk.released()
    pdf = desk.pdf(f"reports/{report.pk}/pdf")
    assert b"<pdfaid:part>2</pdfaid:part>" in pdf
    assert hashlib.sha256(pdf).hexdigest() == report.pdf_id
    assert printing.typeset("report", report.printed) == pdf


def test_a_pdf_that_was_changed_on_disk_is_not_handed_out(desk, world):
    report = desk.released()
    default_storage.save(report.pdf.path, io.BytesIO(b"%PDF forged"))
    assert "no longer matches" in api(world.officer).get(f"/api/reports/{report.pk}/pdf/").text


def test_every_page_of_a_draft_and_of_the_demonstration_is_marked(desk, settings):
    settings.DEMONSTRATION = True
    pages = desk.pages(f"reports/{desk.draft(opinion='Words. ' * 1500).pk}/draft")
    assert len(pages) > 2
    assert all("DRAFT" in page.replace(" ", "") and "made up" in page for page in pages)


def test_an_inconclusive_opinion_needs_no_computation(desk):
    text = desk.text(desk.released(opinion="The copy is too poor.", inconclusive=True))
    assert "INCONCLUSIVE The copy is too poor." in text
    assert "No analysis was run in this case." in text


def test_names_print_in_their_own_scripts_with_the_bundled_fonts(desk):
    names = ["Γιώργος Παπαδόπουλος", "Фёдор Щукин", "王小明", "陳大文", "Nguyễn Đức Łukasz", "≥ √ → ×"]
    report = desk.draft(opinion="\n".join([*names, "محمد"]))
    text = desk.text(report)
    assert [name for name in names if name not in text] == []
    assert "محمد" in text or "دمحم" in text  # A reader may give either the written or the drawn order.
    assert "[U+" not in text


def test_a_character_that_cannot_be_printed_is_shown_by_its_code(desk):
    assert "a[U+1F600]b[U+202E]c[U+0007]d" in desk.text(desk.draft(opinion="a😀b\u202ec\ad"))


def test_every_character_of_the_fonts_is_fit_for_pdf_a(desk):
    letters = [
        letter
        for letter in map(chr, range(0x20000))
        if printing._can_print(letter) and not "\u3400" < letter < "\u9fff"
    ]
    assert "It is so." in desk.text(desk.draft(question=" ".join(letters)[:19_000]))


def test_markup_in_any_field_stays_text(desk, world):
    blocks = [Text(MARKUP, MARKUP), Facts([(MARKUP, MARKUP)]), Table([MARKUP], [[MARKUP]])]
    finding = Finding(conclusion=MARKUP, blocks=blocks, method=MARKUP, limits=[MARKUP])
    desk.offers.append(Offer(key="x", title=MARKUP, url="/", build=lambda: finding, contributors=frozenset()))
    report = desk.draft(**dict.fromkeys(["title", "question", "opinion", "deviations"], MARKUP))
    assert desk.text(report).replace(" ", "").count(MARKUP.replace(" ", "")) == 14


def test_many_findings_are_summed_up_with_their_pages(desk):
    for title in ("First", "Second", "Third"):
        desk.analyse(title)
    pages = desk.pages(f"reports/{desk.draft().pk}/draft")
    last = max(place for place, page in enumerate(pages, 1) if "4.3 Third" in page)
    assert last > 1
    assert f"4.3 Third The mean is 1.5. {last}" in pages[0]


def test_a_drawing_with_letters_that_no_font_has_is_still_printed(desk):
    label = '<text y="20" font-family="Noto Sans">Row ก</text>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="190" height="30">{label}</svg>'
    blocks = [Picture("row", "A row", svg.encode)]
    finding = Finding(conclusion="Seen.", blocks=blocks, method="By eye.")
    desk.offers.append(
        Offer(key="x", title="Chart", url="/", build=lambda: finding, contributors=frozenset())
    )
    assert "Row [U+0E01]" in desk.text(desk.released())


def test_particulars_of_any_length_are_printed(desk, world):
    world.unit.name = "The Laboratory for Questioned Documents of the National Police"
    world.unit.save()
    assert f"PREPARED FOR Officer · {world.unit.name}" in desk.text(desk.draft())


def test_a_long_word_stays_on_the_page(desk):
    page = pypdfium2.PdfDocument(
        desk.pdf(f"reports/{desk.draft(title='W' * 200, opinion='x' * 500).pk}/draft")
    )[0]
    assert np.asarray(page.render(grayscale=True).to_pil())[:, -40:].min() == 255


@pytest.fixture
def seal(settings, tmp_path):
    def make(valid_for=timedelta(days=1)):
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        name = x509.Name.from_rfc4514_string("CN=Test Laboratory")
        usage = x509.KeyUsage(True, True, *[False] * 7)
        builder = x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(days=9), now + valid_for
        )
        certificate = builder.add_extension(usage, critical=True).sign(key, hashes.SHA256())
        settings.SEAL_FILE, settings.SEAL_PASSWORD = str(tmp_path / "seal.p12"), "secret"
        encryption = serialization.BestAvailableEncryption(b"secret")
        archive = pkcs12.serialize_key_and_certificates(b"seal", key, certificate, None, encryption)
        (tmp_path / "seal.p12").write_bytes(archive)
        return Certificate.load(certificate.public_bytes(serialization.Encoding.DER))

    return make


def test_the_seal_is_pades_and_shows_a_changed_byte(desk, seal):
    trust = ValidationContext(trust_roots=[seal()], allow_fetching=False)
    report = desk.released()
    pdf = desk.pdf(f"reports/{report.pk}/pdf")

    def signature(content):
        return PdfFileReader(io.BytesIO(content)).embedded_signatures[0]

    assert report.is_sealed
    assert pdf.startswith(printing.typeset("report", report.printed) + b"\n"), "PDF/A-2, clause 6.1.9"
    assert hashlib.sha256(pdf).hexdigest() == report.pdf_id
    assert signature(pdf).sig_object["/SubFilter"] == "/ETSI.CAdES.detached"
    assert validate_pdf_signature(signature(pdf), trust).bottom_line
    assert not validate_pdf_signature(signature(pdf.replace(b"Zq7", b"Zq8", 1)), trust).intact


def test_a_seal_that_cannot_be_used_stops_the_release(desk, world, seal, settings):
    report = desk.submitted()
    seal(valid_for=timedelta(days=-1))
    assert "renew" in desk.refusal(world.supervisor, report, "release")
    settings.SEAL_PASSWORD = "wrong"
    assert "cannot be opened" in desk.refusal(world.supervisor, report, "release")


def test_a_logo_that_is_no_picture_is_refused_by_name(world):
    values = {"logo": SimpleUploadedFile("crest.png", b"no picture")}
    answer = api(world.administrator).post(f"/api/units/{world.unit.pk}/set-letterhead/", values, "multipart")
    assert answer.status_code == 400
    assert "crest.png" in answer.text


def test_a_label_is_one_page_and_names_nobody(desk, world):
    person = services.add_person(world.officer, world.case, name="Secret Suspect", category="suspect")
    exhibit = services.add_exhibit(
        world.officer, world.case, kind="other", description="Long words " * 27, seal="S" * 80, person=person
    )
    (page,) = desk.pages(f"exhibits/{exhibit.pk}/label")
    assert exhibit.number in page
    assert "Suspect" not in page


def test_the_custody_history_has_every_entry_in_order(desk, world):
    services.record_custody(
        world.officer, world.exhibit, act="handed_over", holder="Store 4", note="#panic()"
    )
    services.record_custody(world.examiner, world.exhibit, act="examined")
    (page,) = desk.pages(f"exhibits/{world.exhibit.pk}/custody-history")
    places = [page.index(words) for words in ("Received", "Handed over", "Store 4", "#panic()", "Examined")]
    assert places == sorted(places)


def test_someone_who_only_added_an_exhibit_prints_nothing_else_of_the_case(desk, world):
    services.open_or_join(world.colleague, title="Mine", reference=world.case.reference)
    exhibit = services.add_exhibit(world.colleague, world.case, kind="other", description="Found later")
    for slug in ("label", "custody-history"):
        pdf = body(api(world.colleague).get(f"/api/exhibits/{exhibit.pk}/{slug}/"))
        text = pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range()
        assert "Found later" in text
        assert SECRET not in text


def test_a_report_names_the_laboratorys_receipt_and_not_a_later_one_by_an_officer(desk, world):
    services.record_custody(world.examiner, world.exhibit, act="received", note="Sealed on arrival")
    services.record_custody(world.officer, world.exhibit, act="received", note="Out for the hearing")
    assert "Sealed on arrival" in desk.text(desk.draft())
