"""Why PostgreSQL does not let a role do something, and the statements that put it right."""

from typing import Any

import psycopg
from psycopg import errors

DENIALS = (errors.InsufficientPrivilege, errors.InvalidSchemaName, errors.ReadOnlySqlTransaction)
# The server's own messages are in its language, so the cause is asked for and not read from them.
_STANDING = """
SELECT quote_ident(current_user) AS role, quote_ident(current_database()) AS database,
    quote_ident(current_schema()) AS schema, current_setting('search_path') AS search_path,
    has_schema_privilege(current_schema(), 'CREATE') AS may_create, pg_is_in_recovery() AS standby,
    (SELECT quote_ident(tableowner) FROM pg_tables WHERE schemaname = current_schema()
        AND tablename IN ('branchline_migrations', 'checkpoints', 'store')
        AND NOT pg_has_role(tableowner, 'USAGE') LIMIT 1) AS other_owner
"""


def remedy(error: psycopg.Error, connection: psycopg.Connection[dict[str, Any]]) -> str:
    """What to do about one of the `DENIALS`."""
    found = connection.execute(_STANDING).fetchall()[0]
    role, database, schema = found["role"], found["database"], found["schema"]
    as_owner = f"As a superuser, run this in the database {database}:"
    if found["standby"]:
        return "This server is a read-only standby. Name the primary in --db"
    if isinstance(error, errors.ReadOnlySqlTransaction):
        return (
            "Branchline must be able to write. Name another server or role in --db, or lift the setting. "
            f"{as_owner} ALTER ROLE {role} IN DATABASE {database} SET default_transaction_read_only = off;"
        )
    if schema is None:
        named = [name.strip() for name in found["search_path"].split(",") if name.strip(' "') not in ("", "$user")]
        schema = named[0] if named else role
        return (
            f"The role {role} can use no schema of its search_path ({found['search_path']}). "
            f"{as_owner} CREATE SCHEMA IF NOT EXISTS {schema}; GRANT USAGE, CREATE ON SCHEMA {schema} TO {role};"
        )
    grants = [] if found["may_create"] else [f"GRANT CREATE ON SCHEMA {schema} TO {role};"]
    if found["may_create"] or found["other_owner"]:
        grants += [f"GRANT ALL ON ALL {kind} IN SCHEMA {schema} TO {role};" for kind in ("TABLES", "SEQUENCES")]
    cause = (
        f"Branchline's tables belong to {found['other_owner']}, and only that role can upgrade them. Name it in --db, "
        f"or let {role} use them."
        if found["other_owner"]
        else f"The role {role} must be able to create and change tables in the schema {schema}."
    )
    return f"{cause} {as_owner} {' '.join(grants)}"
