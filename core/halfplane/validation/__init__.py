"""Cross-validation that cannot leak."""

from raolab.core.halfplane.validation.result import UNTESTED, Validation
from raolab.core.halfplane.validation.run import cross_validate

__all__ = ["UNTESTED", "Validation", "cross_validate"]
