from apps.forgers.descriptor import document_models, seizures, series, studies

PARTS = [*seizures.PARTS, *document_models.PARTS, *studies.PARTS, *series.PARTS]
