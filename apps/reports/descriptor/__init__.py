from apps.reports.descriptor import reading, reviewing, stationery, writing

PARTS = [*reading.PARTS, *writing.PARTS, *reviewing.PARTS, *stationery.PARTS]
