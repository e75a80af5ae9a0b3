from apps.loops.descriptor.backgrounds import BACKGROUNDS
from apps.loops.descriptor.first_result import FIRST_RESULT
from apps.loops.descriptor.ratios import RATIOS
from apps.loops.descriptor.sets import LOOPS, SETS

PARTS = [FIRST_RESULT, *SETS, *LOOPS, *RATIOS, *BACKGROUNDS]
