from apps.writers.descriptor import comparing, cutting, writers
from apps.writers.descriptor.first_result import FIRST_RESULT

PARTS = [FIRST_RESULT, *writers.PARTS, *cutting.PARTS, *comparing.PARTS]
