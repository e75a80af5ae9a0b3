from apps.cases.descriptor import casework, members, requests

PARTS = [*casework.PARTS, *members.PARTS, *requests.PARTS]
