"""The laboratory's seal: a PAdES signature that shows any later change to the PDF. Nothing is fetched for it."""

import io
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from intaglio.errors import BadInput

if TYPE_CHECKING:
    from pyhanko.sign.signers import SimpleSigner


def signer() -> SimpleSigner | None:
    """None where no seal is set. One that is set but unusable stops the release: it is never left off."""
    if not settings.SEAL_FILE:
        return None
    from pyhanko.sign.signers import SimpleSigner

    loaded: SimpleSigner | None = SimpleSigner.load_pkcs12(  # type: ignore[no-untyped-call]
        settings.SEAL_FILE, passphrase=settings.SEAL_PASSWORD.encode() or None
    )
    if loaded is None or loaded.signing_cert is None:
        raise BadInput(
            _("The seal cannot be opened. Ask an administrator to check INTAGLIO_SEAL_FILE and its password.")
        )
    if not loaded.signing_cert.not_valid_before <= timezone.now() <= loaded.signing_cert.not_valid_after:
        raise BadInput(_("The seal's certificate is not valid today. Ask an administrator to renew it."))
    return loaded


def seal(pdf: bytes, signer: SimpleSigner) -> bytes:
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import PdfSignatureMetadata, sign_pdf
    from pyhanko.sign.fields import SigSeedSubFilter

    signature = PdfSignatureMetadata(field_name="Seal", subfilter=SigSeedSubFilter.PADES)
    sealed = io.BytesIO()
    # Typst's last line has no end, and PDF/A wants the seal's first object on a line of its own.
    sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf + b"\n")), signature, signer, output=sealed)
    return sealed.getvalue()
