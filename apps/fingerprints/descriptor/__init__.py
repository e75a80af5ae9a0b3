from apps.fingerprints.descriptor import casework

PARTS = casework.PARTS
