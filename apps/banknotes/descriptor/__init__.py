from apps.banknotes.descriptor import casework, reference
from apps.banknotes.descriptor.first_result import FIRST_RESULT

PARTS = [FIRST_RESULT, *reference.PARTS, *casework.PARTS]
