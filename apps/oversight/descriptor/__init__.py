from apps.oversight.descriptor import audit, disclosures, erasures, workers

PARTS = [*workers.PARTS, *audit.PARTS, *erasures.PARTS, *disclosures.PARTS]
