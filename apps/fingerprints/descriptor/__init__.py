from apps.fingerprints.descriptor import casework
from apps.fingerprints.descriptor.first_result import FIRST_RESULT

PARTS = [FIRST_RESULT, *casework.PARTS]
