"""The one reader and writer of images. docs/files.md gives the formats and limits."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
