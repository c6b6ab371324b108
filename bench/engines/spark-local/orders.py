"""A Spark job: writes orders as Parquet, reads them back, and joins, groups and ranks them."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("orders").config("spark.sql.shuffle.partitions", 8).getOrCreate()
spark.sparkContext.setLogLevel("WARN")
spark.sql(
    """SELECT id, pmod(hash(id), 50000) AS customer, pmod(hash(id, 1), 2000) AS product,
              CAST(pmod(hash(id, 2), 50000) / 100 AS DECIMAL(9, 2)) AS price,
              date_add(DATE '2024-01-01', pmod(hash(id, 3), 366)) AS day
       FROM range(0, 2000000, 1, 4)"""
).write.parquet("orders")
spark.read.parquet("orders").createTempView("orders")
spark.sql(
    "SELECT id AS customer, concat('region ', id % 12) AS region, md5(string(id)) AS name FROM range(50000)"
).createTempView("customers")

for query in (
    """SELECT region, month(day), count(*), sum(price) FROM orders JOIN customers USING (customer)
       GROUP BY 1, 2 ORDER BY 4 DESC, 1, 2 LIMIT 10""",
    """SELECT region, name, spent FROM (
           SELECT *, row_number() OVER (PARTITION BY region ORDER BY spent DESC, name) AS place FROM (
               SELECT region, name, sum(price) AS spent FROM orders JOIN customers USING (customer) GROUP BY 1, 2))
       WHERE place = 1 ORDER BY region""",
    "SELECT product, count(DISTINCT customer) FROM orders GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
):
    for row in spark.sql(query).collect():
        print(*row)
spark.stop()
