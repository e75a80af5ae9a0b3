"""Both main jobs through the API, on made-up tables. `python -m tests.main_jobs PROGRAM FOLDER` does them afresh."""

import json
import os
import random
import socket
import sys
from pathlib import Path

import pypdfium2

from tests.installation import PERSONAL, serving, staff, until

STATED = {"procedure": "Invented", "unit": "mm"}
SPREADS = [0.2, 0.008, 0.008, 0.05, 0.05, 0.02, 0.02, 0.02, 0.02]


def csv_file(rows):
    return "table.csv", "\n".join(",".join(map(str, row)) for row in rows).encode()


def random_signatures(documents, checks):
    draw = random.Random(documents)
    return [[draw.getrandbits(1) for _ in range(checks)] for _ in range(documents)]


def import_signatures(examiner, signatures):
    """Return the ids of the analyses that the import starts, by method. A large lattice is asked for."""
    header = ["id", *(f"m{number}" for number in range(len(signatures[0])))]
    rows = [[f"g{number}", *marks] for number, marks in enumerate(signatures)]
    waiting = examiner.post("document-models/import", files={"file": csv_file([header, *rows])})
    model = examiner.post(f"signature-imports/{waiting['id']}/confirm", country=f"Vesperia {waiting['id']}")
    if "lattice.concepts" not in _analyses_of(examiner, model):
        examiner.post(f"document-models/{model['id']}/analyse")
    return _analyses_of(examiner, model)


def _analyses_of(examiner, model):
    subject = ("forgers.documentmodel", model["id"])
    return {
        one["method"]: one["id"]
        for one in sorted(examiner.get("analyses")["results"], key=lambda one: one["id"])
        if (one["subject_type"], one["subject_id"]) == subject
    }


def state_of(examiner, analysis_id):
    return examiner.get(f"analyses/{analysis_id}/progress")["state"]


def finished(examiner, analysis_id):
    until(lambda: state_of(examiner, analysis_id) not in ("queued", "running"), f"analysis {analysis_id}")
    analysis = examiner.get(f"analyses/{analysis_id}")
    assert analysis["state"] == "done", analysis["failure"]
    return analysis


def cancel(examiner, analysis_ids):
    """Whether or not they have ended meanwhile."""
    for analysis_id in analysis_ids:
        examiner.session.post(f"{examiner.url}/api/analyses/{analysis_id}/cancel/", timeout=120)


def lattice(examiner, signatures):
    """The concept lattice alone: the import's other analyses would only cost time."""
    started = import_signatures(examiner, signatures)
    concepts = started.pop("lattice.concepts")
    cancel(examiner, started.values())
    return finished(examiner, concepts)


def loop_table(writers):
    draw, rows = random.Random(writers[0]), []
    for writer in writers:
        habit = [draw.gauss(0, 1.5 * spread) for spread in SPREADS]
        for number in range(24):
            size, *shape = map(draw.gauss, habit, SPREADS, strict=True)
            rows.append([writer, 1 + number // 8, "o", 3 * 2**size, *shape])
    columns = [
        "writer",
        "page",
        "character",
        "area",
        *(f"{series}{k}" for k in range(1, 5) for series in "ab"),
    ]
    return {"table": csv_file([columns, *rows])}


def likelihood_ratio(examiner):
    """Of two halves of one writer's loops, in a new case."""
    background = examiner.post("backgrounds/import", loop_table(range(1, 31)), name="Invented", **STATED)
    until(lambda: examiner.get(f"backgrounds/{background['id']}")["state"] == "ready", "the background")
    case = examiner.post("cases/open", title=f"Letter {PERSONAL}")["id"]
    questioned, reference = (
        examiner.post(f"cases/{case}/import-loops", loop_table([99]), part=part, **STATED)["id"]
        for part in ("first", "second")
    )
    asked = examiner.post(f"cases/{case}/compare-loops", questioned=questioned, reference=reference)
    # The background's validation too: it goes into the finding, which would lapse if it came after a draft.
    for analysis in examiner.get("analyses")["results"]:
        if analysis["id"] == asked["analysis"] or analysis["method"] == "loops.validate":
            finished(examiner, analysis["id"])
    return examiner.get(f"likelihood-ratios/{asked['id']}")


def released_text(examiner, head, case):
    """The words of the released PDF."""
    words = {"title": "Report", "question": "Who wrote it?", "opinion": "See the finding."}
    report = examiner.post(f"cases/{case}/draft-report", **words)["id"]
    examiner.post(f"reports/{report}/submit")
    assert head.post(f"reports/{report}/release")["state"] == "released"
    pages = pypdfium2.PdfDocument(examiner.get(f"reports/{report}/pdf"))
    return " ".join(word for page in pages for word in page.get_textpage().get_text_range().split())


def main(program, folder):
    os.chdir(folder)
    with serving(folder / "data", program=[program], INTAGLIO_SECOND_FACTOR="false") as installation:
        examiner, head = staff(installation.log.read_text())
        ratio = likelihood_ratio(examiner)
        concepts = lattice(examiner, [[int(row != column) for column in range(4)] for row in range(4)])
        style = examiner.session.get(f"{installation.url}/static/vendor/bootstrap/dist/css/bootstrap.min.css")
        return {
            "interfaces": [name for _, name in socket.if_nameindex()],
            "concept_count": concepts["result"]["concept_count"],
            "log10_lr": ratio["log10_lr"],
            "report": released_text(examiner, head, ratio["case"]),
            "style": style.status_code,
        }


if __name__ == "__main__":
    print(json.dumps(main(sys.argv[1], Path(sys.argv[2]))))
