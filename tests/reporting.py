import pypdfium2

from apps.reports import drafting, review


def released_report(world, findings=()):
    words = {"title": "Report", "question": "Is it so?", "opinion": "It is so."}
    report = drafting.draft(world.examiner, world.case, findings=findings, exhibits=[world.exhibit], **words)
    drafting.submit(world.examiner, report)
    review.release(world.supervisor, report, round=1)
    report.refresh_from_db()
    return report


def pdf_text(content):
    return "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content))
