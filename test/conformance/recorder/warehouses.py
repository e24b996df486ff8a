"""Direct access to the database under dbt, to load inputs and read results. Every value is read as text."""


class Warehouse:
    text_type = "varchar"
    quote = '"'
    cascade = " cascade"

    def reset(self, schemas):
        for schema in schemas:
            self.execute(f"drop schema if exists {schema} cascade")
            self.execute(f"create schema {schema}")

    def drop(self, table):
        self.execute(f"drop table if exists {table}{self.cascade}")

    def literal(self, value):
        return "null" if value is None else "'" + value.replace("'", "''") + "'"

    def load(self, given):
        table, columns = given["table"], given["columns"]
        self.drop(table)
        self.execute(f"create table {table} ({', '.join(self.named(c['name']) + ' ' + c['type'] for c in columns)}){self.storage()}")
        rows = [", ".join(f"cast({self.literal(v)} as {c['type']})" for v, c in zip(row, columns)) for row in given["rows"]]
        if rows:
            self.execute(f"insert into {table} values ({'), ('.join(rows)})")

    def storage(self):
        return ""

    def named(self, column):
        return self.quote + column + self.quote

    def columns(self, table):
        schema, name = table.split(".")
        return [column for (column,) in self.execute(
            f"select column_name from information_schema.columns where table_schema = '{schema}' "
            f"and table_name = '{name}' order by ordinal_position")]

    def read(self, table):
        columns = self.columns(table)
        if not columns:
            return None
        cells = ", ".join(f"cast({self.named(column)} as {self.text_type})" for column in columns)
        return {"columns": columns, "rows": [list(row) for row in self.execute(f"select {cells} from {table}")]}


class DuckDB(Warehouse):
    def __init__(self, target):
        self.path = target["path"]

    def execute(self, statement):
        import duckdb

        with duckdb.connect(self.path) as connection:
            return connection.execute(statement).fetchall()


class Postgres(Warehouse):
    def __init__(self, target):
        import psycopg2

        self.connection = psycopg2.connect(**{key: target[key] for key in ("host", "port", "user", "password", "dbname")})
        self.connection.autocommit = True

    def execute(self, statement):
        with self.connection.cursor() as cursor:
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None


class Spark(Warehouse):
    """dbt-spark's session method picks up the session that is started here."""

    text_type = "string"
    quote = "`"
    cascade = ""

    def __init__(self, iceberg_jar):
        from pyspark.sql import SparkSession

        self.format = "iceberg" if iceberg_jar else "parquet"
        settings = {
            "spark.ui.enabled": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.codegen.wholeStage": "false",
            # Without Hive, a table that names no format must be Parquet.
            "spark.sql.legacy.createHiveTableByDefault": "false",
        }
        if iceberg_jar:
            settings |= {
                "spark.driver.extraClassPath": iceberg_jar,
                "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
                "spark.sql.catalog.lake.type": "hadoop",
                "spark.sql.catalog.lake.warehouse": "lake",
                "spark.sql.defaultCatalog": "lake",
            }
        self.session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        self.session.sparkContext.setLogLevel("OFF")

    def execute(self, statement):
        return self.session.sql(statement).collect()

    def reset(self, schemas):
        for schema in schemas:
            self.execute(f"create schema if not exists {schema}")
            for table in self.execute(f"show tables in {schema}"):
                if not table.isTemporary:
                    self.drop(f"{schema}.{table.tableName}")

    def storage(self):
        return f" using {self.format}"

    def columns(self, table):
        return self.session.table(table).columns if self.session.catalog.tableExists(table) else []


def connect(plan):
    target = plan["target"]
    if target["type"] == "spark":
        return Spark(plan.get("icebergJar"))
    return {"duckdb": DuckDB, "postgres": Postgres}[target["type"]](target)
