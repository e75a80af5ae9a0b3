from apps.fingerprints.descriptor import casework, networks
from apps.fingerprints.descriptor.first_result import FIRST_RESULT

PARTS = [FIRST_RESULT, *casework.PARTS, *networks.PARTS]
