import base64
import hmac
import struct
import time


def code(secret, step=0):
    """RFC 6238, written out."""
    digest = hmac.digest(
        base64.b32decode(secret + "=" * (-len(secret) % 8)),
        struct.pack(">Q", int(time.time()) // 30 + step),
        "sha1",
    )
    return f"{(struct.unpack_from('>I', digest, digest[-1] & 15)[0] & 0x7FFFFFFF) % 10**6:06d}"
