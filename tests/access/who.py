"""The sets of people that expectations are written in. `outsider` and `colleague` are not in the case."""

OFFICER, EXAMINER, SUPERVISOR, ADMINISTRATOR = {"officer"}, {"examiner"}, {"supervisor"}, {"administrator"}

THE_CASE = OFFICER | EXAMINER | SUPERVISOR
ITS_LABORATORY = EXAMINER | SUPERVISOR

ANY_EXAMINER = EXAMINER | {"outsider", "colleague"}
ANY_SUPERVISOR = SUPERVISOR | {"outsider"}
ANY_LABORATORY = ANY_EXAMINER | ANY_SUPERVISOR
ANY_CASEWORKER = ANY_LABORATORY | OFFICER
SIGNED_IN = ANY_CASEWORKER | ADMINISTRATOR
PUBLIC = SIGNED_IN | {"nobody"}
