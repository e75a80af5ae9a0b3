from apps.forgers.descriptor import document_models, seizures, series, studies
from apps.forgers.descriptor.first_result import FIRST_RESULT

PARTS = [FIRST_RESULT, *seizures.PARTS, *document_models.PARTS, *studies.PARTS, *series.PARTS]
