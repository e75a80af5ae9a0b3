from apps.writers.descriptor import comparing, cutting, writers

PARTS = [*writers.PARTS, *cutting.PARTS, *comparing.PARTS]
