from .delimited import decode_text as decode_text
from .limits import MAX_BYTES as MAX_BYTES
from .reading import read_table as read_table
from .table import Table as Table
from .table import as_name as as_name
from .writing import write_csv as write_csv
from .writing import write_xlsx as write_xlsx
