from apps.loops.descriptor.backgrounds import BACKGROUNDS
from apps.loops.descriptor.ratios import RATIOS
from apps.loops.descriptor.sets import LOOPS, SETS

PARTS = [*SETS, *LOOPS, *RATIOS, *BACKGROUNDS]
