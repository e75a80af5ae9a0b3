"""Handwriting evidence from closed loops: their Fourier descriptors, and a calibrated likelihood ratio."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
