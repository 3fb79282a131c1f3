"""`webpith code`."""

from ..arguments import tables
from .answer import single_query_command

command = single_query_command("code", tables.CODE, "Find code examples and documentation excerpts.")
