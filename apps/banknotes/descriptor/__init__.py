from apps.banknotes.descriptor import casework, reference

PARTS = [*reference.PARTS, *casework.PARTS]
